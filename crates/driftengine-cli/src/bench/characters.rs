//! The `characters` run: a crowd that walks on the spot, out of step.

use driftengine_gpu::{
    AddedModel, InstanceId,
    model::{Model, shapes},
};
use glam::DAffine3;

use crate::animation::{Actor, Cast};

/// Of the walk. The golden ratio spreads the phases evenly, with no two alike.
const PHASE_STEP: f64 = 0.618_033_988_749_895;

pub fn model() -> Model {
    shapes::character(50_000)
}

/// Sets instances of [`model`]'s mesh walking, each at its place.
pub fn cast<'a>(model: &'a Model, placed: &[(InstanceId, DAffine3)]) -> Cast<'a> {
    let duration = model.animations[0].duration();
    let actors = placed.iter().zip(0..).map(|(&(instance, place), index)| Actor {
        added: AddedModel { instances: vec![instance], ..AddedModel::default() },
        place,
        start: f64::from(index) * PHASE_STEP * duration,
    });
    Cast { model, animation: 0, actors: actors.collect() }
}

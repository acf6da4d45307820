//! The animation that a command line asks for, and playing it.

use anyhow::{Context, Result, bail};
use driftengine_gpu::{
    AddedModel, Scene, SceneError,
    model::{Animation, Model, Pose},
};
use glam::DAffine3;

use crate::{args::AnimationArgs, input::Input};

/// The seconds between two frames of a benchmark.
const TIME_STEP: f64 = 1.0 / 60.0;

/// An animation's index and a time, as [`Model::pose`] takes them. `None` is the rest pose.
pub fn moment(input: &Input, args: &AnimationArgs) -> Result<Option<(usize, f64)>> {
    let animations = &input.model.animations;
    let index = match (&args.animation, args.time) {
        (Some(name), _) => find(animations, name)?,
        (None, None) => return Ok(None),
        (None, Some(_)) if animations.is_empty() => {
            eprintln!("warning: {}: it has no animation, so --time changes nothing", input.name);
            return Ok(None);
        }
        (None, Some(_)) => 0,
    };
    Ok(Some((index, args.time.unwrap_or(0.0))))
}

/// By name, or else by number.
fn find(animations: &[Animation], name: &str) -> Result<usize> {
    if animations.is_empty() {
        bail!("there is no animation `{name}`: the file has none");
    }
    let named = animations.iter().position(|animation| animation.name == name);
    let numbered = name.parse().ok().filter(|&index| index < animations.len());
    named.or(numbered).with_context(|| {
        let known: Vec<_> = labels(animations).map(|label| format!("`{label}`")).collect();
        format!("there is no animation `{name}`: the file has {}", known.join(", "))
    })
}

/// Each animation's name, or its number if it has none.
pub fn labels(animations: &[Animation]) -> impl Iterator<Item = String> {
    animations.iter().enumerate().map(|(index, Animation { name, .. })| {
        if name.is_empty() { index.to_string() } else { name.clone() }
    })
}

/// Copies of a model in a scene, which all loop one of its animations.
pub struct Cast<'a> {
    pub model: &'a Model,
    pub animation: usize,
    pub actors: Vec<Actor>,
}

pub struct Actor {
    pub added: AddedModel,
    /// Of its meshes, from the model to the world.
    pub place: DAffine3,
    /// Its time at frame 0.
    pub start: f64,
}

impl Cast<'_> {
    /// Each actor's pose at a frame.
    pub fn poses(&self, frame: u32) -> Vec<Pose> {
        let duration = self.model.animations[self.animation].duration().max(f64::MIN_POSITIVE);
        let pose = |actor: &Actor| {
            let time = (actor.start + TIME_STEP * f64::from(frame)) % duration;
            let mut pose = self.model.pose(Some((self.animation, time)));
            for instance in &mut pose.instances {
                instance.transform = actor.place * instance.transform;
            }
            pose
        };
        self.actors.iter().map(pose).collect()
    }

    pub fn set_poses(&self, scene: &mut Scene, poses: &[Pose]) -> Result<(), SceneError> {
        let mut posed = self.actors.iter().zip(poses);
        posed.try_for_each(|(actor, pose)| scene.set_model_pose(&actor.added, pose))
    }
}

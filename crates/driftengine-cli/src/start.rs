//! How a command first shows a model.

use anyhow::Result;
use driftengine_gpu::{OwnLight, Shot, model::Pose};

use crate::{
    animation,
    args::{AnimationArgs, CameraArgs},
    input::Input,
};

pub struct Start {
    /// See [`animation::moment`].
    pub moment: Option<(usize, f64)>,
    pub pose: Pose,
    pub shot: Shot,
    pub own_light: Option<OwnLight>,
}

impl Start {
    pub fn new(
        input: &Input,
        animation: &AnimationArgs,
        camera: &CameraArgs,
        size: [u32; 2],
    ) -> Result<Self> {
        let moment = animation::moment(input, animation)?;
        let pose = input.model.pose(moment);
        let shot = camera.shot(&input.model, &pose, size)?;
        Ok(Self { moment, shot, own_light: OwnLight::of(&input.model, &pose), pose })
    }
}

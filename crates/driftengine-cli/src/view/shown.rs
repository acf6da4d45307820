//! The model in the window, and the user's place in it.

use anyhow::Result;
use driftengine_gpu::{AddedModel, Camera, Hit, Scene, Shot, model::PlacedCamera};

use super::playback::Playback;
use crate::{args::CameraArgs, input::Input, start::Start};

pub struct Shown {
    pub input: Input,
    /// The source's, which take long to count.
    pub triangles: u64,
    pub shot: Shot,
    /// As they are posed.
    pub cameras: Vec<PlacedCamera>,
    /// The one of those that the shot follows, until the user steers.
    pub following: Option<usize>,
    pub playback: Playback,
    /// The camera that culls, if it is not the shot's.
    pub frozen: Option<Camera>,
    pub picked: Option<Hit>,
    added: AddedModel,
}

impl Shown {
    pub fn new(input: Input, added: AddedModel, Start { moment, pose, shot, .. }: Start) -> Self {
        Self {
            triangles: input.triangles(),
            following: pose.cameras.iter().position(|placed| shot.through(placed) == shot),
            cameras: pose.cameras,
            playback: Playback::new(moment),
            frozen: None,
            picked: None,
            input,
            shot,
            added,
        }
    }

    /// Lets `seconds` of the animation pass.
    pub fn advance(&mut self, scene: &mut Scene, seconds: f64) -> Result<()> {
        if self.playback.advance(&self.input.model, seconds) {
            let pose = self.input.model.pose(self.playback.moment());
            scene.set_model_pose(&self.added, &pose)?;
            self.cameras = pose.cameras;
        }
        if let Some(placed) = self.following.and_then(|number| self.cameras.get(number)) {
            self.shot = self.shot.through(placed);
        }
        Ok(())
    }

    /// Shows all of the model as it is posed, with the lens and the up axis of `args`.
    pub fn frame_all(&mut self, args: &CameraArgs, size: [u32; 2]) -> Result<()> {
        let mut pose = self.input.model.pose(self.playback.moment());
        pose.cameras.clear();
        let args = CameraArgs { eye: None, target: None, camera: None, ..*args };
        (self.shot, self.following) = (args.shot(&self.input.model, &pose, size)?, None);
        Ok(())
    }

    pub fn toggle_frozen(&mut self) {
        self.frozen = self.frozen.xor(Some(self.shot.camera));
    }
}

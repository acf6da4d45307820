//! Allowing for a rasteriser that is not ours. The twin of `cull/draws_resolve.wgsl`.

use driftengine_depth::{
    Camera,
    convention::{NEAR, farther},
};
use glam::{Mat4, UVec2, Vec3};

use crate::{View, ViewError};

/// Where a renderer samples, and how finely it stores depth. The default suits any MSAA, and
/// depth of 24 bits or more in either direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Precision {
    /// See [`View::sample_reach`].
    pub sample_reach: f32,
    /// How much nearer than it is a distant surface may be stored. Reversed floats need none.
    pub depth_slack: f32,
}

impl Default for Precision {
    fn default() -> Self {
        Self { sample_reach: 0.5, depth_slack: 4.0 * f32::EPSILON }
    }
}

impl Precision {
    /// A view that culls nothing which such a renderer would draw.
    pub fn view(&self, camera: &Camera, size: UVec2) -> Result<View, ViewError> {
        let view = View::new(camera, size, 0.0)?;
        // Depth 0 moves nearer by the slack, and the near plane stays where it is.
        let nearer = Mat4::from_translation(Vec3::Z * self.depth_slack)
            * Mat4::from_scale(Vec3::new(1.0, 1.0, 1.0 - self.depth_slack));
        let screen = nearer * view.screen_from_relative;
        Ok(View {
            screen_from_relative: screen,
            previous_screen_from_relative: screen,
            sample_reach: self.sample_reach,
            ..view
        })
    }
}

/// The depth that stands for a pixel's reversed `samples` in a pyramid. Any other would hide what
/// shows through the farthest.
pub fn farthest_sample(samples: impl IntoIterator<Item = f32>) -> f32 {
    samples.into_iter().fold(NEAR, farther)
}

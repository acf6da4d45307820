//! What is checked before a frame changes anything.

use driftengine_cull::View;
use driftengine_depth::Camera;
use driftengine_pass::wgpu;
use driftengine_post::PictureFormat;
use driftengine_scene::SceneLight;
use glam::DVec3;

use crate::{RenderError, Settings, Sun, Viewport, outputs::pixels};

impl Viewport {
    pub(crate) fn check(&self, camera: &Camera, target: &wgpu::Texture) -> Result<(), RenderError> {
        PictureFormat::of(target)?;
        let size = pixels(target);
        for camera in [camera].into_iter().chain(&self.settings.culling_camera) {
            View::new(camera, size, self.settings.lod_error)?;
        }
        self.settings.check()?;
        let outputs = self.state.as_ref().and_then(|state| state.outputs.as_ref());
        if outputs.is_some_and(|outputs| outputs.color == *target) {
            return Err(RenderError::OwnOutput);
        }
        Ok(())
    }
}

impl Settings {
    /// Even those that the view does not use: a NaN equals nothing, so no frame would settle.
    fn check(&self) -> Result<(), RenderError> {
        self.post().check()?;
        self.shadows.iter().try_for_each(|shadows| shadows.validate())?;
        self.gi.iter().try_for_each(|gi| gi.check())?;
        let is_usable = |sun: Sun| {
            sun.direction.is_finite() && SceneLight::from(sun).punctual(DVec3::ZERO).is_ok()
        };
        let rules = [
            (self.default_sun.is_none_or(is_usable), "default_sun", "finite, and from 0 to 1e26"),
            ((0.0..=f32::MAX).contains(&self.white_radiance), "white_radiance", "finite, from 0"),
            ((0.0..=f32::MAX).contains(&self.grey_distance), "grey_distance", "finite, from 0"),
        ];
        let broken = rules.into_iter().find(|(holds, ..)| !holds);
        broken.map_or(Ok(()), |(_, name, rule)| Err(RenderError::OutOfRange { name, rule }))
    }
}

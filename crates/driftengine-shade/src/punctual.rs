//! A scene's lights as the kernel reads them.

use driftengine_lighting::punctual::{LightError, NO_SHADOW_VIEW, PunctualLight};
use driftengine_scene::SceneLight;
use glam::DVec3;

/// The most lights in a scene.
pub const MAX_LIGHTS: u32 = 32_768;

/// Why a scene's lights cannot be drawn.
#[derive(Clone, Debug, thiserror::Error)]
pub enum LightsError {
    /// There are more than [`MAX_LIGHTS`].
    #[error("the scene has {0} lights, and at most {MAX_LIGHTS} can be drawn")]
    TooMany(usize),
    /// One is out of range.
    #[error(transparent)]
    Light(#[from] LightError),
}

/// The records of `lights` for a camera at `eye`. `maps` has their `shadow_view`s, or is empty.
pub fn punctual_lights(
    lights: &[SceneLight],
    eye: DVec3,
    maps: &[u32],
) -> Result<Vec<PunctualLight>, LightsError> {
    if lights.len() > MAX_LIGHTS as usize {
        return Err(LightsError::TooMany(lights.len()));
    }
    let record = |(index, light): (usize, &SceneLight)| {
        let shadow_view = maps.get(index).copied().unwrap_or(NO_SHADOW_VIEW);
        Ok(PunctualLight { shadow_view, ..light.punctual(eye)? })
    };
    lights.iter().enumerate().map(record).collect()
}

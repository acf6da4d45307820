//! Keeping the sky and unlit surfaces visible beside a model's own lights.

use driftengine_model::{Model, PlacedLight, Pose};
use driftengine_scene::SceneLight;

use crate::level::light_level;

/// The built-in sky's irradiance on level ground.
const SKY_IRRADIANCE: f32 = std::f32::consts::FRAC_PI_2;
/// The least light from that sky, as a share of that from a model's own lights.
const SKY_SHARE: f32 = 0.15;
/// The radiance that automatic exposure makes white, for each unit of irradiance on light greys.
const WHITE_SHARE: f32 = 0.25;

/// The irradiance that a model's lights give its middle. Files have anything from one lux to a
/// hundred thousand, and beside the brightest the built-in sky and unlit surfaces would be black.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct OwnLight(pub f32);

impl OwnLight {
    /// `None` if none of its lights shines.
    pub fn of(model: &Model, pose: &Pose) -> Option<Self> {
        let place = |placed: &PlacedLight| SceneLight::new(&placed.light, placed.transform).ok();
        let lights: Vec<_> = pose.lights.iter().filter_map(place).collect();
        let level = || model.bounds_of(pose).map_or(0.0, |bounds| light_level(&lights, &bounds));
        lights.iter().any(|light| light.brightness() > 0.0).then(level).map(Self)
    }

    /// An `EnvironmentSettings::intensity` for the built-in sky, from 1 up.
    pub fn sky_intensity(self) -> f32 {
        (SKY_SHARE * self.0 / SKY_IRRADIANCE).max(1.0)
    }

    /// A value for the renderer's `Settings::white_radiance`, from 1 up.
    pub fn white_radiance(self) -> f32 {
        (WHITE_SHARE * self.0).max(1.0)
    }
}

//! The built-in daylight.

use glam::{Vec3, uvec2, vec3};

use crate::{Panorama, PunctualLight};

/// The sun that goes with [`Panorama::sky`]: slightly warm, with an irradiance of 2.5, from high up
/// between -X and +Z, which gives a box seen from +X and +Z three distinct faces.
pub const DEFAULT_SUN: PunctualLight =
    PunctualLight::parallel(vec3(0.48, -0.64, -0.6), vec3(2.6, 2.49, 2.32));

const ZENITH: Vec3 = vec3(0.27, 0.335, 0.44);
const HORIZON: Vec3 = vec3(0.62, 0.64, 0.67);
const HAZE: Vec3 = vec3(0.36, 0.365, 0.375);
const GROUND: Vec3 = vec3(0.15, 0.143, 0.132);
const CLOUD: Vec3 = vec3(0.95, 0.94, 0.92);
const GLOW: Vec3 = vec3(0.5, 0.45, 0.37);
/// Brings a white surface that faces up to 0.5.
const BRIGHTNESS: f32 = 0.92;

impl Panorama {
    /// A nearly neutral day, with soft clouds, a hazy horizon and a ground, and no sun's disc. A
    /// white surface that faces up has a radiance of 0.5 under it.
    pub fn sky() -> Self {
        Self::from_fn(uvec2(256, 128), radiance).expect("the size is not zero")
    }
}

fn radiance(direction: Vec3) -> Vec3 {
    let height = direction.y;
    let clear = ZENITH.lerp(HORIZON, (-3.5 * height.max(0.0)).exp());
    // Clouds flatten towards the horizon, as they would on a ceiling.
    let ceiling = direction.with_y(0.0) / (height.abs() + 0.45);
    let cover = smoothstep(0.0, 1.3, billows(ceiling)) * smoothstep(0.02, 0.25, height);
    let glow = (7.0 * (-DEFAULT_SUN.direction.dot(direction) - 1.0)).exp();
    let sky = clear.lerp(CLOUD, 0.8 * cover) + GLOW * glow;
    let ground = GROUND.lerp(HAZE, (7.0 * height.min(0.0)).exp());
    ground.lerp(sky, smoothstep(-0.05, 0.05, height)) * BRIGHTNESS
}

/// Waves of unrelated lengths and headings, each bending the next.
fn billows(at: Vec3) -> f32 {
    let waves = [(2.3, 1.1, 0.7), (-1.7, 3.4, 0.55), (5.1, -3.3, 0.3), (4.3, 8.9, 0.16)];
    waves.iter().fold(0.0, |sum: f32, (x, z, height)| {
        sum + height * (x * at.x + z * at.z + 1.3 * sum + x).sin()
    })
}

fn smoothstep(from: f32, to: f32, value: f32) -> f32 {
    let along = ((value - from) / (to - from)).clamp(0.0, 1.0);
    along * along * (3.0 - 2.0 * along)
}

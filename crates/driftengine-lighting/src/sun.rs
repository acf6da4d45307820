//! Finding the sun in a panorama.

use std::f32::consts::PI;

use glam::{Vec3, uvec2};

use crate::{Panorama, PunctualLight, panorama_direction};

/// The angle from the brightest texel that holds a sun and its glare. The sky around it is
/// measured out to twice that.
const RADIUS: f32 = 5.0 * PI / 180.0;
/// How many times brighter than that sky the circle must be.
const LEAST_CONTRAST: f32 = 8.0;
/// The share of all the light that a sun must have.
const LEAST_SHARE: f32 = 0.15;

struct Texel {
    index: usize,
    direction: Vec3,
    solid_angle: f32,
}

impl Panorama {
    /// Takes a compact, dominant peak out as a directional light, which can cast shadows. Together
    /// the two give as much light as before, and the background still shows the disc.
    ///
    /// With no such peak, it returns `None` and changes nothing.
    pub fn split_sun(&mut self) -> Option<PunctualLight> {
        let level = |index: &usize| self.texels[*index].element_sum();
        let peak = (0..self.texels.len()).max_by(|a, b| level(a).total_cmp(&level(b)))?;
        let peak = self.texel(peak);
        let (width, height) = (self.size().x as usize, self.size().y as usize);
        let (row, reach) = (peak.index / width, (2.0 * RADIUS / PI * height as f32) as usize + 1);
        let band = row.saturating_sub(reach) * width..(row + reach + 1).min(height) * width;
        let within = |texel: &Texel, angle: f32| texel.direction.dot(peak.direction) > angle.cos();
        let (core, ring): (Vec<_>, Vec<_>) = band
            .map(|index| self.texel(index))
            .filter(|texel| within(texel, 2.0 * RADIUS))
            .partition(|texel| within(texel, RADIUS));
        let sky = self.mean_of(&ring)?;
        if self.mean_of(&core)?.element_sum() <= LEAST_CONTRAST * sky.element_sum() {
            return None;
        }

        let excess = |texel: &Texel| (self.texels[texel.index] - sky).max(Vec3::ZERO);
        let power = |texel: &Texel| excess(texel) * texel.solid_angle;
        let irradiance: Vec3 = core.iter().map(power).sum();
        let total = irradiance.element_sum();
        if total < LEAST_SHARE * 4.0 * PI * self.mean().element_sum() {
            return None;
        }
        let pull = |texel: &Texel| texel.direction * (power(texel).element_sum() / total);
        let sun =
            PunctualLight::directional(-core.iter().map(pull).sum::<Vec3>(), irradiance).ok()?;
        let disc: Vec<_> = core.iter().map(|texel| (texel.index, excess(texel))).collect();
        for &(index, _) in &disc {
            self.texels[index] = self.texels[index].min(sky);
        }
        self.disc.extend(disc);
        Some(sun)
    }

    fn texel(&self, index: usize) -> Texel {
        let width = self.size().x as usize;
        let at = uvec2((index % width) as u32, (index / width) as u32);
        let direction = panorama_direction((at.as_vec2() + 0.5) / self.size().as_vec2());
        Texel { index, direction, solid_angle: self.solid_angle(at.y) }
    }

    fn mean_of(&self, texels: &[Texel]) -> Option<Vec3> {
        let area: f32 = texels.iter().map(|texel| texel.solid_angle).sum();
        let power = texels.iter().map(|texel| self.texels[texel.index] * texel.solid_angle);
        (area > 0.0).then(|| power.sum::<Vec3>() / area)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lamp(towards: Vec3, radius: f32, radiance: f32) -> Panorama {
        let sky =
            |to: Vec3| Vec3::splat(if to.dot(towards) > radius.cos() { radiance } else { 1.0 });
        Panorama::from_fn(uvec2(256, 128), sky).unwrap()
    }

    #[test]
    fn a_sun_keeps_its_direction_its_light_and_its_disc() {
        for towards in [Vec3::new(0.48, 0.64, -0.6), Vec3::NEG_X, Vec3::Y] {
            let whole = lamp(towards, 0.04, 8192.0);
            let mut rest = whole.clone();
            let sun = rest.split_sun().unwrap();
            assert!(sun.direction.abs_diff_eq(-towards, 0.01), "{sun:?}");
            assert!(rest.mean().abs_diff_eq(Vec3::ONE, 1e-4));
            assert!((rest.mean() + sun.intensity / (4.0 * PI)).abs_diff_eq(whole.mean(), 1e-3));
            assert!(rest.background(256) == whole.background(256));
        }
    }

    #[test]
    fn what_is_broad_or_faint_is_no_sun() {
        let speck = Panorama::new(uvec2(1, 1), &[[1.0; 3]]).unwrap();
        for whole in [Panorama::sky(), lamp(Vec3::X, 0.4, 1e4), lamp(Vec3::X, 0.04, 100.0), speck] {
            let mut rest = whole.clone();
            assert!(rest.split_sun().is_none() && rest == whole);
        }
    }
}

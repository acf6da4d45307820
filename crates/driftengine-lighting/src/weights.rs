//! The split sum, with multiple scattering. The twin of `lighting/weights.wgsl`.
//!
//! A `split` is the pair (scale, bias) for which one bounce off GGX facets returns
//! `f0 * scale + bias` of a constant environment.

use std::f32::consts::PI;

use glam::{Vec2, Vec3, vec2, vec4};

use crate::{
    Reflectance,
    brdf::{DIELECTRIC_F0, ggx_highlight, schlick_weight},
    integrated_split_sum,
};

/// What a surface sends to one eye. Work it out once, for the environment and every light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReflectionWeights {
    /// Multiplies the cosine-weighted mean of the radiance about the normal.
    pub diffuse: Vec3,
    /// Multiplies the GGX-weighted mean of the radiance about [`lobe_direction`].
    pub specular: Vec3,
    /// Where direct light's Fresnel curve starts, multiple scattering included.
    pub head_on: Vec3,
    /// Where that curve ends.
    pub grazing: Vec3,
    /// The surface's.
    pub roughness: f32,
}

/// Karis's fit to the scale and bias. It needs no table, and is less accurate than
/// [`integrated_split_sum`].
pub fn analytic_split_sum(cos_view: f32, roughness: f32) -> Vec2 {
    let fit = roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    let edge = (fit.x * fit.x).min((-9.28 * cos_view).exp2()) * fit.x + fit.y;
    vec2(-1.04, 1.04) * edge + vec2(fit.z, fit.w)
}

/// All orders of scattering over the first (Fdez-Agüera 2019): what one bounce loses bounces
/// again, dimmed each time by the mean Fresnel term, which makes a geometric series.
pub fn scattering_gain(f0: Vec3, split: Vec2) -> Vec3 {
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    1.0 / (1.0 - mean_fresnel * (1.0 - split.x - split.y))
}

/// The share of a constant environment that the facets reflect in all. It is 1 where `f0` is.
pub fn specular_albedo(f0: Vec3, split: Vec2) -> Vec3 {
    (f0 * split.x + split.y) * scattering_gain(f0, split)
}

/// F0 as one number, for a white surface.
pub fn surface_f0(metalness: f32) -> f32 {
    DIELECTRIC_F0 + (1.0 - DIELECTRIC_F0) * metalness
}

/// The weight for a reflection whose radiance was not prefiltered.
pub fn unfiltered_weight(cos_view: f32, roughness: f32, reflectivity: f32, metalness: f32) -> f32 {
    let f0 = surface_f0(metalness);
    let fresnel = f0 + (1.0 - f0) * schlick_weight(cos_view);
    (fresnel * (reflectivity * (1.0 - roughness)).max(metalness)).clamp(0.0, 1.0)
}

/// The weight for a reflection whose radiance was GGX-prefiltered, as one number.
pub fn prefiltered_weight(split: Vec2, reflectivity: f32, metalness: f32) -> f32 {
    let albedo = specular_albedo(Vec3::splat(surface_f0(metalness)), split).x;
    (albedo * reflectivity.max(metalness)).clamp(0.0, 1.0)
}

/// The weights of `surface` under a given split sum.
///
/// The dielectric and the metal are worked out apart and then mixed. Mixing their F0 first would
/// lose energy, because multiple scattering is not linear in it.
pub fn reflection_weights(surface: &Reflectance, split: Vec2) -> ReflectionWeights {
    let coat = surface.specular * specular_albedo(surface.dielectric_f0, split);
    let metal = specular_albedo(surface.base_color, split);
    let coat_gain = surface.specular * scattering_gain(surface.dielectric_f0, split);
    let metal_gain = scattering_gain(surface.base_color, split);
    let uncovered = (1.0 - coat.max_element()).clamp(0.0, 1.0);
    let strength = surface.reflectivity.max(surface.metalness);
    ReflectionWeights {
        diffuse: surface.base_color * uncovered * (1.0 - surface.metalness),
        specular: (coat.lerp(metal, surface.metalness) * strength).clamp(Vec3::ZERO, Vec3::ONE),
        head_on: (surface.dielectric_f0 * coat_gain)
            .lerp(surface.base_color * metal_gain, surface.metalness),
        grazing: coat_gain.lerp(metal_gain, surface.metalness),
        roughness: surface.roughness,
    }
}

/// The weights of `surface` under the integrated table. They suit any environment, or none.
pub fn environment_weights(surface: &Reflectance, normal: Vec3, to_eye: Vec3) -> ReflectionWeights {
    reflection_weights(surface, integrated_split_sum(normal.dot(to_eye), surface.roughness))
}

impl ReflectionWeights {
    /// As [`Reflectance::reflected`], but it conserves energy: lights from all round add up to
    /// what a constant environment gives. In WGSL it is `reflected_weighted`.
    pub fn reflected(&self, normal: Vec3, to_eye: Vec3, to_light: Vec3) -> Vec3 {
        let highlight = ggx_highlight(self.roughness, normal, to_eye, to_light);
        let fresnel = self.head_on.lerp(self.grazing, highlight.schlick);
        (self.diffuse / PI + fresnel * highlight.lobe) * normal.dot(to_light).max(0.0)
    }
}

/// The middle of the specular lobe, which leans to the normal as it widens. Not of unit length.
pub fn lobe_direction(normal: Vec3, to_eye: Vec3, roughness: f32) -> Vec3 {
    let mirrored = 2.0 * normal.dot(to_eye).max(0.0) * normal - to_eye;
    let alpha = roughness * roughness;
    mirrored.lerp(normal, alpha * alpha)
}

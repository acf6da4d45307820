//! glTF's metallic-roughness BRDF. The twin of `lighting/brdf.wgsl`.

use std::f32::consts::PI;

use glam::Vec3;

/// What a dielectric reflects head on.
pub const DIELECTRIC_F0: f32 = 0.04;
/// Smoother than this, a highlight from a point would be too small and bright to sample.
pub const LEAST_ROUGHNESS: f32 = 0.045;

/// How a point of a surface reflects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Reflectance {
    /// A dielectric's albedo, or a metal's F0.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// Perceptual: the square root of GGX's alpha.
    pub roughness: f32,
}

/// GGX. The sine comes from a cross product, because one minus a squared cosine cancels.
pub fn ggx_distribution(normal: Vec3, halfway: Vec3, alpha: f32) -> f32 {
    let along = normal.dot(halfway) * alpha;
    let ratio = alpha / (normal.cross(halfway).length_squared() + along * along);
    ratio * ratio / PI
}

/// Height-correlated Smith masking, over 4 cos(view) cos(light).
pub fn smith_visibility(cos_view: f32, cos_light: f32, alpha: f32) -> f32 {
    let squared = alpha * alpha;
    let view_term = cos_light * (cos_view * cos_view * (1.0 - squared) + squared).sqrt();
    let light_term = cos_view * (cos_light * cos_light * (1.0 - squared) + squared).sqrt();
    0.5 / (view_term + light_term)
}

/// How far Schlick's Fresnel term has gone from F0 to 1.
pub fn schlick_weight(cosine: f32) -> f32 {
    (1.0 - cosine).clamp(0.0, 1.0).powi(5)
}

impl Reflectance {
    /// Radiance towards the eye for each unit of irradiance from the light's direction. The three
    /// directions have unit length.
    pub fn reflected(&self, normal: Vec3, to_eye: Vec3, to_light: Vec3) -> Vec3 {
        let cos_light = normal.dot(to_light);
        let sum = to_eye + to_light;
        if cos_light <= 0.0 || sum.length_squared() < 1e-12 {
            return Vec3::ZERO;
        }
        let halfway = sum.normalize();
        let alpha = self.roughness.max(LEAST_ROUGHNESS).powi(2);
        let cos_view = normal.dot(to_eye).max(1e-4);
        let lobe =
            ggx_distribution(normal, halfway, alpha) * smith_visibility(cos_view, cos_light, alpha);
        let weight = schlick_weight(to_eye.dot(halfway));
        let fresnel = DIELECTRIC_F0 + (1.0 - DIELECTRIC_F0) * weight;
        let dielectric = (self.base_color / PI).lerp(Vec3::splat(lobe), fresnel);
        let metal = self.base_color.lerp(Vec3::ONE, weight) * lobe;
        dielectric.lerp(metal, self.metalness) * cos_light
    }
}

//! glTF's metallic-roughness BRDF. The twin of `lighting/brdf.wgsl`.

use std::f32::consts::PI;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;

/// What a dielectric reflects head on.
pub const DIELECTRIC_F0: f32 = 0.04;
/// Smoother than this, a highlight from a point would be too small and bright to sample.
pub const LEAST_ROUGHNESS: f32 = 0.045;
/// An eye at or below the horizon is raised to this cosine.
pub const LEAST_COS_VIEW: f32 = 1e-4;

/// How a point of a surface reflects. Every number is from 0 to 1.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct Reflectance {
    /// A dielectric's albedo, or a metal's F0.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// What the dielectric reflects head on, before `specular`: see [`dielectric_f0`].
    pub dielectric_f0: Vec3,
    /// glTF's `specularFactor`. At 0 the dielectric is Lambertian.
    pub specular: f32,
    /// Perceptual: the square root of GGX's alpha.
    pub roughness: f32,
    /// Scales the reflection of the environment alone. A metal reflects even at 0.
    pub reflectivity: f32,
}

/// The facets that mirror one light to one eye.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Highlight {
    /// Their BRDF, but for the Fresnel term.
    pub lobe: f32,
    /// Their [`schlick_weight`].
    pub schlick: f32,
}

/// F0 from glTF's index of refraction and specular colour.
pub fn dielectric_f0(ior: f32, specular_color: Vec3) -> Vec3 {
    (specular_color * ((ior - 1.0) / (ior + 1.0)).powi(2)).min(Vec3::ONE)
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

/// The highlight for three directions of unit length.
pub fn ggx_highlight(roughness: f32, normal: Vec3, to_eye: Vec3, to_light: Vec3) -> Highlight {
    let cos_light = normal.dot(to_light);
    let sum = to_eye + to_light;
    if cos_light <= 0.0 || sum.length_squared() < 1e-12 {
        return Highlight { lobe: 0.0, schlick: 1.0 };
    }
    let halfway = sum.normalize();
    let alpha = roughness.max(LEAST_ROUGHNESS).powi(2);
    let cos_view = normal.dot(to_eye).max(LEAST_COS_VIEW);
    let lobe =
        ggx_distribution(normal, halfway, alpha) * smith_visibility(cos_view, cos_light, alpha);
    Highlight { lobe, schlick: schlick_weight(to_eye.dot(halfway)) }
}

impl Reflectance {
    /// A surface with none of glTF's extensions. In WGSL it is `plain_reflectance`.
    pub const fn new(base_color: Vec3, metalness: f32, roughness: f32) -> Self {
        let dielectric_f0 = Vec3::splat(DIELECTRIC_F0);
        Self { base_color, metalness, dielectric_f0, specular: 1.0, roughness, reflectivity: 1.0 }
    }

    /// Radiance towards the eye for each unit of irradiance from the light's direction. The three
    /// directions have unit length.
    ///
    /// This is glTF's own formula: one bounce, so rough metals come out dark.
    /// [`ReflectionWeights::reflected`](crate::ReflectionWeights::reflected) counts every bounce.
    pub fn reflected(&self, normal: Vec3, to_eye: Vec3, to_light: Vec3) -> Vec3 {
        let highlight = ggx_highlight(self.roughness, normal, to_eye, to_light);
        let coat = self.specular * self.dielectric_f0.lerp(Vec3::ONE, highlight.schlick);
        let uncovered = 1.0 - coat.max_element();
        let dielectric = self.base_color / PI * uncovered + coat * highlight.lobe;
        let metal = self.base_color.lerp(Vec3::ONE, highlight.schlick) * highlight.lobe;
        dielectric.lerp(metal, self.metalness) * normal.dot(to_light).max(0.0)
    }
}

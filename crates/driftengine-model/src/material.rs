//! How a surface reflects light.

use glam::{Vec3, Vec4};

/// The factors of a glTF metallic-roughness material. Colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Colour and opacity, multiplied by the vertex colour.
    pub base_color: Vec4,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Radiance that the surface emits.
    pub emissive: Vec3,
    /// Whether back faces are drawn.
    pub two_sided: bool,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            metalness: 0.0,
            roughness: 0.4277,
            emissive: Vec3::ZERO,
            two_sided: false,
        }
    }
}

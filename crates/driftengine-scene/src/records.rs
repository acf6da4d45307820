//! Materials as the GPU holds them. The twin of `scene/records.wgsl`.

use bytemuck::{Pod, Zeroable};
use driftengine_model::Material;
use glam::{Vec3, Vec4};

/// A material's factors, in the pool.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialRecord {
    /// Colour and opacity.
    pub base_color: Vec4,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Perceptual roughness.
    pub roughness: f32,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// Unused.
    pub padding: [u32; 3],
}

impl MaterialRecord {
    /// Clamps each factor to its range. `None` if one is not finite.
    pub fn new(material: &Material) -> Option<Self> {
        let Material { base_color, emissive, roughness, metalness, .. } = *material;
        let finite = base_color.is_finite() && emissive.extend(roughness + metalness).is_finite();
        finite.then(|| Self {
            base_color: base_color.clamp(Vec4::ZERO, Vec4::ONE),
            emissive: emissive.max(Vec3::ZERO),
            roughness: roughness.clamp(0.0, 1.0),
            metalness: metalness.clamp(0.0, 1.0),
            padding: [0; 3],
        })
    }
}

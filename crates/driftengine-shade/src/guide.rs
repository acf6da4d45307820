//! Tells the GI where to gather light. The twin of `shade/guide.wgsl`.

use driftengine_gi::{
    guide::{guide_pixel, is_glossy, places},
    packing::pack_direction,
    records::Guide,
};
use driftengine_raster::Pixel;
use glam::{Vec2, Vec3};

use crate::{CpuShade, surface::Surface};

/// A blended surface that stops this much light is lit as a solid one is.
pub const NEARLY_SOLID: f32 = 0.9;

impl CpuShade<'_> {
    /// For each texel of the gather.
    pub fn guides(&self) -> Vec<Guide> {
        let (stride, size) = (self.shading.gather_stride, self.view.size);
        let guide = |pixel, layers: &[Pixel], solid| self.guide_at(pixel, layers.first(), solid);
        let pixels = places(size.map(|side| side.div_ceil(stride)))
            .map(|texel| guide_pixel(texel, stride, size));
        pixels.map(|pixel| self.at_pixel(pixel, guide).unwrap_or_default()).collect()
    }

    fn guide_at(&self, pixel: Vec2, nearest: Option<&Pixel>, solid: Pixel) -> Option<Guide> {
        let drawn = nearest.into_iter().chain([&solid]).filter(|seen| seen.depth > 0.0);
        let (seen, Surface { material, receiver, unbumped, .. }) = drawn
            .map(|&seen| (seen, self.surface_at(pixel, seen)))
            .find(|(_, of)| of.material.alpha * (1.0 - of.material.transmission) >= NEARLY_SOLID)?;
        let reflects = material.specular.max(material.metalness) > 0.0;
        (!material.unlit).then(|| Guide {
            position: receiver.point,
            normal: pack_direction(unbumped),
            motion: self.then_and_now(pixel, seen).map_or(Vec3::ZERO, |[before, now]| before - now),
            roughness: material.roughness,
            face: pack_direction(receiver.normal),
            bumped: pack_direction(material.normal),
            glossy: u32::from(reflects && is_glossy(material.roughness, material.metalness)),
            error: receiver.error,
        })
    }
}

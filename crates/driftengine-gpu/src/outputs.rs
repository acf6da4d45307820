//! A lit frame's samples, before anti-aliasing and exposure.

use driftengine_pass::{
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use glam::{UVec2, Vec2};

const USAGE: Usage = Usage::STORAGE_BINDING.union(Usage::TEXTURE_BINDING).union(Usage::COPY_SRC);

/// A lit frame's samples, before anti-aliasing and exposure. The textures can be sampled, written
/// by a kernel and copied.
#[derive(Clone, Debug)]
pub struct Outputs {
    /// `Rgba32Float` radiance, premultiplied by coverage.
    pub color: wgpu::Texture,
    /// `R32Float` reversed Z of the solid surfaces, and 0 where there are none.
    pub depth: wgpu::Texture,
    /// `Rg32Float` pixels, right and down, from each point to where it was in the last frame.
    pub motion: wgpu::Texture,
    /// The pixels, right and down, by which anti-aliasing moved this frame's picture.
    pub jitter: Vec2,
}

pub(crate) fn pixels(texture: &wgpu::Texture) -> UVec2 {
    UVec2::new(texture.width(), texture.height())
}

pub(crate) fn id_texture(device: &wgpu::Device, size: UVec2) -> wgpu::Texture {
    texture(device, "ids", size.into(), Format::R32Uint, USAGE)
}

impl Outputs {
    pub(crate) fn new(device: &wgpu::Device, size: UVec2) -> Self {
        Self {
            color: texture(device, "radiance", size.into(), Format::Rgba32Float, USAGE),
            depth: texture(device, "depth", size.into(), Format::R32Float, USAGE),
            motion: texture(device, "motion", size.into(), Format::Rg32Float, USAGE),
            jitter: Vec2::ZERO,
        }
    }
}

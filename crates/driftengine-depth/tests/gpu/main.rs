//! Tests on a device.

mod fault;
mod parity;
mod sources;

use driftengine_depth::{GpuPyramid, PyramidPass, PyramidSource};
use driftengine_testkit::{Gpu, compute};
use glam::UVec2;

/// Depths with no ties, so that a wrong read anywhere changes some texel.
fn random_depth(size: UVec2, random: &mut fastrand::Rng) -> Vec<f32> {
    (0..size.element_product()).map(|_| random.f32()).collect()
}

fn build(gpu: &Gpu, pass: &PyramidPass, source: PyramidSource<'_>) -> GpuPyramid {
    let pyramid = pass.prepare(source).unwrap();
    compute(gpu, |pass| pyramid.record(pass));
    pyramid
}

fn texture_descriptor(
    size: UVec2,
    format: wgpu::TextureFormat,
) -> wgpu::TextureDescriptor<'static> {
    wgpu::TextureDescriptor {
        label: Some("depth"),
        size: wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::RENDER_ATTACHMENT,
        view_formats: &[],
    }
}

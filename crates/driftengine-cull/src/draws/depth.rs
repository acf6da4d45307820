//! From the caller's depth, multisampled or not, to a pyramid.

use std::sync::OnceLock;

use driftengine_depth::{GpuPyramid, PyramidError, PyramidPass, PyramidSource};
use driftengine_pass::{BoundKernel, Kernel, Shader, buffer, wgpu};
use glam::UVec2;
use wgpu::TextureFormat as Format;

use super::Precision;

/// The pixels along a side of a workgroup that resolves samples.
pub const RESOLVE_TILE: u32 = 8;

#[derive(Debug)]
pub(super) struct DepthPass {
    device: wgpu::Device,
    pyramid: PyramidPass,
    resolve: OnceLock<Kernel>,
}

#[derive(Debug)]
pub(super) struct Depth {
    pub(super) pyramid: GpuPyramid,
    resolve: Option<BoundKernel>,
}

impl DepthPass {
    pub(super) fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), pyramid: PyramidPass::new(device), resolve: OnceLock::new() }
    }

    pub(super) fn prepare(&self, source: PyramidSource<'_>) -> Result<Depth, PyramidError> {
        match (self.pyramid.prepare(source), texture(source)) {
            // The pyramid has by then accepted the texture's usage.
            (Err(PyramidError::Multisampled(_)), Some((texture, flip))) => {
                self.prepare_resolved(texture, flip)
            }
            (pyramid, _) => Ok(Depth { pyramid: pyramid?, resolve: None }),
        }
    }

    fn prepare_resolved(&self, texture: &wgpu::Texture, flip: bool) -> Result<Depth, PyramidError> {
        if !texture.format().has_depth_aspect() {
            return Err(PyramidError::Multisampled(texture.sample_count()));
        }
        let (device, size) = (&self.device, UVec2::new(texture.width(), texture.height()));
        let buffer =
            &buffer::storage(device, "resolved depth", size.as_u64vec2().element_product() * 4)?;
        let pyramid = self.pyramid.prepare(PyramidSource::Buffer { buffer, size, stride: 1 })?;
        let samples = texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some("depth samples"),
            aspect: wgpu::TextureAspect::DepthOnly,
            ..Default::default()
        });
        let kernel = self.resolve.get_or_init(|| {
            let shader = Shader::new(device, driftengine_shaders::cull::DRAWS_RESOLVE);
            Kernel::new(&shader, "farthest_sample")
        });
        let flip = buffer::uniform(device, "flip", &[u32::from(flip), 0, 0, 0]);
        let resolve = kernel.bind(&[
            ("samples", wgpu::BindingResource::TextureView(&samples)),
            ("flip", flip.as_entire_binding()),
            ("resolved", buffer.as_entire_binding()),
        ]);
        Ok(Depth { pyramid, resolve: Some(resolve) })
    }
}

impl Depth {
    pub(super) fn size(&self) -> UVec2 {
        self.pyramid.header().size()
    }

    pub(super) fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        if let Some(resolve) = &self.resolve {
            let tiles = self.size().map(|side| side.div_ceil(RESOLVE_TILE));
            resolve.dispatch_grid(pass, tiles.x, tiles.y);
        }
        self.pyramid.record(pass);
    }
}

/// The [`Precision::depth_slack`] that `source` needs.
pub(super) fn depth_slack(source: PyramidSource<'_>) -> f32 {
    match texture(source).map(|(texture, flip)| (texture.format(), flip)) {
        None
        | Some((Format::Depth32Float | Format::Depth32FloatStencil8 | Format::R32Float, false)) => {
            0.0
        }
        Some((Format::Depth16Unorm, _)) => 1.0 / f32::from(u16::MAX),
        Some(_) => Precision::default().depth_slack,
    }
}

/// The source's texture, and whether it is conventional.
fn texture(source: PyramidSource<'_>) -> Option<(&wgpu::Texture, bool)> {
    match source {
        PyramidSource::Texture(texture) => Some((texture, false)),
        PyramidSource::ConventionalTexture(texture) => Some((texture, true)),
        PyramidSource::Buffer { .. } => None,
    }
}

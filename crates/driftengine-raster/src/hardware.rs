//! The one indirect hardware draw of large triangles.

use driftengine_pass::{Binding, Recorder, Shader, buffer, wgpu};
use glam::UVec2;

use crate::layout::CLUSTER_INDICES;

/// A render pass needs an attachment, though nothing is written to it.
const UNUSED_FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::R8Unorm;

#[derive(Clone, Debug)]
pub(crate) struct HardwarePass {
    shader: Shader,
    pipeline: wgpu::RenderPipeline,
    indices: wgpu::Buffer,
}

#[derive(Debug)]
pub(crate) struct HardwareDraw {
    pass: HardwarePass,
    bindings: wgpu::BindGroup,
    attachment: wgpu::TextureView,
}

impl HardwarePass {
    pub(crate) fn new(device: &wgpu::Device, shader: Shader, constants: &[(&str, f64)]) -> Self {
        let options = || wgpu::PipelineCompilationOptions { constants, ..Default::default() };
        let write_mask = wgpu::ColorWrites::empty();
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some("large triangles"),
            layout: None,
            vertex: wgpu::VertexState {
                module: shader.module(),
                entry_point: Some("hardware_vertex"),
                compilation_options: options(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module: shader.module(),
                entry_point: Some("hardware_fragment"),
                compilation_options: options(),
                targets: &[Some(wgpu::ColorTargetState { write_mask, ..UNUSED_FORMAT.into() })],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let indices: Vec<u16> = (0..CLUSTER_INDICES as u16).collect();
        let usage = wgpu::BufferUsages::INDEX;
        let indices =
            buffer::filled(device, "cluster indices", bytemuck::cast_slice(&indices), usage);
        Self { shader, pipeline, indices }
    }

    pub(crate) fn attachment(device: &wgpu::Device, size: UVec2) -> wgpu::TextureView {
        let usage = wgpu::TextureUsages::RENDER_ATTACHMENT;
        driftengine_pass::texture(device, "unused attachment", size.into(), UNUSED_FORMAT, usage)
            .create_view(&Default::default())
    }

    pub(crate) fn bind(
        &self,
        bindings: &[Binding<'_>],
        attachment: &wgpu::TextureView,
    ) -> HardwareDraw {
        let layout = self.pipeline.get_bind_group_layout(0);
        let bindings = self.shader.bind("large triangles", &layout, bindings);
        HardwareDraw { pass: self.clone(), bindings, attachment: attachment.clone() }
    }
}

impl HardwareDraw {
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        arguments: &wgpu::Buffer,
        offset: u64,
    ) {
        let color_attachments = &[Some(wgpu::RenderPassColorAttachment {
            view: &self.attachment,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations { store: wgpu::StoreOp::Discard, ..Default::default() },
        })];
        let descriptor = wgpu::RenderPassDescriptor { color_attachments, ..Default::default() };
        let mut pass = recorder.render("visibility/hardware_raster", descriptor);
        pass.set_pipeline(&self.pass.pipeline);
        pass.set_bind_group(0, &self.bindings, &[]);
        pass.set_index_buffer(self.pass.indices.slice(..), wgpu::IndexFormat::Uint16);
        pass.draw_indexed_indirect(arguments, offset);
    }
}

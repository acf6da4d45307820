//! What `PyramidPass::prepare` takes and refuses.

use driftengine_depth::{Pyramid, PyramidError, PyramidPass, PyramidSource};
use driftengine_pass::buffer;
use driftengine_testkit::{Tier, compute, gpu, read, submit};
use glam::{UVec2, uvec2};
use wgpu::{BufferUsages, TextureDescriptor, TextureFormat, TextureUsages};

use crate::{build, texture_descriptor};

#[test]
fn every_depth_format_is_a_source() {
    use TextureFormat::*;
    let (gpu, size) = (gpu(Tier::Portable), uvec2(70, 9));
    let pass = PyramidPass::new(&gpu.device);
    for format in [Depth32Float, Depth16Unorm, Depth24Plus, Depth24PlusStencil8] {
        let texture = gpu.device.create_texture(&texture_descriptor(size, format));
        let attachment = wgpu::RenderPassDepthStencilAttachment {
            view: &texture.create_view(&Default::default()),
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.25),
                store: wgpu::StoreOp::Store,
            }),
            stencil_ops: None,
        };
        let clear = wgpu::RenderPassDescriptor {
            depth_stencil_attachment: Some(attachment),
            ..Default::default()
        };
        submit(&gpu, |encoder| drop(encoder.begin_render_pass(&clear)));

        let pyramid = build(&gpu, &pass, PyramidSource::ConventionalTexture(&texture));
        let texels = &read::<f32>(&gpu, pyramid.buffer())[size_of_val(pyramid.header()) / 4..];
        assert!(texels.iter().all(|texel| (texel - 0.75).abs() < 1e-4), "{format:?}: {texels:?}");
    }
}

#[test]
fn a_pyramid_starts_cleared_and_follows_its_source() {
    let (gpu, size) = (gpu(Tier::Portable), uvec2(70, 9));
    let buffer = &buffer::storage_from(&gpu.device, "depth", &[1.0f32; 1000]);
    let source = PyramidSource::Buffer { buffer, size, stride: 1 };
    let pyramid = PyramidPass::new(&gpu.device).prepare(source).unwrap();
    assert_eq!(read::<u32>(&gpu, pyramid.buffer()), Pyramid::build(&[0.0; 630], size).to_words());
    for depth in [[0.25; 630], [0.5; 630]] {
        gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&depth));
        compute(&gpu, |pass| pyramid.record(pass));
        assert_eq!(read::<u32>(&gpu, pyramid.buffer()), Pyramid::build(&depth, size).to_words());
    }
}

#[test]
fn unusable_textures_are_refused() {
    let device = gpu(Tier::Portable).device;
    let pass = PyramidPass::new(&device);
    let error = |descriptor| {
        pass.prepare(PyramidSource::Texture(&device.create_texture(&descriptor))).unwrap_err()
    };
    let good = texture_descriptor(uvec2(4, 4), TextureFormat::Depth32Float);
    let usage = TextureUsages::RENDER_ATTACHMENT;
    let format = TextureFormat::Rgba8Unorm;
    let size = wgpu::Extent3d { depth_or_array_layers: 2, ..good.size };
    for (descriptor, expected) in [
        (TextureDescriptor { usage, ..good }, PyramidError::MissingUsage("TEXTURE_BINDING")),
        (TextureDescriptor { sample_count: 4, ..good }, PyramidError::Multisampled(4)),
        (TextureDescriptor { format, ..good }, PyramidError::Format(format)),
        (TextureDescriptor { size, ..good }, PyramidError::NotSingle2d),
    ] {
        assert_eq!(error(descriptor), expected);
    }
}

#[test]
fn unusable_buffers_are_refused() {
    use PyramidError::*;
    let device = gpu(Tier::Portable).device;
    let pass = PyramidPass::new(&device);
    let error = |bytes, usage, size, stride| {
        let buffer = &buffer::zeroed(&device, "depth", bytes, usage);
        pass.prepare(PyramidSource::Buffer { buffer, size, stride }).unwrap_err()
    };
    let (storage, size) = (BufferUsages::STORAGE, uvec2(4, 4));
    assert_eq!(error(64, storage, uvec2(0, 4), 1), ZeroSize(uvec2(0, 4)));
    assert_eq!(error(64, storage, UVec2::MAX, 1), Oversized(UVec2::MAX));
    assert_eq!(error(64, storage, size, 0), ZeroStride);
    assert_eq!(error(64, storage, size, 2), BufferTooSmall { bytes: 64, needed: 128 });
    assert_eq!(error(64, BufferUsages::UNIFORM, size, 1), MissingUsage("STORAGE"));
    assert!(matches!(error(256 << 20, storage, uvec2(8192, 8192), 1), TooLarge(_)));
}

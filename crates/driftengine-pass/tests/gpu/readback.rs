use driftengine_pass::{
    buffer,
    readback::{self, Readback},
};
use driftengine_testkit::{Gpu, Tier, gpu_with, submit};
use wgpu::util::DeviceExt;

/// Not the shared device, where another test's poll could be the one that delivers a copy.
fn own_gpu() -> Gpu {
    gpu_with(Tier::Portable, wgpu::Limits::default())
}

#[test]
fn the_newest_copy_arrives_with_its_tag() {
    let gpu = own_gpu();
    let source = buffer::storage_from(&gpu.device, "counters", &[0u32, 8, 9]);
    let parts = [(0, source.slice(8..)), (4, source.slice(..4))];
    let mut readback = Readback::<[u32; 2], u32>::default();
    assert_eq!(readback.take_newest(), None);
    // Later rounds reuse the first one's buffers.
    for round in [0, 3, 6] {
        for frame in round..round + 3u32 {
            gpu.queue.write_buffer(&source, 0, &(frame * 10).to_ne_bytes());
            submit(&gpu, |encoder| readback.request(&gpu.device, encoder, &parts, frame));
        }
        assert_eq!(readback.take_newest(), Some(([9, (round + 2) * 10], round + 2)));
        assert_eq!(readback.take_newest(), None);
    }
}

#[test]
fn what_no_part_covers_is_zero_even_in_a_reused_buffer() {
    let gpu = own_gpu();
    let source = buffer::storage_from(&gpu.device, "counters", &[7u32, 8, 9]);
    let mut readback = Readback::<[u32; 3], ()>::default();
    for (part, expected) in
        [((0, source.slice(..)), [7, 8, 9]), ((4, source.slice(8..)), [0, 9, 0])]
    {
        submit(&gpu, |encoder| readback.request(&gpu.device, encoder, &[part], ()));
        assert_eq!(readback.take_newest(), Some((expected, ())));
    }
}

#[test]
fn a_request_that_is_never_submitted_never_arrives() {
    let gpu = own_gpu();
    let source = buffer::storage_from(&gpu.device, "counter", &[4u32]);
    let mut readback = Readback::<u32, &str>::default();
    let mut dropped = gpu.device.create_command_encoder(&Default::default());
    readback.request(&gpu.device, &mut dropped, &[(0, source.slice(..))], "dropped");
    drop(dropped);
    submit(&gpu, |_| ());
    assert_eq!(readback.take_newest(), None);
    submit(&gpu, |encoder| {
        readback.request(&gpu.device, encoder, &[(0, source.slice(..))], "submitted")
    });
    assert_eq!(readback.take_newest(), Some((4, "submitted")));
}

#[test]
fn a_buffer_is_read_as_whole_items() {
    let Gpu { device, queue } = own_gpu();
    let source = buffer::storage_from(&device, "words", &[1u32, 2, 3, 4, 5]);
    let pairs = readback::read_buffer::<[u32; 2]>(&device, &queue, &source).unwrap();
    assert_eq!(pairs, [[1, 2], [3, 4]]);
}

#[test]
fn a_texture_is_read_without_its_row_padding() {
    let Gpu { device, queue } = own_gpu();
    // The last is read in two bands.
    for (width, height) in [(1, 1), (64, 2), (65, 3), (3, 4097)] {
        let texels: Vec<u32> = (0..width * height).collect();
        let descriptor = wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::R32Uint,
            usage: wgpu::TextureUsages::COPY_SRC,
            view_formats: &[],
        };
        let bytes = bytemuck::cast_slice(&texels);
        let texture =
            device.create_texture_with_data(&queue, &descriptor, Default::default(), bytes);
        assert_eq!(readback::read_texture::<u32>(&device, &queue, &texture).unwrap(), texels);
    }
}

//! Exhausted GPU memory. A software driver's is the process's own, so a limit on that provokes it,
//! and the test has a process to itself.
#![cfg(target_os = "linux")]

use driftengine_gpu::{
    Camera, Gpu, GpuFailure, Projection, RenderError, Renderer, Settings, Show, Tier, Viewport,
    model::{Image, Material, Model, shapes},
    readback::read_texture,
    texture,
    wgpu::{self, TextureFormat, TextureUsages},
};
use glam::DVec3;

/// Enough for the heap, but not for another block of wgpu's allocator.
const HEADROOM: u64 = 100 << 20;

fn forbid_growth() {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find(|line| line.starts_with("VmData:")).unwrap();
    let most = (line.split_whitespace().nth(1).unwrap().parse::<u64>().unwrap() << 10) + HEADROOM;
    let limit = libc::rlimit { rlim_cur: most, rlim_max: most };
    // SAFETY: it only reads `limit`.
    assert_eq!(unsafe { libc::setrlimit(libc::RLIMIT_DATA, &limit) }, 0);
}

#[test]
fn exhausted_memory_is_an_error_and_drawing_goes_on() {
    let Gpu { device, queue } = &driftengine_testkit::gpu(Tier::Portable);
    if device.adapter_info().device_type != wgpu::DeviceType::Cpu {
        return eprintln!("not run: filling a real GPU would starve the programs that share it");
    }
    let usage = TextureUsages::STORAGE_BINDING | TextureUsages::COPY_SRC;
    let [small, large] = [15, 4000]
        .map(|side| texture(device, "target", [side; 2], TextureFormat::Rgba8Unorm, usage));
    let camera = Camera::looking_at(DVec3::Z * 3.0, DVec3::ZERO, Projection::perspective(0.8, 0.1));
    let ball = Model::from_mesh("ball", shapes::sphere(1), Material::default());
    let picture = |renderer: &mut Renderer, viewport: &mut Viewport| {
        renderer.render_still(viewport, &camera, &small).unwrap();
        read_texture::<[u8; 4]>(device, queue, &small).unwrap()
    };
    let mut renderer = Renderer::new(device, queue).unwrap();
    renderer.scene_mut().add_model(&ball).unwrap();
    let settings = Settings { show: Show::Normal, depth: true, ids: true, ..Settings::plain() };
    let mut viewport = Viewport::new(settings);
    let expected = picture(&mut renderer, &mut viewport);
    assert_ne!(expected[0], expected[expected.len() / 2]);
    let image = std::sync::Arc::new(Image::from_fn(4096, 4096, |_, _| [0; 4]));

    forbid_growth();
    let error = renderer.render_still(&mut viewport, &camera, &large);
    assert!(matches!(error, Err(RenderError::FrameFailed(GpuFailure::OutOfMemory))), "{error:?}");
    assert_eq!(picture(&mut renderer, &mut viewport), expected);

    (0..8).for_each(|_| _ = renderer.scene_mut().add_image(image.clone()).unwrap());
    let error = renderer.render_still(&mut viewport, &camera, &small);
    assert!(matches!(error, Err(RenderError::RendererLost(GpuFailure::OutOfMemory))), "{error:?}");
    renderer = renderer.sibling();
    renderer.scene_mut().add_model(&ball).unwrap();
    assert_eq!(picture(&mut renderer, &mut viewport), expected);
}

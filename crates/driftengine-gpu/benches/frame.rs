//! Whole frames of one knot and of a field of them, from recording to the GPU's finishing.

use criterion::Criterion;
use driftengine_gpu::{
    Camera, Gpu, Projection, Renderer, Settings, Tier, Viewport,
    glam::{DAffine3, DVec3},
    model::{Material, Model, shapes},
    texture, wgpu,
};

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Native, None)).unwrap();
    let (format, usage) = (wgpu::TextureFormat::Rgba8Unorm, wgpu::TextureUsages::STORAGE_BINDING);
    let target = texture(&device, "target", [640, 360], format, usage);
    let mut model = Model::from_mesh("knot", shapes::torus_knot(640, 64), Material::default());
    let lens = Projection::perspective(0.8, 0.1);
    let camera = Camera::looking_at(DVec3::new(-2.0, 2.0, -2.0), DVec3::new(1.0, 0.0, 1.0), lens);

    for side in [1, 100] {
        let cell = |index: i32| DVec3::new((index % side).into(), 0.0, (index / side).into());
        let placed = |index| DAffine3::from_translation(cell(index) * 2.2);
        model.nodes[0].instances = Some((0..side * side).map(placed).collect());
        let mut renderer = Renderer::new(&device, &queue).unwrap();
        renderer.scene_mut().add_model(&model).unwrap();
        for (name, settings) in [("plain", Settings::plain()), ("default", Settings::default())] {
            let (mut viewport, mut camera) = (Viewport::new(settings), camera);
            criterion.bench_function(&format!("{side} by {side} knots, {name}"), |bencher| {
                bencher.iter(|| {
                    // A view that stayed still would settle, and no longer be drawn.
                    camera.position.y = 4.001 - camera.position.y;
                    renderer.render_and_wait(&mut viewport, &camera, &target).unwrap()
                });
            });
        }
    }
    criterion.final_summary();
}

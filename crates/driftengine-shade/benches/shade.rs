//! Shading a picture that one box fills, on the CPU.

use criterion::Criterion;
use driftengine_cluster::layout::{GROUP_BLOCKS, Group};
use driftengine_cull::{
    View,
    instance::Shape,
    layout::{Entry, Label},
};
use driftengine_depth::{Camera, Projection};
use driftengine_lighting::{DEFAULT_SUN, Environment, Panorama};
use driftengine_model::{Material, Model, shapes};
use driftengine_post::PictureFormat;
use driftengine_raster::{Visibility, Writes};
use driftengine_scene::{CpuScene, Scene};
use driftengine_shade::{CpuShade, Previous, Shading, Show};
use glam::{DVec3, UVec2, Vec2, Vec3};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (mut source, mut scene) = (Scene::new(1 << 20), CpuScene::default());
    let model = Model::from_mesh("box", shapes::cuboid(Vec3::ONE), Material::default());
    source.add_model(&model).unwrap();
    scene.sync(&mut source);
    let camera = Camera::looking_at(DVec3::ONE, DVec3::ZERO, Projection::perspective(0.6, 0.1));
    let view = View::new(&camera, UVec2::splat(256), 0.0).unwrap();

    let shape: Shape = scene.data().load(scene.instances[0].shape);
    let finest: Group = scene.data().load(shape.groups + (shape.group_count - 1) * GROUP_BLOCKS);
    let address = finest.clusters;
    let mut visibility = Visibility::new(&view, Writes::Ids);
    visibility.draw_cluster(&view, &scene, Entry { instance: 0, address, count: 1, link: 0 });
    let labels = &[Label { instance: 0, cluster: address }];
    let shader = CpuShade {
        view: &view,
        shading: &Shading::new(&view, Vec2::ZERO, &Previous { view, upload: scene.upload }),
        scene: &scene,
        visibility: &visibility,
        labels,
        lights: &[DEFAULT_SUN],
        shadows: None,
        gi: None,
        environment: &Environment::new(&Panorama::sky()),
        format: PictureFormat::Rgba8,
    };
    for show in [Show::Shaded, Show::Depth] {
        criterion.bench_function(&format!("{show:?} 256x256"), |bencher| {
            bencher.iter(|| shader.show(show));
        });
    }
    criterion.bench_function("Motion 256x256", |bencher| bencher.iter(|| shader.motion()));
    criterion.final_summary();
}

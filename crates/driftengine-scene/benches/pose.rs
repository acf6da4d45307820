//! Posing a crowd, and taking the changes.

use criterion::{Criterion, criterion_group, criterion_main};
use driftengine_model::{Material, Model, shapes};
use driftengine_scene::{CpuScene, Scene};
use glam::{Affine3A, DAffine3, Vec4};

const JOINTS: usize = 20;

fn pose(criterion: &mut Criterion) {
    let mut mesh = shapes::torus_knot(200, 10);
    let count = mesh.positions.len();
    let joint = |vertex: usize| (vertex * (JOINTS - 1) / count) as u16;
    mesh.joints = Some((0..count).map(|at| [joint(at), joint(at) + 1, 0, 0]).collect());
    mesh.weights = Some(vec![Vec4::new(0.5, 0.5, 0.0, 0.0); count]);
    let mut model = Model::from_mesh("chain", mesh, Material::default());
    model.nodes[0].instances = Some(vec![DAffine3::IDENTITY; 1000]);
    let (mut scene, mut arrays) = (Scene::new(128 << 20), CpuScene::default());
    let instances = scene.add_model(&model).unwrap().instances;
    let joints: [_; JOINTS] = std::array::from_fn(|at| Affine3A::from_rotation_y(at as f32 * 0.1));
    criterion.bench_function("pose and upload 1,000 instances of 20 joints", |bencher| {
        bencher.iter(|| {
            instances.iter().for_each(|&instance| scene.set_pose(instance, &joints, &[]).unwrap());
            arrays.sync(&mut scene);
        });
    });
}

criterion_group!(benches, pose);
criterion_main!(benches);

//! Editing a large scene, and taking its changes.

use std::sync::Arc;

use criterion::Criterion;
use driftengine_cluster::ClusterMesh;
use driftengine_model::{Material, shapes};
use driftengine_scene::{CpuScene, Scene};
use glam::DAffine3;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut scene, mut arrays) = (Scene::new(128 << 20), CpuScene::default());
    let baked = Arc::new(ClusterMesh::bake(&shapes::sphere(5))?);
    let mesh = scene.add_mesh(baked.clone())?;
    let material = scene.add_material(&Material::default())?;
    let instances =
        (0..1_000_000).map(|_| scene.add_instance(mesh, &[material], DAffine3::IDENTITY));
    let instances = instances.collect::<Result<Vec<_>, _>>()?;
    arrays.sync(&mut scene);

    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("move 1,000 of a million instances", |bencher| {
        let mut place = DAffine3::IDENTITY;
        bencher.iter(|| {
            place.translation.x += 0.001;
            for &instance in instances.iter().step_by(1000) {
                scene.set_transform(instance, place).unwrap();
            }
            arrays.sync(&mut scene);
        });
    });
    criterion.bench_function("add and remove a mesh", |bencher| {
        bencher.iter(|| {
            let mesh = scene.add_mesh(baked.clone()).unwrap();
            arrays.sync(&mut scene);
            scene.remove_mesh(mesh).unwrap();
        });
    });
    criterion.final_summary();
    Ok(())
}

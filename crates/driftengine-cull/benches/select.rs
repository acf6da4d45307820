//! Selecting clusters and draws on the CPU.

use std::hint::black_box;

use criterion::Criterion;
use driftengine_cluster::ClusterMesh;
use driftengine_cull::{
    View,
    draws::{DrawRange, DrawSelection, Object},
    select::Selection,
};
use driftengine_depth::{Camera, Projection, Pyramid};
use driftengine_model::{Material, shapes};
use driftengine_scene::{CpuScene, Scene};
use glam::{DAffine3, DVec3, Vec3, dvec3, uvec2};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new(128 << 20);
    let mesh = scene.add_mesh(ClusterMesh::bake(&shapes::torus_knot(1000, 100))?)?;
    let material = scene.add_material(&Material::default())?;
    let range = DrawRange { indices: 36, ..DrawRange::default() };
    let mut objects = Vec::new();
    for index in 0..10_000 {
        let position = dvec3(f64::from(index % 100 - 50), 0.0, f64::from(-index / 100)) * 3.0;
        let transform = DAffine3::from_translation(position);
        scene.add_instance(mesh, &[material], transform)?;
        objects.push(Object::new(Vec3::NEG_ONE, Vec3::ONE, &transform, range)?);
    }
    let mut arrays = CpuScene::default();
    arrays.sync(&mut scene);

    let lens = Projection::perspective(1.0, 0.1);
    let camera = Camera::looking_at(dvec3(0.0, 5.0, 5.0), DVec3::NEG_Z * 20.0, lens);
    let size = uvec2(1920, 1080);
    let view = View::new(&camera, size, 1.0)?.with_occlusion(None);
    // A wall 100 units away.
    let pyramid = Pyramid::build(&vec![0.001; size.element_product() as usize], size);

    let mut criterion = Criterion::default().configure_from_args();
    criterion.bench_function("clusters of 10,000 instances", |bencher| {
        bencher.iter(|| Selection::early(black_box(&view), arrays.data(), &pyramid));
    });
    criterion.bench_function("draws of 10,000 objects", |bencher| {
        bencher.iter(|| DrawSelection::early(black_box(&view), &objects, &pyramid));
    });
    criterion.final_summary();
    Ok(())
}

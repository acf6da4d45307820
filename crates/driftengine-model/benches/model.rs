//! The queries that run once for each file that is opened.

use criterion::Criterion;
use driftengine_model::{Material, Model, shapes};
use glam::{DAffine3, DVec3};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let mut model = Model::from_mesh("knot", shapes::torus_knot(2_500, 200), Material::default());
    criterion.bench_function("validate/1M triangles", |b| b.iter(|| model.validate()));
    criterion.bench_function("bounds/1M triangles", |b| b.iter(|| model.bounds()));

    let place = |index| DAffine3::from_translation(DVec3::X * f64::from(index));
    model.nodes[0].instances = Some((0..1_000_000).map(place).collect());
    criterion.bench_function("instances/1M instances", |b| b.iter(|| model.instances()));
    criterion.bench_function("bounds/1M instances", |b| b.iter(|| model.bounds()));
    criterion.final_summary();
}

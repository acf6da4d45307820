//! Baking speed, in triangles a second.
#![allow(missing_docs)]

use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use driftengine_cluster::ClusterMesh;
use driftengine_model::shapes;

fn bake(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("bake");
    group.sample_size(10);
    for (name, mesh) in [
        ("tiny", shapes::sphere(1)),
        ("prop", shapes::torus_knot(160, 16)),
        ("scan", shapes::torus_knot(1600, 160)),
    ] {
        group.throughput(Throughput::Elements(mesh.triangle_count() as u64));
        group.bench_function(name, |bencher| bencher.iter(|| ClusterMesh::bake(&mesh)));
    }
    group.finish();
}

criterion_group!(benches, bake);
criterion_main!(benches);

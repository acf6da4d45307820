//! Reading a million triangles from memory in each format.

#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../tests/import/document.rs"]
mod document;
#[path = "../tests/import/write.rs"]
mod write;

use criterion::{Criterion, Throughput};
use driftengine_model::{Mesh, shapes};

fn glb(mesh: &Mesh) -> Vec<u8> {
    let mut document = document::Document::triangle();
    let positions: Vec<_> = mesh.positions.iter().map(|point| point.to_array()).collect();
    let indices: Vec<u8> = mesh.indices.iter().flat_map(|index| index.to_le_bytes()).collect();
    let view = document.view(&indices);
    *document.primitive() = serde_json::json!({
        "attributes": {"POSITION": document.floats(&positions)},
        "indices": document.accessor(Some(view), 5125, "SCALAR", mesh.indices.len()),
    });
    document.glb()
}

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let mesh = shapes::torus_knot(2_500, 200);
    let mut group = criterion.benchmark_group("read");
    for (name, write) in write::FORMATS.into_iter().chain([("mesh.glb", glb as write::Writer)]) {
        let file = write(&mesh);
        group.throughput(Throughput::Bytes(file.len() as u64));
        group.bench_function(name, |b| {
            b.iter(|| driftengine_import::load_bytes(name, &file).unwrap())
        });
    }
    group.finish();
    criterion.final_summary();
}

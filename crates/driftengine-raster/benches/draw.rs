//! Rasterising a sphere of small triangles, and one of large triangles, on the CPU.

use criterion::Criterion;
use driftengine_cull::View;
use driftengine_depth::{Camera, Projection};
use driftengine_model::shapes;
use driftengine_raster::{Visibility, Writes, vertex::screen_vertex};
use glam::{DVec3, Vec3, uvec2};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, Projection::perspective(0.8, 0.1));
    let view = View::new(&camera, uvec2(1280, 720), 1.0).unwrap();
    for mesh in [shapes::sphere(6), shapes::sphere(1)] {
        let project = |&point: &Vec3| screen_vertex(&view, point - Vec3::Z * 3.0);
        let vertices: Vec<_> = mesh.positions.iter().map(project).collect();
        let mut visibility = Visibility::new(&view, Writes::Ids);
        criterion.bench_function(&format!("draw {} triangles", mesh.triangle_count()), |bencher| {
            bencher.iter(|| {
                visibility.pixels.fill(Default::default());
                for (id, corners) in (0..).zip(mesh.indices.as_chunks().0) {
                    visibility.draw_triangle(corners.map(|at| vertices[at as usize]), -1.0, id);
                }
            });
        });
    }
    criterion.final_summary();
}

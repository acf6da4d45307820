use std::collections::HashSet;

use driftengine_model::{Mesh, shapes};
use glam::{Vec2, Vec3};
use proptest::prelude::*;

fn triangles(mesh: &Mesh) -> impl Iterator<Item = [Vec3; 3]> {
    mesh.indices.as_chunks().0.iter().map(|triangle| triangle.map(|i| mesh.positions[i as usize]))
}

/// Positive when the faces point outwards.
fn volume(mesh: &Mesh) -> f32 {
    triangles(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

/// Every edge is used once in each direction.
fn is_closed(mesh: &Mesh) -> bool {
    let triangles = mesh.indices.as_chunks().0.iter();
    let edges: HashSet<_> = triangles.flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]).collect();
    edges.len() == mesh.indices.len() && edges.iter().all(|&(a, b)| edges.contains(&(b, a)))
}

#[test]
fn a_cuboid_is_closed_and_has_its_volume() {
    let mesh = shapes::cuboid(Vec3::new(1.0, 2.0, 3.0));
    assert!(is_closed(&mesh));
    assert!((volume(&mesh) - 6.0).abs() < 1e-5);
}

#[test]
fn a_sphere_is_closed_and_round() {
    let mesh = shapes::sphere(4);
    assert_eq!(mesh.triangle_count(), 20 * 256);
    assert!(is_closed(&mesh));
    assert!(mesh.positions.iter().all(|point| point.is_normalized()));
    assert!((volume(&mesh) - 4.0 / 3.0 * std::f32::consts::PI).abs() < 0.02);
}

#[test]
fn a_character_is_closed_stands_and_walks_in_a_loop() {
    for triangles in [0, 10_000, 50_000] {
        let model = shapes::character(triangles);
        let (mesh, bounds) = (&model.meshes[0].mesh, model.bounds().unwrap());
        assert_eq!(model.validate(), Ok(()));
        assert!(is_closed(mesh) && volume(mesh) > 0.03);
        let count = mesh.triangle_count() as u32;
        assert!(count >= 200 && (triangles == 0 || count.abs_diff(triangles) < triangles / 100));
        assert!(bounds.min.y.abs() < 1e-6 && (bounds.max.y - 1.8).abs() < 0.02);
        let walking = |time| model.bounds_of(&model.pose(Some((0, time)))).unwrap().size();
        assert!(walking(0.0).abs_diff_eq(walking(model.animations[0].duration()), 1e-6));
        assert!(walking(0.25).z > 2.5 * bounds.size().z);
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(64))]

    #[test]
    fn a_plane_faces_up_and_has_its_area(cells in 0..20u32) {
        let mesh = shapes::plane(Vec2::new(2.0, 3.0), cells);
        let area: Vec3 = triangles(&mesh).map(|[a, b, c]| (b - a).cross(c - a) / 2.0).sum();
        prop_assert!(area.abs_diff_eq(Vec3::Y * 6.0, 1e-3));
        prop_assert_eq!(mesh.triangle_count() as u32, 2 * cells.max(1).pow(2));
    }

    #[test]
    fn a_knot_is_closed_and_faces_outwards(segments in 20..200u32, sides in 0..20u32) {
        let mesh = shapes::torus_knot(segments, sides);
        prop_assert_eq!(mesh.triangle_count() as u32, 2 * segments * sides.max(3));
        prop_assert!(is_closed(&mesh));
        prop_assert!(volume(&mesh) > 0.1);
        prop_assert!(mesh.positions.iter().all(|point| point.length() < 1.0));
    }
}

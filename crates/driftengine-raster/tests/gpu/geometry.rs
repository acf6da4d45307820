//! The twin against what geometry says.

use std::f32::consts::TAU;

use driftengine_cull::View;
use driftengine_depth::{Camera, Projection};
use driftengine_model::shapes;
use driftengine_raster::{Visibility, Writes, vertex::screen_vertex};
use glam::{DMat3, DVec2, DVec3, Quat, UVec2, Vec2, Vec3, uvec2};
use proptest::{
    array::{uniform2, uniform3},
    prelude::*,
};

use crate::cases::{on_screen, pixel_view};

const SIZE: UVec2 = uvec2(67, 45);
const NEAR: f64 = 0.25;
const FAR: f64 = 6.0;

/// From the origin, down -Z.
fn view(projection: Projection) -> View {
    View::new(&Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, projection), SIZE, 0.0).unwrap()
}

fn draw(
    view: &View,
    writes: Writes,
    front: f32,
    triangles: impl Iterator<Item = [Vec3; 3]>,
) -> Visibility {
    let mut visibility = Visibility::new(view, writes);
    for corners in triangles {
        visibility.draw_triangle(corners.map(|corner| screen_vertex(view, corner)), front, 1);
    }
    visibility
}

/// How far along the view axis a right-angled lens sees the triangle at `pixel`, if it does.
fn cast(corners: [Vec3; 3], pixel: DVec2) -> Option<f64> {
    let across = (2.0 * pixel + 1.0 - SIZE.as_dvec2()) / f64::from(SIZE.y);
    let [a, b, c] = corners.map(Vec3::as_dvec3);
    let weights = DMat3::from_cols(a, b, c).inverse() * DVec3::new(across.x, -across.y, -1.0);
    let distance = 1.0 / weights.element_sum();
    (weights.min_element() >= 0.0 && (NEAR..FAR).contains(&distance)).then_some(distance)
}

fn point(reach: f32) -> impl Strategy<Value = Vec3> {
    uniform3(-reach..reach).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(512))]

    #[test]
    fn a_fan_covers_each_pixel_once(
        hub in uniform2(0..45u8),
        radii in prop::collection::vec(7.0..18f32, 8..40),
    ) {
        // Whole coordinates put many pixel centres on edges, and the longest spokes do not snap.
        let hub = Vec2::from(hub.map(f32::from));
        let rim = |spoke: usize| {
            let spoke = spoke % radii.len();
            let direction = (Vec2::from_angle(TAU * spoke as f32 / radii.len() as f32) * 16.0).round();
            on_screen(hub + direction * (radii[spoke] - 4.0).exp2().round(), 0.5)
        };
        let fan = (0..radii.len()).map(|spoke| [on_screen(hub, 0.5), rim(spoke), rim(spoke + 1)]);
        let counts = draw(&pixel_view(SIZE), Writes::Counts, 1.0, fan);
        prop_assert_eq!(counts.pixels.iter().filter(|pixel| pixel.id != 1).count(), 0);
    }

    #[test]
    fn a_closed_mesh_covers_each_pixel_once_from_inside(
        subdivisions in 0..4u32,
        eye in point(0.4),
        turn in point(3.0),
        stretch in uniform3(0.3..3f32),
        fov_y in 0.05..2.8,
    ) {
        let sphere = shapes::sphere(subdivisions);
        let place = |at: u32| {
            Quat::from_scaled_axis(turn) * ((sphere.positions[at as usize] - eye) * Vec3::from(stretch))
        };
        let triangles = || sphere.indices.as_chunks().0.iter().map(|corners| corners.map(place));
        let view = view(Projection::perspective(fov_y, 1e-3));
        // Its back faces wind clockwise.
        for (front, count) in [(1.0, 1), (0.0, 1), (-1.0, 0)] {
            let counts = draw(&view, Writes::Counts, front, triangles());
            prop_assert_eq!(counts.pixels.iter().filter(|pixel| pixel.id != count).count(), 0);
        }
    }

    #[test]
    fn coverage_and_depth_are_those_of_a_ray_cast(
        center in point(1.5),
        offsets in uniform3(point(1.0)),
        scale in -3.0..8f32,
    ) {
        let corners = offsets.map(|offset| center - Vec3::Z * 2.0 + offset * scale.exp2());
        let lens = Projection::Perspective { fov_y: 90_f64.to_radians(), near: NEAR, far: FAR };
        let drawn = draw(&view(lens), Writes::Ids, 0.0, [corners].into_iter());
        for (index, pixel) in (0..).zip(drawn.pixels) {
            // Snapping moves a vertex by far less than this.
            let around = [(1.0, 1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, -1.0)].map(|offset| {
                cast(corners, uvec2(index % SIZE.x, index / SIZE.x).as_dvec2() + DVec2::from(offset) / 64.0)
            });
            let hits: Vec<f64> = around.into_iter().flatten().collect();
            if hits.len() == around.len() {
                let distance = lens.distance(pixel.depth.into());
                let between = hits.iter().any(|&hit| hit <= distance * 1.0001)
                    && hits.iter().any(|&hit| hit >= distance * 0.9999);
                prop_assert!(pixel.id == 1 && between, "{distance} is not among {hits:?}");
            } else if hits.is_empty() {
                prop_assert_eq!(pixel.id, 0);
            }
        }
    }
}

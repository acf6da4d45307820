use driftengine_model::{LightKind, Mesh, shapes};
use glam::{DVec3, Vec2, Vec3, dvec3};

use crate::stage::{Drawn, KINDS, Stage};

const SCALES: [f64; 3] = [0.001, 1.0, 1000.0];
const EYE: DVec3 = dvec3(2.0, 1.5, 3.0);

/// Calls `check` with each kind of light at each scale, from each elevation in degrees.
fn each_light(meshes: &[(&Mesh, DVec3)], elevations: &[f64], check: impl Fn(&Drawn) -> Vec<f32>) {
    let mut failures = Vec::new();
    for scale in SCALES {
        let stage = Stage::new(meshes, EYE, scale);
        for (kind, degrees) in
            KINDS.into_iter().flat_map(|k| elevations.iter().map(move |e| (k, e)))
        {
            let ((up, out), (x, z)) = (degrees.to_radians().sin_cos(), degrees.sin_cos());
            let errors = check(&stage.draw(kind, dvec3(x * out, up, z * out) * 6.0));
            assert!(errors.len() > 100, "{kind:?} at {degrees}° has {} points", errors.len());
            let wrong = || errors.iter().filter(|error| !(0.0..0.01).contains(&error.abs()));
            if let Some(worst) = wrong().copied().max_by(f32::total_cmp) {
                let (name, count) = (name(kind), wrong().count());
                failures
                    .push(format!("{name} at {degrees}°, x{scale}: {count} points, by {worst}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

fn name(kind: LightKind) -> &'static str {
    match kind {
        LightKind::Directional => "sun",
        LightKind::Point => "point",
        LightKind::Spot { .. } => "spot",
    }
}

fn floor_points(reach: f64) -> impl Iterator<Item = DVec3> + Clone {
    let mut random = fastrand::Rng::with_seed(1);
    (0..4000).map(move |_| dvec3(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 2.0 * reach)
}

#[test]
fn a_lit_plane_has_no_acne() {
    for (side, cells) in [(20.0, 1), (400.0, 1), (20.0, 30)] {
        let floor = shapes::plane(Vec2::splat(side), cells);
        each_light(&[(&floor, DVec3::ZERO)], &[90.0, 50.0, 20.0, 7.0, 3.0, 1.0], |drawn| {
            let points = floor_points(3.0).chain(floor_points(f64::from(side) / 2.0));
            let mapped = points.filter(|&point| drawn.texel(point).is_some());
            mapped.map(|point| 1.0 - drawn.lit(point, DVec3::Y)).collect()
        });
    }
}

#[test]
fn a_lit_sphere_has_no_acne() {
    let floor = shapes::plane(Vec2::splat(20.0), 1);
    for ball in [2, 4].map(shapes::sphere) {
        each_light(
            &[(&ball, DVec3::ZERO), (&floor, DVec3::Y * -2.0)],
            &[90.0, 40.0, 5.0],
            |drawn| {
                let points = ball.indices.as_chunks::<3>().0.iter().flat_map(|corners| {
                    let [a, b, c] =
                        corners.map(|corner| ball.positions[corner as usize].as_dvec3());
                    [a, b, c, (a + b + c) / 3.0]
                        .map(|point| (point, (b - a).cross(c - a).normalize()))
                });
                // The ball is convex, so a ray from any face that is turned to the light is clear.
                let facing =
                    points.filter(|&(point, normal)| normal.dot(drawn.to_light(point)) > 0.0);
                facing.map(|(point, normal)| 1.0 - drawn.lit(point, normal)).collect()
            },
        );
    }
}

/// Whether a ray hits the box of side 2 that stands at the origin, grown by `margin`.
fn hits_box(from: DVec3, direction: DVec3, margin: DVec3) -> bool {
    let corners = [dvec3(-1.0, -9.0, -1.0) - margin, dvec3(1.0, 2.0, 1.0) + margin];
    let [a, b] = corners.map(|corner| (corner - from) / direction);
    a.min(b).max_element().max(0.0) < a.max(b).min_element()
}

#[test]
fn a_box_shades_what_a_ray_cast_says_right_up_to_its_foot() {
    let (floor, cube) = (shapes::plane(Vec2::splat(12.0), 1), shapes::cuboid(Vec3::splat(2.0)));
    each_light(&[(&floor, DVec3::ZERO), (&cube, DVec3::Y)], &[60.0, 35.0, 10.0], |drawn| {
        let foot = floor_points(1.0).map(|point| point / point.abs().max_element() * 1.001);
        let around = floor_points(3.0).filter(|point| point.abs().max_element() > 1.0);
        let error = |point: DVec3| {
            // The filter reaches under three texels, from a point lifted by up to three and a half.
            let margin = dvec3(3.0, 6.5, 3.0) * drawn.texel(point)?;
            let [deep, near] =
                [-margin, margin].map(|by| hits_box(point, drawn.to_light(point), by));
            (deep == near).then(|| (drawn.lit(point, DVec3::Y) - f32::from(!deep)).abs())
        };
        assert!(foot.clone().filter_map(error).count() > 100, "too little of the foot is tested");
        foot.chain(around).filter_map(error).collect()
    });
}

#[test]
fn a_wall_with_no_thickness_is_dark_three_texels_from_its_foot() {
    let floor = shapes::plane(Vec2::splat(12.0), 1);
    let mut wall = shapes::plane(Vec2::new(8.0, 2.0), 1);
    wall.positions.iter_mut().for_each(|at| *at = Vec3::new(at.x, at.z, 0.0));
    each_light(
        &[(&floor, DVec3::ZERO), (&wall, DVec3::Y)],
        &[50.0, 35.0, 19.0, 10.0, 3.0],
        |drawn| {
            let behind = DVec3::NEG_Z * drawn.to_light(DVec3::ZERO).z.signum();
            let foot = floor_points(1.0).map(|point| point.with_z(0.0));
            let points = foot.filter_map(|point| Some(point + behind * 3.0 * drawn.texel(point)?));
            points.map(|point| drawn.lit(point, DVec3::Y)).collect()
        },
    );
}

#[test]
fn a_slab_far_above_the_view_casts_its_shadow() {
    let (floor, slab) = (shapes::plane(Vec2::splat(12.0), 1), shapes::plane(Vec2::splat(2.0), 1));
    for scale in SCALES {
        let stage = Stage::new(&[(&floor, DVec3::ZERO), (&slab, DVec3::Y * 200.0)], EYE, scale);
        let drawn = stage.draw(LightKind::Directional, DVec3::Y);
        let lit = [0.0, -3.0].map(|x| drawn.lit(DVec3::X * x, DVec3::Y));
        assert!(lit[0] < 0.01 && lit[1] > 0.99, "{lit:?} at a scale of {scale}");
    }
}

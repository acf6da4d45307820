//! From inside a closed mesh, no background is ever seen.

use driftengine_gpu::{
    Camera, LargeTriangles, Projection, Settings, Show, Tier, Viewport,
    model::{Mesh, shapes},
};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3, uvec2};

use crate::stage::{Stage, placed, showing};

const POSES: u32 = 500;
const CAMERAS: u32 = 20;

/// A unit sphere that faces inwards. Its triangles shrink 250-fold towards +Z, and some of every
/// size are split into a speck and slivers, so that tiny and huge ones share edges.
fn shell() -> Mesh {
    let Mesh { mut positions, indices, .. } = shapes::sphere(4);
    for point in &mut positions {
        let from_pole = point.angle_between(Vec3::Z);
        let (sin, cos) = (2.0 * ((from_pole / 2.0).tan().abs() / 16.0).atan()).sin_cos();
        *point = (point.truncate().normalize_or_zero() * sin).extend(cos);
    }
    let mut triangles = Vec::new();
    for (number, &[a, c, b]) in indices.as_chunks().0.iter().enumerate() {
        if number % 5 == 0 {
            let [corner, left, right] = [a, b, c].map(|at| positions[at as usize]);
            let [d, e] = [0, 1].map(|next| positions.len() as u32 + next);
            positions.push(corner * 0.97 + left * 0.02 + right * 0.01);
            positions.push(corner * 0.97 + left * 0.01 + right * 0.02);
            triangles.extend([[a, d, e], [a, b, d], [b, c, d], [d, c, e], [a, e, c]]);
        } else {
            triangles.push([a, b, c]);
        }
    }
    Mesh::new(positions, triangles.into_flattened())
}

fn direction(random: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.f64() - 0.5)).normalize()
}

fn rotation(random: &mut Rng) -> DQuat {
    DQuat::from_axis_angle(direction(random), random.f64() * std::f64::consts::TAU)
}

/// Puts the shell around the origin, which half the time is close to its wall of tiny triangles.
fn pose(random: &mut Rng) -> DAffine3 {
    let away = direction(random);
    let eye =
        if random.bool() { away * 0.6 * random.f64() } else { DVec3::Z * 0.99 + away * 0.008 };
    DAffine3::from_rotation_translation(rotation(random), eye).inverse()
}

fn no_background_is_seen(tier: Tier, large_triangles: LargeTriangles) {
    let mut stage = Stage::new(tier);
    let shell = stage.add(&placed(shell(), [DAffine3::IDENTITY])).instances[0];
    // Queues that grow from nothing spare a software driver most of its idle workgroups.
    let queue_length = Some(1);
    let mut viewport =
        Viewport::new(Settings { large_triangles, queue_length, ..showing(Show::Depth, 0.0) });
    let random = &mut Rng::with_seed(1);
    // Mostly it is the shell that moves: Mesa compiles the hardware draw again for each new camera.
    for _ in 0..CAMERAS {
        let projection = Projection::perspective(0.2 + random.f64() * 2.5, 1e-5);
        let camera = Camera { position: DVec3::ZERO, rotation: rotation(random), projection };
        for number in 0..POSES / CAMERAS {
            let pose = pose(random);
            stage.renderer.scene_mut().set_transform(shell, pose).unwrap();
            viewport.settings.lod_error = (number % 2) as f32;
            let frame = stage.whole_frame(&mut viewport, &camera, uvec2(97, 65));
            assert_eq!(
                frame.covered(),
                frame.pixels.len(),
                "{camera:?}, {pose}, {:?}",
                frame.stats
            );
        }
    }
}

#[test]
fn tiles_on_the_native_tier() {
    no_background_is_seen(Tier::Native, LargeTriangles::Tiles);
}

#[test]
fn tiles_on_the_portable_tier() {
    no_background_is_seen(Tier::Portable, LargeTriangles::Tiles);
}

#[test]
fn hardware_on_the_native_tier() {
    no_background_is_seen(Tier::Native, LargeTriangles::Hardware);
}

#[test]
fn hardware_on_the_portable_tier() {
    no_background_is_seen(Tier::Portable, LargeTriangles::Hardware);
}

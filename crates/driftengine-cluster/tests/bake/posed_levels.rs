//! Levels of detail stay closed, and within their error, while a mesh moves.

use driftengine_cluster::ClusterMesh;
use driftengine_model::{Mesh, shapes};
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::rig::{self, Pose, Rig};
use crate::{cut, distance, meshes};

/// Errors are measured at samples, so isolated spots lie farther out.
const BETWEEN_SAMPLES: f32 = 1.6;

/// The most that a uniform cut strays from full detail, over its error at rest.
fn worst_stray(rig: &Rig, wind: Vec3) -> f32 {
    let full = rig.cut(wind, |_| true);
    let errors = rig.baked.groups().iter().map(|group| group.error).filter(|&at| at < f32::MAX);
    let stray = |error: f32| {
        let coarse = rig.cut(wind, |group| group.error > error);
        assert!(cut::is_closed(&coarse));
        distance::between(&coarse, &full, 0.05) / error
    };
    errors.step_by(2).map(stray).fold(0.0, f32::max)
}

#[test]
fn a_posed_cut_is_closed_and_within_its_scaled_error() {
    let mut rig = Rig::new(&rig::character(6000));
    for (index, pose) in rig::poses().iter().enumerate() {
        let scale = rig.set_pose(pose).error_scale;
        let stray = worst_stray(&rig, Vec3::ZERO);
        assert!(stray <= BETWEEN_SAMPLES * scale, "pose {index}: {stray} against {scale}");
    }
}

#[test]
fn mixed_levels_meet_across_seams_in_every_pose() {
    let smooth = rig::character(12_000);
    let corners = || smooth.indices.iter().map(|&vertex| vertex as usize);
    let (joints, weights) = (smooth.joints.as_ref().unwrap(), smooth.weights.as_ref().unwrap());
    let mut mesh = Mesh {
        joints: Some(corners().map(|vertex| joints[vertex]).collect()),
        weights: Some(corners().map(|vertex| weights[vertex]).collect()),
        ..Mesh::new(
            corners().map(|at| smooth.positions[at]).collect(),
            (0..).take(corners().len()).collect(),
        )
    };
    // The sway is continuous, and the channel beside it has a seam at every few triangles.
    let channels =
        |(corner, at): (usize, &Vec3)| Vec3::new(at.y * at.y, (corner / 900 % 2) as f32, 1.0);
    mesh.channels = Some(mesh.positions.iter().enumerate().map(channels).collect());
    let mut rig = Rig::new(&mesh);
    for seed in 0..3 {
        rig.set_pose(&Pose { weights: Vec::new(), ..rig::wild(seed) });
        for angle in [0.003, 0.03, 0.3] {
            let eye = Vec3::Y * seed as f32;
            let cut =
                rig.cut(Vec3::X, |at| at.error > angle * (at.center.distance(eye) - at.radius));
            assert!(!cut.is_empty() && cut::is_closed(&cut));
        }
    }
}

/// A straight box 4 tall, which at rest needs only its corners.
fn beam() -> Mesh {
    let mesh = shapes::sphere(4);
    let onto_box = |at: &Vec3| *at / at.abs().max_element() * Vec3::new(0.3, 2.0, 0.3);
    Mesh::new(mesh.positions.iter().map(onto_box).collect(), mesh.indices)
}

#[test]
fn a_straight_limb_keeps_the_loops_of_its_knee() {
    let mut mesh = beam();
    let upper = mesh.positions.iter().map(|at| (0.5 + at.y).clamp(0.0, 1.0));
    mesh.weights = Some(upper.map(|upper| Vec4::new(1.0 - upper, upper, 0.0, 0.0)).collect());
    mesh.joints = Some(vec![[0, 1, 0, 0]; mesh.positions.len()]);
    let mut rig = Rig::new(&mesh);
    let joints = vec![Affine3A::IDENTITY, Affine3A::from_quat(Quat::from_rotation_x(1.5))];
    let scale = rig.set_pose(&Pose { joints, weights: Vec::new() }).error_scale;
    assert!(scale < 2.0 && worst_stray(&rig, Vec3::ZERO) <= BETWEEN_SAMPLES * scale);
}

#[test]
fn a_straight_trunk_keeps_the_curve_of_its_sway() {
    let mut mesh = beam();
    let channels = |at: &Vec3| Vec3::new(0.01 * at.y * at.y, 1.0, 1.0);
    mesh.channels = Some(mesh.positions.iter().map(channels).collect());
    let rig = Rig::new(&mesh);
    for wind in [5.0, 25.0] {
        let scale = rig.deformation().wind_error_scale(wind);
        assert!(worst_stray(&rig, Vec3::X * wind) <= BETWEEN_SAMPLES * scale);
    }
}

#[test]
fn pieces_on_different_joints_never_fuse() {
    let mut mesh = meshes::faceted(&shapes::sphere(4));
    for corners in mesh.positions.as_chunks_mut::<3>().0 {
        let center = corners.iter().sum::<Vec3>() / 3.0;
        *corners = corners.map(|corner| corner.lerp(center, 0.3));
    }
    let count = mesh.positions.len();
    mesh.joints = Some((0..count).map(|vertex| [(vertex / 3 % 7 / 6) as u16; 4]).collect());
    mesh.weights = Some(vec![Vec4::X; count]);
    let mut rig = Rig::new(&mesh);
    let joints = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::X * 50.0)];
    let scale = rig.set_pose(&Pose { joints, weights: Vec::new() }).error_scale;
    let full = rig.cut(Vec3::ZERO, |_| true);
    for error in [0.1, 0.3] {
        let coarse = rig.cut(Vec3::ZERO, |group| group.error > error);
        assert!(distance::between(&coarse, &full, 0.05) <= BETWEEN_SAMPLES * error * scale);
    }
    assert!(rig.cut(Vec3::ZERO, |group| group.error > 0.3).len() < full.len() / 2);
}

#[test]
fn a_distant_walker_draws_few_triangles() {
    let mesh = rig::character(50_000);
    let mut rig = Rig::new(&mesh);
    let scales = (0..8).map(|eighth| rig.set_pose(&rig::walk(f64::from(eighth) / 8.0)).error_scale);
    let scale = scales.fold(0.0, f32::max);
    let still = ClusterMesh::bake(&mesh.posed(&[], &[])).unwrap();
    for (pixels, most) in [(30.0, 1500), (100.0, 5000), (300.0, 16_000)] {
        let pixel = 1.8 / pixels;
        let [walking, standing] =
            [cut::within(&rig.baked, pixel / scale).len(), cut::within(&still, pixel).len()];
        println!("{pixels} pixels: {walking} triangles at scale {scale}, and {standing} if static");
        assert!(walking < most);
    }
}

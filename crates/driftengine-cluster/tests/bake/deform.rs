//! Poses and dynamic vertices, against `Mesh::posed`.

use driftengine_cluster::layout::NO_GROUP;
use driftengine_cluster::{ClusterMesh, PoseError};
use driftengine_model::{Mesh, MorphTarget, shapes};
use glam::{Affine3A, Vec3, Vec4};

use crate::rig::{self, Pose, Rig};
use crate::{bake, cut};

#[test]
fn full_detail_is_the_posed_mesh_and_every_level_is_within_bounds() {
    let mesh = rig::dressed_character();
    let mut rig = Rig::new(&mesh);
    for (index, pose) in rig::poses().iter().enumerate() {
        let bounds = rig.set_pose(pose);
        rig.assert_within(bounds);
        let posed = mesh.posed(&pose.joints, &pose.weights);
        // Rounding a weight moves a vertex by that share of the distance between its joints.
        let rounding = 6e-5 * (bounds.max - bounds.min).length();
        let mut turns = Vec::new();
        for (cluster, at) in rig.vertices().filter(|one| one.0.header.finer_group == NO_GROUP) {
            let (row, vertex) = (cluster.row(at).unwrap(), cluster.posed_vertex(at, rig.pose));
            assert_eq!(vertex.position, cluster.posed_position(at, rig.pose));
            assert!(vertex.position.distance(posed.positions[row as usize]) < rounding, "{index}");
            let normal = posed.normals.as_ref().unwrap()[row as usize];
            let tangent = posed.tangents.as_ref().unwrap()[row as usize];
            turns.push(vertex.normal.distance(normal).max(vertex.tangent.distance(tangent)));
        }
        // A nearly singular blend magnifies the rounding of a direction without limit.
        turns.sort_by(f32::total_cmp);
        let share = if index < 6 { 1.0 } else { 0.9 };
        assert!(turns[((turns.len() - 1) as f32 * share) as usize] < 0.03, "{index}");
    }
}

#[test]
fn a_walk_has_modest_bounds() {
    let mesh = rig::character(3000);
    let mut rig = Rig::new(&mesh);
    let rest = rig.set_pose(&Pose::default());
    assert!(rest.reach < 1e-4 && rest.error_scale == 1.0);
    for pose in (0..10).map(|tenth| rig::walk(f64::from(tenth) / 10.0)) {
        let bounds = rig.set_pose(&pose);
        let posed = rig.vertices().map(|(cluster, at)| cluster.posed_position(at, rig.pose));
        let (min, max) =
            posed.fold((Vec3::MAX, Vec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
        assert!(bounds.max.distance(bounds.min) < 1.5 * max.distance(min), "{bounds:?}");
        assert!((1.0..2.0).contains(&bounds.error_scale), "{bounds:?}");
    }
}

#[test]
fn vertices_that_meet_only_at_rest_stay_apart() {
    // Two triangles in one place, and a third that is a point until it is morphed.
    let corners = [Vec3::ZERO, Vec3::X, Vec3::Y];
    let positions = [corners, corners, [Vec3::ZERO; 3]].concat();
    let opening = [[Vec3::ZERO; 3], [Vec3::ZERO; 3], corners.map(|at| at - Vec3::Z)].concat();
    let mesh = Mesh {
        joints: Some([[[0; 4]; 3], [[1; 4]; 3], [[0; 4]; 3]].concat()),
        weights: Some(vec![Vec4::ONE; 9]),
        morph_targets: vec![MorphTarget { positions: opening, normals: None }],
        ..Mesh::new(positions, (0..9).collect())
    };
    let mut rig = Rig::new(&mesh);
    let joints = vec![Affine3A::IDENTITY, Affine3A::from_translation(Vec3::Z)];
    rig.set_pose(&Pose { joints, weights: vec![1.0] });
    let mut drawn: Vec<_> = rig.cut(Vec3::ZERO, |_| true).iter().map(|one| one.positions).collect();
    drawn.sort_by(|a, b| a[0].z.total_cmp(&b[0].z));
    assert_eq!(drawn, [-1.0, 0.0, 1.0].map(|z| corners.map(|at| at + Vec3::Z * z)));
}

#[test]
fn deltas_that_dwarf_the_mesh_still_bake() {
    let mut mesh = shapes::sphere(2);
    let positions = mesh.positions.iter().map(|at| (*at * 50.0).map(f32::sin) * 1e17).collect();
    mesh.morph_targets = vec![MorphTarget { positions, normals: None }];
    let mut rig = Rig::new(&mesh);
    let bounds = rig.set_pose(&Pose { joints: Vec::new(), weights: vec![1.0] });
    rig.assert_within(bounds);
}

#[test]
fn only_a_mesh_that_can_move_has_a_deformation() {
    let mut mesh = shapes::sphere(2);
    mesh.channels = Some(vec![Vec3::new(0.0, 0.5, 1.0); mesh.positions.len()]);
    assert!(bake(&mesh).deformation().is_none());
    mesh.channels.as_mut().unwrap()[5].x = 2.0;
    let rig = Rig::new(&mesh);
    assert!(rig.deformation().tables().is_empty() && rig.deformation().max_sway() == 2.0);
    let rests = |(cluster, at): (driftengine_cluster::ClusterRef<'_>, u32)| {
        cluster.posed_position(at, u32::MAX) == cluster.position(at)
    };
    assert!(rig.vertices().all(rests));
    assert_eq!(Rig::new(&Mesh { dynamic: true, ..Mesh::default() }).vertices().count(), 0);
}

#[test]
fn a_dynamic_mesh_keeps_every_vertex_and_triangle() {
    let shape = shapes::sphere(3);
    let count = shape.positions.len();
    let mesh = Mesh { dynamic: true, ..Mesh::new(vec![Vec3::ONE; count], shape.indices.clone()) };
    let mut rig = Rig::new(&mesh);
    assert_eq!(rig.baked.triangles(), mesh.triangle_count() as u64);
    assert!(rig.baked.groups().iter().all(|group| group.error == f32::MAX));
    assert_eq!(rig.deformation().dynamic_vertices(), Some(count));

    let mut normals = shape.positions.clone();
    normals[3] = Vec3::NAN;
    rig.set_vertices(&shape.positions, Some(&normals));
    let moved: Vec<Vec3> = shape.positions.iter().map(|&at| at * 9.0 + 100.0).collect();
    let bounds = rig.set_vertices(&moved, None);
    rig.assert_within(bounds);
    assert!(cut::is_closed(&rig.cut(Vec3::ZERO, |_| true)));
    for (cluster, at) in rig.vertices() {
        let (row, vertex) = (cluster.row(at).unwrap() as usize, cluster.posed_vertex(at, rig.pose));
        let normal = normals[row].normalize_or(cluster.normal(at));
        assert!(vertex.position == moved[row] && vertex.normal.distance(normal) < 0.005);
    }
}

#[test]
fn bad_poses_say_what_is_wrong_and_write_nothing() {
    let baked = bake(&rig::character(250));
    let deformation = baked.deformation().unwrap();
    let mut out = vec![[9; 4]; deformation.pose_blocks()];
    let mut error = |joints: &[Affine3A], weights: &[f32], skipped: usize| {
        deformation.write_pose(0, joints, weights, &mut out[skipped..]).unwrap_err().to_string()
    };
    let mut joints = [Affine3A::IDENTITY; 17];
    assert_eq!(error(&joints[1..], &[], 0), "the mesh needs 17 joints, but was given 16");
    assert_eq!(error(&[], &[0.0], 0), "the mesh needs 2 morph weights, but was given 1");
    assert_eq!(error(&[], &[], 1), "the mesh needs 54 blocks for a pose, but was given 53");
    assert!(error(&[], &[0.0, f32::NAN], 0).starts_with("morph weight 1 is not finite"));
    assert_eq!(error(&[], &[f32::MAX; 2], 0), PoseError::TooFar.to_string());
    joints[4] = Affine3A::from_scale(Vec3::MAX);
    assert_eq!(error(&joints, &[], 0), PoseError::TooFar.to_string());
    joints[4].translation.x = f32::INFINITY;
    assert!(error(&joints, &[], 0).starts_with("joint 4 is not finite"));
    assert!(out.iter().all(|&block| block == [9; 4]));
    assert_eq!(deformation.write_vertices(&[], None, &mut []), Err(PoseError::NotDynamic));
}

#[test]
fn bad_vertices_say_what_is_wrong_and_write_nothing() {
    let mut mesh = Mesh { dynamic: true, ..Mesh::new(Vec3::AXES.into(), vec![0, 1, 2]) };
    mesh.positions.push(Vec3::NAN);
    let baked = ClusterMesh::bake(&mesh).unwrap();
    let deformation = baked.deformation().unwrap();
    let mut tables = deformation.tables().to_vec();
    assert!(tables.as_flattened().iter().all(|&bits| f32::from_bits(bits).is_finite()));
    let mut error = |positions: &[Vec3], normals| {
        deformation.write_vertices(positions, normals, &mut tables).unwrap_err().to_string()
    };
    assert_eq!(error(&[Vec3::X; 5], None), "the mesh needs 4 positions, but was given 5");
    assert_eq!(error(&[Vec3::X; 4], Some(&[])), "the mesh needs 4 normals, but was given 0");
    mesh.positions[0] = Vec3::ONE;
    assert!(error(&mesh.positions, None).starts_with("position 3 is not finite"));
    assert_eq!(tables, deformation.tables());
}

use std::f64::consts::{FRAC_PI_2, PI};

use driftengine_model::Interpolation::{self, CubicSpline, Linear, Step};
use driftengine_model::{
    Animation, Channel, Keyframes, Material, Mesh, Model, MorphTarget, Trs, shapes,
};
use glam::{Affine3A, DAffine3, DQuat, DVec3, Vec3, Vec4};
use proptest::prelude::*;

/// A cube with one channel, whose keys are at 1 s and 3 s.
fn animated(interpolation: Interpolation, values: Keyframes) -> Model {
    let channels = vec![Channel { node: 0, interpolation, times: vec![1.0, 3.0], values }];
    let cube = Model::from_mesh("cube", shapes::cuboid(Vec3::ONE), Material::default());
    Model { animations: vec![Animation { channels, ..Animation::default() }], ..cube }
}

fn transform(model: &Model, time: f64) -> DAffine3 {
    model.pose(Some((0, time))).instances[0].transform
}

fn world_points(model: &Model, time: f64) -> Vec<DVec3> {
    let copy = model.pose(Some((0, time))).instances.remove(0);
    let mesh = model.meshes[0].mesh.posed(&copy.joints, &copy.morph_weights);
    mesh.positions.iter().map(|point| copy.transform.transform_point3(point.as_dvec3())).collect()
}

#[test]
fn interpolations_match_closed_forms_and_clamp() {
    let along = |xs: &[f64]| Keyframes::Translation(xs.iter().map(|&x| DVec3::X * x).collect());
    // The spline has the values and slopes of t³, so it is that curve.
    for (model, between) in [
        (animated(Step, along(&[1.0, 27.0])), 1.0),
        (animated(Linear, along(&[1.0, 27.0])), 7.5),
        (animated(CubicSpline, along(&[99.0, 1.0, 3.0, 27.0, 27.0, 99.0])), 3.375),
    ] {
        let xs = [f64::NAN, 0.0, 1.5, 3.0, 9.0].map(|time| transform(&model, time).translation.x);
        assert_eq!(xs, [1.0, 1.0, between, 27.0, 27.0]);
        assert_eq!(model.animations[0].duration(), 3.0);
        assert_eq!(model.pose(Some((1, 2.0))), model.pose(None));
    }
}

#[test]
fn rotation_is_steady_along_the_shorter_arc() {
    let keys = vec![DQuat::IDENTITY, DQuat::from_rotation_z(FRAC_PI_2) * -3.0];
    let turned = transform(&animated(Linear, Keyframes::Rotation(keys)), 1.5);
    assert!(turned.abs_diff_eq(DAffine3::from_rotation_z(PI / 8.0), 1e-12));
}

#[test]
fn parts_without_a_channel_stay_as_authored() {
    let mut model = animated(Step, Keyframes::Scale(vec![DVec3::ONE; 2]));
    let (rotation, translation) = (DQuat::from_rotation_x(1.0), DVec3::Y);
    for scale in [DVec3::ZERO, DVec3::new(1.0, -2.0, -3.0)] {
        let trs = Trs { translation, rotation, scale };
        (model.nodes[0].trs, model.nodes[0].transform) = (Some(trs), trs.into());
        let expected = DAffine3::from_rotation_translation(rotation, translation);
        assert!(transform(&model, 2.0).abs_diff_eq(expected, 1e-12));
    }
    model.nodes[0].transform = DAffine3::from_translation(DVec3::Z);
    assert_eq!(transform(&model, 2.0), model.nodes[0].transform, "stale parts are not used");
}

#[test]
fn a_mesh_is_morphed_and_then_skinned() {
    let mesh = Mesh {
        normals: Some(vec![Vec3::X * 5.0, Vec3::ZERO, Vec3::X]),
        tangents: Some(vec![Vec4::new(1.0, -1.0, 0.0, 1.0); 3]),
        joints: Some(vec![[0, 1, 0, 0]; 3]),
        weights: Some(vec![Vec4::new(1.0, 3.0, 0.0, 0.0), Vec4::X, Vec4::ZERO]),
        morph_targets: vec![MorphTarget {
            positions: vec![Vec3::X * 2.0; 3],
            normals: Some(vec![Vec3::Y * 2.0; 3]),
        }],
        ..Mesh::new(vec![Vec3::X; 3], vec![0, 1, 2])
    };
    let stretch = |x| Affine3A::from_scale(Vec3::new(x, 1.0, 1.0));
    let posed = mesh.posed(&[stretch(-1.0), stretch(3.0)], &[0.5]);
    assert_eq!(posed.positions, [4.0, -2.0, 2.0].map(|x| Vec3::X * x));
    assert_eq!((posed.validate(), posed.joint_count(), posed.morph_targets.len()), (Ok(()), 0, 0));
    let (normals, tangents) = (posed.normals.unwrap(), posed.tangents.unwrap());
    assert!(normals[0].abs_diff_eq(Vec3::new(0.5, 1.0, 0.0).normalize(), 1e-6));
    assert!(tangents[0].abs_diff_eq(Vec3::new(2.0, -1.0, 0.0).normalize().extend(1.0), 1e-6));
    assert_eq!((normals[1], tangents[1].w), (Vec3::ZERO, -1.0));
}

#[test]
fn faults_are_named_and_never_panic() {
    type Damage = fn(&mut Model);
    let cases: [(Damage, &str); 10] = [
        (|m| m.meshes[0].mesh.weights = None, "both `joints` and `weights`"),
        (|m| m.meshes[0].mesh.joints = Some(vec![]), "`joints` has length 0"),
        (|m| m.meshes[0].mesh.weights.as_mut().unwrap()[2].y = f32::NAN, "of vertex 2"),
        (|m| m.meshes[0].mesh.dynamic = true, "a dynamic mesh cannot"),
        (|m| m.meshes[0].mesh.morph_targets[1].positions.clear(), "`morph_targets[1].positions`"),
        (|m| m.meshes[0].mesh.joints.as_mut().unwrap()[0][0] = 17, "uses joint 17, but"),
        (|m| m.skins[0].inverse_binds.clear(), "`inverse_binds` has length 0"),
        (|m| m.skins[0].joints[3] = 99, "skin 0 refers to node 99"),
        (|m| m.animations[0].channels[1].times[2] = 0.0, "channel 1: key 2 is at 0 s"),
        (|m| m.animations[0].channels[0].times.push(2.0), "length 25, but should have length 26"),
    ];
    for (damage, cause) in cases {
        let mut model = shapes::character(0);
        damage(&mut model);
        let message = model.validate().unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
        assert!(model.bounds_of(&model.pose(Some((0, 0.3)))).is_none_or(|b| b.size().is_finite()));
    }
}

#[test]
fn the_boxes_of_a_crowd_hold_every_vertex() {
    let mut model = shapes::character(20_000);
    let pose = Some((0, 0.25));
    let tight = model.bounds_of(&model.pose(pose)).unwrap();
    model.nodes[0].instances = Some(vec![DAffine3::IDENTITY; 1000]);
    let loose = model.bounds_of(&model.pose(pose)).unwrap();
    assert!(loose != tight && loose.union(tight) == loose);
}

/// As in quantised glTF, or a skeleton in centimetres. Joints that shrink the whole mesh would make
/// its errors and its reach seem that many times larger than they are.
#[test]
fn a_scale_that_all_joints_share_goes_into_the_transform() {
    let (mut model, units) = (shapes::character(0), 9000.0);
    let expected = world_points(&model, 0.3);
    let Mesh { positions, morph_targets, .. } = &mut model.meshes[0].mesh;
    let deltas = morph_targets.iter_mut().flat_map(|target| &mut target.positions);
    deltas.chain(positions).for_each(|position| *position *= units as f32);
    for bind in &mut model.skins[0].inverse_binds {
        *bind *= DAffine3::from_scale(DVec3::splat(1.0 / units));
    }
    for joint in &model.pose(Some((0, 0.3))).instances[0].joints {
        assert!((0.7..1.42).contains(&joint.matrix3.x_axis.length()), "{joint}");
    }
    assert!(world_points(&model, 0.3).iter().zip(expected).all(|(a, b)| a.abs_diff_eq(b, 1e-5)));
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(64))]

    #[test]
    fn joints_stay_small_wherever_the_skeleton_and_the_node_are(
        time in 0.0..1.0f64, x in -1e7..1e7f64, mirror: bool
    ) {
        let mut model = shapes::character(0);
        let near = world_points(&model, time);
        let scale = DVec3::new(1.0, if mirror { -1.0 } else { 1.0 }, 1.0);
        let place = DAffine3::from_translation(DVec3::X * x) * DAffine3::from_scale(scale);
        let mut root = model.nodes[0].clone();
        (root.mesh, root.transform) = (None, place);
        for node in model.nodes.iter_mut().filter(|node| node.parent == Some(0)) {
            node.parent = Some(18);
        }
        model.nodes.push(root);
        model.nodes[0].transform = DAffine3::ZERO;

        let pose = model.pose(Some((0, time)));
        let (copy, bounds) = (&pose.instances[0], model.bounds_of(&pose).unwrap());
        prop_assert!(copy.joints.iter().all(|joint| joint.translation.length() < 4.0));
        prop_assert_eq!(copy.transform.matrix3.determinant() < 0.0, mirror);
        for (far, near) in world_points(&model, time).into_iter().zip(near) {
            prop_assert!(far.abs_diff_eq(place.transform_point3(near), 1e-5));
            prop_assert_eq!(far.clamp(bounds.min, bounds.max), far);
        }
    }
}

use std::f64::consts::PI;

use driftengine_depth::{
    CELL_SIZE, Camera, CameraError, GridPosition, Projection,
    convention::{self, flip_matrix},
};
use glam::{DMat4, DQuat, DVec2, DVec3, dcamera::rh::proj::directx, dvec2, dvec3};
use proptest::prelude::*;

fn point(reach: f64) -> impl Strategy<Value = DVec3> {
    prop::array::uniform3(-reach..reach).prop_map(DVec3::from)
}

fn lenses(near: f64, far: f64) -> [Projection; 6] {
    let (min, max) = (dvec2(-0.2, 0.1), dvec2(0.7, 0.4));
    [
        Projection::perspective(1.0, near),
        Projection::Perspective { fov_y: 1.0, near, far },
        Projection::Orthographic { height: 3.0, near, far },
        Projection::perspective_off_centre(min, max, near, far).unwrap(),
        Projection::perspective_off_centre(min, max, near, f64::INFINITY).unwrap(),
        Projection::orthographic_off_centre(min, max, -near, far).unwrap(),
    ]
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn projections_are_glams_flipped(near in 0.01..10.0, range in 0.1..1e4, aspect in 0.1..10.0) {
        let (far, half): (f64, f64) = (near + range, 1.5 * aspect);
        let conventional = [
            directx::perspective_infinite(1.0, aspect, near),
            directx::perspective(1.0, aspect, near, far),
            directx::orthographic(-half, half, -1.5, 1.5, near, far),
            directx::frustum(-0.2, 0.7, 0.1, 0.4, near, far),
            directx::frustum(-0.2, 0.7, 0.1, 0.4, near, 1e20),
            directx::orthographic(-0.2, 0.7, 0.1, 0.4, -near, far),
        ];
        for (lens, conventional) in lenses(near, far).into_iter().zip(conventional) {
            let matrix = lens.clip_from_view(aspect).unwrap();
            prop_assert!(matrix.abs_diff_eq(flip_matrix(conventional), 1e-9), "{lens:?}");
            let refusal = Projection::Custom(conventional).clip_from_view(aspect);
            prop_assert_eq!(refusal, Err(CameraError::NotReversed));
        }
    }

    #[test]
    fn depth_gives_back_distance(eye in point(1e7), step in point(1.0), distance in 0.1..500f64) {
        let forward = step.normalize();
        for lens in lenses(0.1, 500.0) {
            let matrix = Camera::looking_at(eye, eye + forward, lens).clip_from_relative(1.5);
            let depth = matrix.unwrap().project_point3(forward * distance).z;
            prop_assert!((0.0..=1.0).contains(&depth));
            prop_assert!((lens.distance(depth) - distance).abs() < 1e-6, "{lens:?}");
        }
    }

    #[test]
    fn a_camera_faces_its_target_upright(eye in point(100.0), target in point(100.0)) {
        let rotation = Camera::looking_at(eye, target, lenses(1.0, 2.0)[0]).rotation;
        prop_assert!((rotation * DVec3::NEG_Z).abs_diff_eq((target - eye).normalize(), 1e-12));
        prop_assert!((rotation * DVec3::X).y.abs() < 1e-12 && (rotation * DVec3::Y).y >= 0.0);
    }

    #[test]
    fn neighbours_far_out_keep_their_precision(here in point(1e10), step in point(10.0)) {
        let [from, to] = [here, here + step].map(|point| GridPosition::new(point).unwrap());
        prop_assert!(from.offset.abs().max_element() <= CELL_SIZE / 2.0);
        prop_assert!(to.relative_to(from).as_dvec3().abs_diff_eq(step, 4e-6));
    }
}

#[test]
fn the_grid_ends_where_differences_would_overflow() {
    let edge = f64::from(CELL_SIZE) * f64::from((1 << 30) - 1);
    let [low, high] = [-edge, edge].map(|x| GridPosition::new(DVec3::X * x).unwrap());
    assert_eq!(high.relative_to(low).x, 2.0 * edge as f32);
    for x in [edge + 16.0, -edge - 16.0, f64::INFINITY, f64::NAN] {
        assert_eq!(GridPosition::new(dvec3(0.0, x, 0.0)), None, "{x}");
    }
}

#[test]
fn every_target_gives_a_rotation() {
    let facing = |target| Camera::looking_at(DVec3::ZERO, target, lenses(1.0, 2.0)[0]).rotation;
    for up_or_down in [DVec3::Y, DVec3::NEG_Y] {
        assert!((facing(up_or_down) * DVec3::NEG_Z).abs_diff_eq(up_or_down, 1e-12));
        assert!((facing(up_or_down) * DVec3::X).abs_diff_eq(DVec3::X, 1e-12));
    }
    for nowhere in [DVec3::ZERO, DVec3::NAN, DVec3::INFINITY] {
        assert_eq!(facing(nowhere), DQuat::IDENTITY);
    }
}

#[test]
fn cleared_depth_is_at_the_far_plane() {
    let distances = lenses(0.5, 8.0).map(|lens| lens.distance(convention::CLEAR.into()) as f32);
    assert_eq!(distances, [f32::INFINITY, 8.0, 8.0, 8.0, f32::INFINITY, 8.0]);
    assert!(convention::is_nearer(convention::NEAR, convention::FAR));
    assert_eq!([convention::nearer(0.2, 0.7), convention::farther(0.2, 0.7)], [0.7, 0.2]);
}

#[test]
fn bad_cameras_are_refused() {
    use {CameraError::*, Projection::*};
    let good = Camera::looking_at(DVec3::Z, DVec3::X, Projection::perspective(1.0, 0.1));
    let error = |camera: Camera| camera.clip_from_relative(1.0).unwrap_err();
    assert!(matches!(error(Camera { position: DVec3::NAN, ..good }), Position(_)));
    assert!(matches!(error(Camera { rotation: DQuat::NAN, ..good }), Rotation(_)));
    assert!(matches!(error(Camera { rotation: good.rotation * 0.0, ..good }), Rotation(_)));
    let scaled = Camera { rotation: good.rotation * 2.0, ..good };
    assert_eq!(scaled.clip_from_relative(1.0), good.clip_from_relative(1.0));

    let lens = |projection| error(Camera { projection, ..good });
    for bad in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(matches!(good.clip_from_relative(bad), Err(Aspect(_))));
        assert!(matches!(lens(Projection::perspective(bad, 0.1)), FieldOfView(_)));
        assert!(matches!(lens(Projection::perspective(1.0, bad)), PerspectivePlanes { .. }));
        assert!(matches!(lens(Orthographic { height: bad, near: 0.0, far: 1.0 }), Extent(_)));
        let planes = lens(Orthographic { height: 1.0, near: 0.0, far: bad });
        assert!(matches!(planes, OrthographicPlanes { .. }));
    }
    assert_eq!(lens(Projection::perspective(PI, 0.1)), FieldOfView(PI));
    assert_eq!(lens(Projection::perspective(1.0, 1e-60)), Degenerate);
    assert_eq!([lens(Custom(DMat4::ZERO)), lens(Custom(DMat4::NAN))], [Degenerate; 2]);
    let mirrored = Projection::perspective_off_centre(DVec2::ONE, DVec2::ZERO, 1.0, 2.0);
    assert_eq!(mirrored, Err(Extent(DVec2::NEG_ONE)));
}

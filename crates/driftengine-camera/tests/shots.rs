//! Where points land in the picture, before and after steering.

use driftengine_camera::{Framing, FramingError, Shot, Up, model::Bounds};
use glam::{BVec3, DVec2, DVec3, dvec2, dvec3};
use proptest::prelude::*;

const CUBE: Bounds = Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE };

fn shot(framing: Framing) -> Shot {
    Shot::new(Some(CUBE), &[], &framing, 1.0).unwrap()
}

/// Right and down from the middle of a square picture, in its heights.
fn seen(shot: &Shot, point: DVec3) -> DVec2 {
    let clip = shot.camera.clip_from_relative(1.0).unwrap();
    clip.project_point3(point - shot.camera.position).truncate() * dvec2(0.5, -0.5)
}

fn every_kind() -> impl Iterator<Item = Shot> {
    let kinds = [(Up::Y, None), (Up::Z, None), (Up::Y, Some(5.0))];
    kinds
        .into_iter()
        .map(|(up, orthographic)| shot(Framing { up, orthographic, ..Framing::default() }))
}

#[test]
fn the_scene_follows_a_drag() {
    for before in every_kind() {
        let (drag, mut panned, mut orbited) = (dvec2(0.05, -0.03), before, before);
        panned.pan(drag);
        assert!(seen(&panned, before.target).abs_diff_eq(drag, 1e-9));

        let near_side = before.target.lerp(before.camera.position, 0.2);
        orbited.orbit(drag);
        assert!((seen(&orbited, near_side) * drag).cmpgt(DVec2::ZERO).all());
        assert!(seen(&orbited, before.target).length() < 1e-9);
        assert!((orbited.distance() - before.distance()).abs() < 1e-9);
    }
}

#[test]
fn looking_and_focusing_turn_the_camera_where_it_stands() {
    for before in every_kind() {
        let (drag, mut after) = (dvec2(0.05, -0.03), before);
        after.look(drag);
        assert!((seen(&after, before.target) * drag).cmplt(DVec2::ZERO).all());
        after.push_target(0.5);
        assert!(seen(&after, after.target).length() < 1e-9);
        assert!((after.distance() * 2.0 - before.distance()).abs() < 1e-9);
        after.focus(DVec3::ONE);
        assert!(seen(&after, DVec3::ONE).length() < 1e-9);
        assert_eq!(after.camera.position, before.camera.position);
    }
}

#[test]
fn zooming_enlarges_what_is_at_the_target() {
    for before in every_kind() {
        let (beside, mut after) = (before.camera.rotation * dvec3(0.1, 0.2, 0.0), before);
        after.zoom(3.0);
        assert!(seen(&after, beside).abs_diff_eq(seen(&before, beside) * 3.0, 1e-9));
    }
}

#[test]
fn zooming_an_orthographic_view_cuts_nothing() {
    let mut shot = shot(Framing { orthographic: Some(12.0), ..Framing::default() });
    shot.zoom(100.0);
    let clip = shot.camera.clip_from_relative(1.0).unwrap();
    for corner in [CUBE.min, CUBE.max] {
        assert!((0.0..1.0).contains(&clip.project_point3(corner - shot.camera.position).z));
    }
}

#[test]
fn a_view_from_straight_above_keeps_its_heading() {
    let before = shot(Framing { eye: Some(DVec3::Y * 5.0), ..Framing::default() });
    let mut after = before;
    after.orbit(dvec2(0.0, 1.0));
    assert!(
        seen(&after, DVec3::X + DVec3::Z).abs_diff_eq(seen(&before, DVec3::X + DVec3::Z), 1e-3)
    );
}

#[test]
fn an_impossible_view_is_refused() {
    let new = |framing| Shot::new(Some(CUBE), &[], &framing, 1.0).unwrap_err();
    let (eye, camera) = (Some(DVec3::ZERO), Some(2));
    assert_eq!(new(Framing { eye, ..Framing::default() }), FramingError::NoDirection);
    let missing = FramingError::NoSuchCamera { wanted: 2, cameras: 0 };
    assert_eq!(new(Framing { camera, ..Framing::default() }), missing);
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn the_default_view_holds_the_whole_scene(
        powers in [-3.0..4.0_f64, -3.0..4.0, -3.0..4.0],
        place in [-1e6..1e6_f64, -1e6..1e6, -1e6..1e6],
        size in [1.0..4000.0_f64, 1.0..4000.0],
        degrees in 5.0..150.0_f64,
    ) {
        let min = DVec3::from(place);
        let max = min + DVec3::from(powers.map(|power| 10_f64.powf(power)));
        let framing = Framing { fov_y: Some(degrees.to_radians()), ..Framing::default() };
        let aspect = size[0] / size[1];
        let camera = Shot::new(Some(Bounds { min, max }), &[], &framing, aspect).unwrap().camera;
        let clip = camera.clip_from_relative(aspect).unwrap();
        for corner in 0..8 {
            let upper = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            let seen = clip.project_point3(DVec3::select(upper, max, min) - camera.position);
            prop_assert!(seen.abs().max_element() <= 1.0 && seen.z > 0.0, "{seen}");
        }
    }

    #[test]
    fn any_steering_leaves_a_level_camera_that_faces_its_target(
        moves in prop::collection::vec((0..5, -9.0..9.0_f64, -9.0..9.0_f64), 1..40),
    ) {
        for mut shot in every_kind() {
            for &(kind, x, y) in &moves {
                match kind {
                    0 => shot.orbit(dvec2(x, y)),
                    1 => shot.look(dvec2(x, y)),
                    2 => shot.fly(dvec3(x, y, x + y)),
                    3 => shot.zoom(x.exp() * y.signum()),
                    _ => shot.push_target(x.exp()),
                }
            }
            prop_assert!(seen(&shot, shot.target).length() < 1e-3);
            prop_assert!((shot.camera.rotation * DVec3::X).dot(shot.upright * DVec3::Y).abs() < 1e-9);
        }
    }
}

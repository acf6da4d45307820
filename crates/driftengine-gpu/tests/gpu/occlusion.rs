//! What a viewport remembers between frames never shows in the picture.

use driftengine_gpu::{Camera, Projection, Settings, Show, Tier, Viewport, model::shapes};
use glam::{DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3, uvec2};
use proptest::{prelude::*, test_runner::TestRunner};

use crate::stage::{
    Picture, SIZE, Stage, field, knot, looking, on_pixel, pixel_camera, placed, scaled, showing,
};

fn depth() -> Settings {
    showing(Show::Depth, 1.0)
}

/// The viewport's next frame, which must be the one drawn with no occlusion culling. Also returns
/// the share of that one's clusters which it drew.
#[track_caller]
fn checked_frame(
    stage: &mut Stage,
    viewport: &mut Viewport,
    camera: &Camera,
    size: UVec2,
    what: &str,
) -> (Picture, f64) {
    let frame = stage.frame(viewport, camera, size);
    let plain = stage.still(Settings { occlusion: false, ..viewport.settings }, camera, size);
    frame.assert_same(&plain, what);
    let share = frame.stats.clusters as f64 / plain.stats.clusters as f64;
    (frame, share)
}

#[test]
fn depth_is_the_same_with_and_without_occlusion_and_on_both_tiers() {
    let model = placed(knot(), field(12, 1.3));
    let orbit = |frame: u8| {
        let eye = DQuat::from_rotation_y(f64::from(frame) * 0.01) * DVec3::new(1.0, 0.1, 9.0);
        looking(eye, DVec3::ZERO)
    };
    let [portable, native] = Tier::ALL.map(|tier| {
        let (mut stage, mut viewport) = (Stage::new(tier), Viewport::new(depth()));
        assert_eq!(stage.renderer.tier(), tier);
        stage.add(&model);
        let draw =
            |frame| checked_frame(&mut stage, &mut viewport, &orbit(frame), SIZE, "an orbit");
        (0..6).map(draw).collect::<Vec<_>>()
    });
    assert!(native[1..].iter().all(|(_, share)| *share < 0.9), "too little is culled");
    for ((portable, _), (native, _)) in portable.iter().zip(&native) {
        portable.assert_same(native, "the tiers");
    }
}

#[test]
fn at_any_size_the_last_row_and_column_are_seen_and_what_is_buried_is_culled() {
    for tier in Tier::ALL {
        let mut stage = Stage::new(tier);
        for size in [uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(4097, 3), uvec2(1023, 769)] {
            let (last, what) = (size - 1, format!("{size} on {tier:?}"));
            let wall = |pixels: UVec2| {
                scaled(pixels.as_dvec2().extend(1.0), on_pixel(pixels - 1) / 2.0 + DVec3::Z * 10.0)
            };
            let rim = [
                last,
                last.with_x(0),
                last.with_y(0),
                last.with_x(last.x / 2),
                last.with_y(last.y / 2),
            ];
            let specks = rim.map(|pixel| scaled(DVec3::splat(0.5), on_pixel(pixel)));
            let added = stage
                .add(&placed(shapes::cuboid(Vec3::ONE), [wall(size)].into_iter().chain(specks)));
            let (camera, mut viewport) =
                (pixel_camera(size), Viewport::new(showing(Show::Depth, 0.0)));

            stage.frame(&mut viewport, &camera, size);
            let (buried, _) = checked_frame(&mut stage, &mut viewport, &camera, size, &what);
            assert_eq!(buried.stats.clusters, 1, "{what}: more than the wall is drawn");

            if size != UVec2::ONE {
                let smaller = wall(last.max(UVec2::ONE));
                stage.renderer.scene_mut().set_transform(added.instances[0], smaller).unwrap();
                // First against the pyramid of the whole wall, then against its own.
                for _ in 0..2 {
                    let (frame, _) = checked_frame(&mut stage, &mut viewport, &camera, size, &what);
                    assert!((frame.at(last).x - 99.75).abs() < 1e-3, "{what}: {}", frame.at(last));
                }
            }
            stage.remove(added);
        }
    }
}

#[test]
fn the_frame_after_any_change_is_complete() {
    for tier in Tier::ALL {
        let (mut stage, mut viewport) = (Stage::new(tier), Viewport::new(depth()));
        // Two rooms of knots, on either side of a wall.
        let room =
            |z: f64| field(3, 2.0).map(move |at| DAffine3::from_translation(DVec3::Z * z) * at);
        stage.add(&placed(knot(), room(-6.0).chain(room(12.0))));
        let wall =
            stage.add(&placed(shapes::cuboid(Vec3::new(60.0, 60.0, 0.2)), [DAffine3::IDENTITY]));
        let eye = DVec3::new(0.3, 1.0, 5.0);
        let at_wall = looking(eye, DVec3::ZERO);
        let turned = looking(eye, DVec3::Z * 12.0);
        let zoomed = |fov_y| Camera { projection: Projection::perspective(fov_y, 0.01), ..turned };
        let changes = [
            ("turning round", turned),
            ("zooming in", zoomed(0.1)),
            ("zooming out", zoomed(2.5)),
            ("turning back", at_wall),
            ("jumping rooms", looking(DVec3::new(0.3, 1.0, -0.5), DVec3::Z * -6.0)),
            ("jumping back", at_wall),
        ];
        stage.frame(&mut viewport, &at_wall, SIZE);
        for (what, camera) in changes {
            checked_frame(&mut stage, &mut viewport, &camera, SIZE, what);
        }
        let (_, share) = checked_frame(&mut stage, &mut viewport, &at_wall, SIZE, "standing still");
        assert!(share < 0.2, "the wall hides too little: {share} is drawn");
        stage.remove(wall);
        checked_frame(&mut stage, &mut viewport, &at_wall, SIZE, "removing the wall");
    }
}

#[test]
fn coplanar_surfaces_do_not_flicker() {
    let camera = looking(DVec3::new(0.5, 2.0, 2.0), DVec3::ZERO);
    for tier in Tier::ALL {
        let (mut stage, mut viewport) = (Stage::new(tier), Viewport::new(showing(Show::Id, 0.0)));
        // Every pixel is a three-way tie, among small triangles on the left and large on the right.
        for (cells, x) in [(40, -1.0), (1, 1.0)] {
            let place = DAffine3::from_translation(DVec3::X * x);
            stage.add(&placed(shapes::plane(Vec2::splat(2.0), cells), [place; 3]));
        }
        let first = stage.frame(&mut viewport, &camera, SIZE);
        for _ in 0..4 {
            stage.frame(&mut viewport, &camera, SIZE).assert_same(&first, "a later frame");
        }

        // A lid that has just gone leaves what it hid to the late phase.
        for x in [-1.5, -0.5, 0.5] {
            let lid = scaled(DVec3::new(2.0, 0.1, 4.0), DVec3::new(x, 0.5, 0.0));
            let lid = stage.add(&placed(shapes::cuboid(Vec3::ONE), [lid]));
            stage.frame(&mut viewport, &camera, SIZE);
            stage.remove(lid);
            stage.frame(&mut viewport, &camera, SIZE).assert_same(&first, "after a lid");
        }
        for (occlusion, queue_length) in [(false, None), (true, Some(4)), (true, Some(100_000))] {
            let settings = Settings { occlusion, queue_length, ..viewport.settings };
            stage.still(settings, &camera, SIZE).assert_same(&first, "other queues");
        }
    }
}

#[test]
fn any_flight_has_the_same_depths_with_and_without_occlusion() {
    let stage = std::cell::RefCell::new(Stage::with(&placed(knot(), field(6, 1.6))));
    let eye = [-6.0..6.0, -1.0..3.0, -6.0..6.0].prop_map(DVec3::from);
    let flights = ([1..90_u32, 1..90].prop_map(UVec2::from), prop::collection::vec(eye, 3));
    let config = driftengine_testkit::seeded(12);
    let outcome = TestRunner::new(config).run(&flights, |(size, eyes)| {
        let mut viewports =
            [true, false].map(|occlusion| Viewport::new(Settings { occlusion, ..depth() }));
        for eye in eyes {
            let camera = looking(eye, DVec3::ZERO);
            let [culled, plain] = viewports
                .each_mut()
                .map(|viewport| stage.borrow_mut().frame(viewport, &camera, size));
            prop_assert_eq!(culled.differences(&plain, 0.0), 0);
            prop_assert!(culled.stats.clusters <= plain.stats.clusters);
        }
        Ok(())
    });
    outcome.unwrap();
}

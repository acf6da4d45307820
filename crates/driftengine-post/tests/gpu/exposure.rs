use driftengine_pass::wgpu::TextureFormat as Format;
use driftengine_post::{Exposure, Sample, Settings};
use glam::{UVec2, Vec2, Vec3, Vec4};

use crate::rig::{Rig, save, surface};

const SIZE: UVec2 = UVec2::splat(64);
const CENTRE: usize = 32 * 64 + 32;

/// A ball whose radiance runs from 0.5 to 1.3 times `level`, under a sky or in front of nothing.
fn ball(radius: f32, level: f32, sky: Option<f32>) -> impl Fn(Vec2) -> Sample {
    move |place| {
        let offset = (place - 32.0) / radius;
        if offset.length() < 1.0 {
            surface(Vec3::splat(level * (1.3 - 0.8 * offset.length_squared())), 0.5)
        } else {
            sky.map_or_else(Sample::default, |sky| surface(Vec3::splat(sky), 0.0))
        }
    }
}

fn first_frame(scene: impl Fn(Vec2) -> Sample) -> (f32, Vec<Vec4>) {
    let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
    let picture = rig.frame(&Settings::default(), true, scene);
    (rig.stops(), picture)
}

#[test]
fn models_under_ordinary_light_keep_their_own_shade() {
    for radius in [3.0, 24.0] {
        for (albedo, sky) in [(1.0, None), (0.02, None), (1.0, Some(30.0)), (0.001, Some(0.4))] {
            let (stops, _) = first_frame(ball(radius, albedo, sky));
            assert_eq!(stops, 0.0, "albedo {albedo} under {sky:?}");
        }
    }
}

#[test]
fn daylight_and_dim_rooms_are_brought_into_range() {
    let scenes = [
        (24.0, 30_000.0, Some(8000.0)),
        (3.0, 30_000.0, None),
        (24.0, 1e9, None),
        (24.0, 1e-6, Some(3e-7)),
        (46.0, 0.005, None),
        // A dim room with bright windows in its corners.
        (38.0, 0.005, Some(50.0)),
        (0.0, 0.0, Some(8000.0)),
    ];
    let pictures = scenes.map(|(radius, level, sky)| first_frame(ball(radius, level, sky)).1);
    save("exposure", SIZE, &pictures.each_ref().map(Vec::as_slice));
    for (scene, picture) in scenes.iter().zip(pictures) {
        assert!((0.75..0.95).contains(&picture[CENTRE].x), "{scene:?}: {}", picture[CENTRE]);
    }
}

#[test]
fn a_few_blinding_pixels_change_little() {
    let room = ball(46.0, 0.005, None);
    let lamp = surface(Vec3::splat(1e9), 0.5);
    let with_lamp = first_frame(|place| if place.length() < 10.0 { lamp } else { room(place) });
    assert!((with_lamp.0 - first_frame(room).0).abs() < 0.1);
}

#[test]
fn a_black_frame_is_left_alone() {
    let (stops, picture) = first_frame(|_| surface(Vec3::ZERO, 0.5));
    assert_eq!((stops, picture[CENTRE]), (0.0, Vec4::W));
}

#[test]
fn adaptation_follows_time_and_not_frames() {
    let (before, after) = (ball(24.0, 1.0, None), ball(24.0, 1000.0, None));
    let goal = first_frame(&after).0;
    let [coarse, fine] = [2, 8].map(|frames| {
        let settings = Settings { time_step: 0.4 / frames as f32, ..Settings::default() };
        let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
        rig.frame(&settings, true, &before);
        for _ in 0..frames {
            rig.frame(&settings, true, &after);
        }
        let part_way = rig.stops();
        rig.frame(&settings, false, &after);
        assert_eq!(rig.stops(), goal);
        part_way
    });
    assert!((coarse - fine).abs() < 1e-4 && (0.5..0.7).contains(&(fine / goal)), "{coarse} {fine}");
}

#[test]
fn exposure_does_not_jump_when_motion_stops_or_starts() {
    let after = ball(24.0, 1000.0, None);
    for (anti_aliasing, level) in [(true, 1e4), (false, 1e4), (true, 100.0), (false, 100.0)] {
        let before = ball(24.0, level, None);
        // Dimmed, so that too much exposure shows as well as too little.
        let exposure = Exposure::Automatic { compensation: -2.0 };
        let settings = Settings { anti_aliasing, exposure, ..Settings::default() };
        let fresh = Rig::new(SIZE, Format::Rgba8Unorm).settle(&settings, &after);
        let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
        rig.frame(&settings, true, &before);
        let mut level = rig.frame(&settings, true, &after)[CENTRE].x;
        let gap = fresh[CENTRE].x - level;
        assert!(gap.abs() > 0.1, "{gap}");
        for frame in 0..40 {
            let changed = matches!(frame, 1 | 3 | 8);
            let next = rig.frame(&settings, changed, &after)[CENTRE].x;
            let step = (next - level) / gap;
            assert!(step.abs() < 0.15, "frame {frame} closes {step} of the gap");
            assert_eq!(rig.post.is_settled(), frame == 39);
            level = next;
        }
        assert_eq!(rig.picture(), fresh);
    }
}

#[test]
fn compensation_is_in_stops() {
    let [automatic, manual] = [Exposure::Automatic { compensation: -2.0 }, Exposure::Manual(0.25)]
        .map(|exposure| {
            let settings = Settings { exposure, ..Settings::default() };
            Rig::new(SIZE, Format::Rgba8Unorm).frame(&settings, true, ball(24.0, 1.0, None))
        });
    assert_eq!(automatic, manual);
    assert!(manual[CENTRE].x < 0.6);
}

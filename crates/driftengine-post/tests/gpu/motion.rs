use driftengine_pass::wgpu::TextureFormat as Format;
use driftengine_post::{STILL_SAMPLES, Sample, Settings};
use glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec2, vec3};

use crate::rig::{Rig, manual, pixels, save, surface, worst};

const SIZE: UVec2 = uvec2(96, 72);

fn aliased(scene: impl Fn(Vec2) -> Sample) -> Vec<Vec4> {
    let settings = Settings { anti_aliasing: false, ..manual() };
    Rig::new(SIZE, Format::Rgba8Unorm).frame(&settings, true, scene)
}

fn ideal(scene: impl Fn(Vec2) -> Sample) -> Vec<Vec4> {
    Rig::new(SIZE, Format::Rgba8Unorm).settle(&manual(), scene)
}

fn error(a: &[Vec4], b: &[Vec4]) -> f32 {
    (a.iter().zip(b).map(|(a, b)| a.distance_squared(*b)).sum::<f32>() / a.len() as f32).sqrt()
}

/// A blinding ring and a spoked wheel that move over a fixed, tilted chessboard.
fn wheel(velocity: Vec2, frame: u32) -> impl Fn(Vec2) -> Sample {
    move |place| {
        let from_hub = place - vec2(56.0, 40.0) - velocity * (frame as f32 - 23.0);
        if from_hub.length() > 22.0 {
            let square = (Vec2::from_angle(0.2).rotate(place) / 9.0).floor().element_sum();
            return surface(vec3(0.2, 0.3, 0.5) * (0.3 + square.rem_euclid(2.0)), 0.1);
        }
        let spoke = f32::from((from_hub.to_angle() * 7.0).sin() > 0.0);
        let color = if from_hub.length() > 20.0 { 1e4 } else { 0.05 + 0.7 * spoke };
        Sample { motion: -velocity, ..surface(vec3(1.0, 0.5, 0.2) * color, 0.5) }
    }
}

#[test]
fn moving_edges_are_nearer_the_ideal_than_aliased_ones() {
    for (name, velocity) in [("slow", vec2(0.37, 0.11)), ("fast", vec2(3.5, 1.3))] {
        let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
        let frames = (0..24).map(|frame| rig.frame(&manual(), true, wheel(velocity, frame)));
        let moving = frames.reduce(|_, last| last).unwrap();
        let (aliased, ideal) = (aliased(wheel(velocity, 23)), ideal(wheel(velocity, 23)));
        save(name, SIZE, &[&aliased, &moving, &ideal]);
        let share = error(&moving, &ideal) / error(&aliased, &ideal);
        assert!(share < 0.6, "{name}: {share} of the error is left");
    }
}

#[test]
fn edges_stay_smooth_when_motion_stops_and_starts() {
    let velocity = vec2(0.37, 0.11);
    let stopped = |place| Sample { motion: Vec2::ZERO, ..wheel(velocity, 23)(place) };
    let (aliased, ideal) = (aliased(stopped), ideal(stopped));
    for pause in [1, 6, STILL_SAMPLES] {
        let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
        let frames = (0..24).map(|frame| rig.frame(&manual(), true, wheel(velocity, frame)));
        let mut pictures = vec![frames.reduce(|_, last| last).unwrap()];
        pictures.extend((0..pause).map(|_| rig.frame(&manual(), false, stopped)));
        for pair in pictures.windows(2) {
            let step = error(&pair[0], &pair[1]) / error(&aliased, &ideal);
            assert!(step < 0.15, "a frame changes by {step} of the aliasing");
        }
        assert_eq!(pictures[pause as usize] == ideal, pause == STILL_SAMPLES);
        pictures.push(rig.frame(&manual(), true, stopped));
        save("stop", SIZE, &[&aliased, &pictures[0], &pictures[1], &ideal]);
        for (frame, picture) in pictures.iter().enumerate() {
            let share = error(picture, &ideal) / error(&aliased, &ideal);
            assert!(share < 0.6, "{share} of the error is left in frame {frame} of {pause}");
        }
    }
}

#[test]
fn fine_detail_stays_sharp_in_a_pan() {
    let mut rig = Rig::new(SIZE, Format::Rgba32Float);
    let mut picture = Vec::new();
    let wave = |x: f32| (x * std::f32::consts::TAU / 8.0).sin();
    for frame in (0..40).rev() {
        picture = rig.frame(&manual(), true, |place| {
            let level = 1.0 + wave(place.x + 0.5 * frame as f32);
            Sample { motion: vec2(-0.5, 0.0), ..surface(Vec3::splat(level), 0.5) }
        });
    }
    let products = pixels(SIZE).zip(&picture).map(|(at, color)| wave(at.x as f32 + 0.5) * color.x);
    // The pixel's own box filter leaves 0.97, and overshoot would be a halo.
    let contrast = 2.0 * products.sum::<f32>() / picture.len() as f32;
    assert!((0.92..1.02).contains(&contrast), "{contrast}");
}

/// Every neighbourhood spans the colours of any other, so that clamping alone hides nothing.
fn speckle(seed: u64, depth: f32) -> impl Fn(Vec2) -> Sample {
    move |place| {
        let pixel = u64::from(place.y as u32 * SIZE.x + place.x as u32);
        surface(Vec3::splat(fastrand::Rng::with_seed(seed << 32 | pixel).f32()), depth)
    }
}

#[test]
fn a_cut_leaves_no_ghost() {
    let stripes = |place: Vec2| surface(vec3(0.0, 0.1 + 0.1 * (place.x.floor() % 2.0), 0.0), 0.5);
    let off_screen = |place| Sample { motion: vec2(500.0, 0.0), ..speckle(2, 0.5)(place) };
    let cuts: [&dyn Fn(Vec2) -> Sample; 4] =
        [&speckle(2, 0.3), &speckle(2, 0.7), &off_screen, &stripes];
    for (index, after) in cuts.into_iter().enumerate() {
        let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
        rig.settle(&manual(), |place| surface(0.3 + speckle(1, 0.5)(place).color.truncate(), 0.5));
        let ghost = worst(&rig.frame(&manual(), true, after), &aliased(after));
        assert!(ghost < 1.5 / 255.0, "cut {index} leaves {ghost}");
    }
}

#[test]
fn what_an_object_uncovers_shows_no_trail() {
    let scene = |left: f32| {
        move |place: Vec2| match (left..left + 20.0).contains(&place.x) {
            true => Sample { motion: vec2(-6.0, 0.0), ..speckle(1, 0.5)(place - Vec2::X * left) },
            false => speckle(2, 0.2)(place),
        }
    };
    let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
    for left in (0..10).map(|frame| frame as f32 * 6.0) {
        let (picture, expected) = (rig.frame(&manual(), true, scene(left)), aliased(scene(left)));
        // The pixel beside the object moves with it.
        let behind = pixels(SIZE).zip(picture.iter().zip(expected));
        for (pixel, (color, expected)) in behind.filter(|(at, _)| (at.x as f32) < left - 1.0) {
            assert!(color.abs_diff_eq(expected, 1.5 / 255.0), "{pixel} with the object at {left}");
        }
    }
}

#[test]
fn bad_numbers_neither_show_nor_last() {
    let grey = surface(Vec3::splat(0.3), 0.5);
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX] {
        let mut rig = Rig::new(SIZE, Format::Rgba32Float);
        let clean = rig.frame(&manual(), true, |_| grey);
        let spoilt = Sample { color: Vec4::splat(bad), depth: bad, motion: Vec2::splat(bad) };
        let picture = rig.frame(&manual(), true, |at| if at.x % 5.0 < 1.0 { spoilt } else { grey });
        assert!(picture.iter().all(|color| color.is_finite()), "{bad}");
        assert_eq!(rig.frame(&manual(), true, |_| grey), clean, "{bad}");
    }
}

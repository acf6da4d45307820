use driftengine_post::{
    PictureFormat, STILL_SAMPLES,
    exposure::{adapt, meter},
    jitter,
    present::present,
    tone::{srgb_from_linear, tone_map},
};
use glam::{UVec2, Vec2, Vec3, Vec4};
use proptest::{
    array::{uniform3, uniform4},
    prelude::*,
};

use crate::rig::surface;

#[test]
fn srgb_has_its_known_values() {
    for (linear, byte) in [(0.0, 0.0), (0.001, 3.29), (0.18, 117.65), (0.5, 187.52), (1.0, 255.0)] {
        let encoded = srgb_from_linear(Vec3::splat(linear)) * 255.0;
        assert!(encoded.abs_diff_eq(Vec3::splat(byte), 0.01), "{linear} gives {encoded}");
    }
}

#[test]
fn jitter_starts_at_the_centre_and_spreads_evenly() {
    assert_eq!(jitter(0), Vec2::ZERO);
    let offsets: Vec<_> = (0..STILL_SAMPLES).map(jitter).collect();
    assert!(offsets.iter().sum::<Vec2>().length() < 1e-6);
    for (index, offset) in offsets.iter().enumerate() {
        assert!(offset.abs().max_element() < 0.5);
        assert!(offsets[..index].iter().all(|other| other.distance(*offset) > 0.17));
    }
}

fn color() -> impl Strategy<Value = Vec3> {
    uniform3(0.0..1f32).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(1024))]

    #[test]
    fn more_light_is_never_darker(color in color(), stops in -10.0..12f32, more in 0.01..2f32) {
        let [dim, bright] = [stops, stops + more].map(|stops| tone_map(color * stops.exp2()));
        prop_assert!(bright.cmpge(dim).all(), "{dim} then {bright}");
        prop_assert!(dim.min_element() >= 0.0 && bright.max_element() < 1.0, "{dim} then {bright}");
    }

    #[test]
    fn a_matt_colour_under_white_light_shows_as_itself(color in color()) {
        let base_color = 0.04 + color * 0.71;
        prop_assert!(tone_map(base_color + 0.04).abs_diff_eq(base_color, 1e-6));
    }

    #[test]
    fn any_bits_present_in_range(bits in uniform4(any::<u32>()), stops in -40.0..68f32) {
        let color = Vec4::from(bits.map(f32::from_bits));
        for format in PictureFormat::ALL {
            let stored = present(format, color, stops.exp2(), Vec4::splat(0.5));
            let most = Vec3::splat(format.picture_max()).extend(1.0);
            prop_assert!(stored.cmpge(Vec4::ZERO).all() && stored.cmple(most).all(), "{stored}");
        }
    }

    #[test]
    fn more_light_never_gets_more_exposure(stops in -25.0..30f32, more in 0.0..2f32) {
        let [dim, bright] = [stops, stops + more].map(|stops| {
            adapt(&meter(&[surface(Vec3::splat(stops.exp2()), 0.5)], UVec2::ONE), 0.0, 1.0)
        });
        prop_assert!(bright <= dim, "{dim} then {bright}");
        prop_assert!((-4.2..0.8).contains(&(stops + dim)), "exposed to {}", stops + dim);
    }
}

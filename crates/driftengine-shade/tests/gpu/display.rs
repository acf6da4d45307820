use driftengine_shade::display::{distinct_color, heat_color, srgb_from_linear, tone_map};
use glam::Vec3;
use proptest::{
    array::uniform3,
    prelude::*,
    test_runner::{Config, RngSeed},
};

#[test]
fn srgb_has_its_known_values() {
    for (linear, byte) in [(0.0, 0.0), (0.001, 3.29), (0.18, 117.65), (0.5, 187.52), (1.0, 255.0)] {
        let encoded = srgb_from_linear(Vec3::splat(linear)) * 255.0;
        assert!(encoded.abs_diff_eq(Vec3::splat(byte), 0.01), "{linear} gives {encoded}");
    }
}

#[test]
fn heat_runs_from_blue_to_red() {
    let strongest = [-1.0, 0.0, 0.5, 1.0, 9.0].map(|heat| heat_color(heat).max_position());
    assert_eq!(strongest, [2, 2, 1, 0, 0]);
}

#[test]
fn neighbouring_numbers_mostly_look_different() {
    let alike = |&number: &u32| distinct_color(number).distance(distinct_color(number + 1)) < 0.1;
    assert!((0..10_000).filter(alike).count() < 100);
}

fn color() -> impl Strategy<Value = Vec3> {
    uniform3(0.0..1f32).prop_map(Vec3::from)
}

proptest! {
    #![proptest_config(Config {
        cases: 4096,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn more_light_is_never_darker(color in color(), stops in -10.0..12f32, more in 0.01..2f32) {
        let [dim, bright] = [stops, stops + more].map(|stops| tone_map(color * stops.exp2()));
        prop_assert!(bright.cmpge(dim).all(), "{dim} then {bright}");
        prop_assert!(dim.min_element() >= 0.0 && bright.max_element() < 1.0, "{dim} then {bright}");
    }

    #[test]
    fn any_finite_light_stays_in_range(color in color(), stops in 12.0..127f32) {
        let mapped = tone_map(color * stops.exp2());
        prop_assert!(mapped.min_element() >= 0.0 && mapped.max_element() <= 1.0, "{mapped}");
    }

    #[test]
    fn a_matt_colour_under_white_light_shows_as_itself(color in color()) {
        let base_color = 0.04 + color * 0.71;
        prop_assert!(tone_map(base_color + 0.04).abs_diff_eq(base_color, 1e-6));
    }
}

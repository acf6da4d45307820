//! Punctual lights against glTF's formulas and geometry.

use std::f32::consts::FRAC_PI_2;

use driftengine_lighting::{LightError, PunctualLight, punctual::UNBOUNDED_RANGE};
use glam::{Vec3, vec3};
use proptest::prelude::*;

use crate::direction;

#[test]
fn a_sun_is_the_same_everywhere() {
    let sun = PunctualLight::directional(vec3(0.0, -7.0, 0.0), vec3(1.0, 2.0, 3.0)).unwrap();
    for point in [Vec3::ZERO, Vec3::splat(1e9)] {
        let incoming = sun.incoming(point);
        assert_eq!((incoming.to_light, incoming.irradiance), (Vec3::Y, vec3(1.0, 2.0, 3.0)));
    }
    assert_eq!(sun.sphere().w, UNBOUNDED_RANGE);
}

#[test]
fn a_point_light_falls_with_the_square_and_ends_at_its_range() {
    let at = |range, distance| {
        let light = PunctualLight::point(Vec3::Y, Vec3::splat(8.0), range).unwrap();
        light.incoming(Vec3::Y + Vec3::X * distance)
    };
    assert_eq!((at(None, 2.0).to_light, at(None, 2.0).irradiance.x), (Vec3::NEG_X, 2.0));
    let windowed = [2.0, 4.0, 1e12].map(|distance| at(Some(4.0), distance).irradiance.x);
    assert_eq!(windowed, [2.0 * 15.0 / 16.0, 0.0, 0.0]);
    assert!(at(None, 0.0).irradiance.is_finite() && at(None, 0.0).to_light.is_normalized());
}

#[test]
fn a_spot_fades_with_the_square_of_the_cosine_between_its_angles() {
    let angles = [0.9f32, 0.5].map(f32::acos);
    let spot = PunctualLight::spot(Vec3::ZERO, Vec3::Z, Vec3::ONE, None, angles).unwrap();
    for (cosine, expected) in [(1.0, 1.0), (0.9, 1.0), (0.7, 0.25), (0.5, 0.0), (-1.0, 0.0)] {
        let found = spot.incoming(direction(cosine, 0.3)).irradiance.x;
        assert!((found - expected).abs() < 1e-5, "{found} at {cosine}");
    }
}

#[test]
fn bad_lights_are_refused() {
    use LightError::*;
    let (zero, one) = (Vec3::ZERO, Vec3::ONE);
    assert_eq!(PunctualLight::directional(zero, one), Err(Direction(zero)));
    assert_eq!(PunctualLight::point(zero, -one, None), Err(Intensity(-one)));
    assert_eq!(PunctualLight::point(Vec3::INFINITY, one, None), Err(Position(Vec3::INFINITY)));
    assert_eq!(PunctualLight::point(zero, one, Some(0.0)), Err(Range(0.0)));
    for angles in [[0.5, 0.4], [-0.1, 0.4], [0.0, 2.0], [f32::NAN, 1.0]] {
        assert!(matches!(PunctualLight::spot(zero, one, one, None, angles), Err(Cone(..))));
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(96))]

    #[test]
    fn a_spots_sphere_is_the_smallest_around_its_light(outer in 0.05..FRAC_PI_2, range in 0.1..50f32) {
        let spot = PunctualLight::spot(Vec3::X, Vec3::Z, Vec3::ONE, Some(range), [0.0, outer]).unwrap();
        let sphere = spot.sphere();
        let rim = |step: u8| Vec3::X + direction((outer * f32::from(step) / 16.0).cos(), 0.0) * range;
        let outline: Vec<_> = (0..=16).map(rim).chain([Vec3::X]).collect();
        let radius_about = |centre: Vec3| outline.iter().map(|p| p.distance(centre)).fold(0.0, f32::max);
        prop_assert!((radius_about(sphere.truncate()) / sphere.w - 1.0).abs() < 1e-4);
        for shift in [-0.01, 0.01] {
            prop_assert!(radius_about(sphere.truncate() + Vec3::Z * shift * range) > sphere.w);
        }
    }
}

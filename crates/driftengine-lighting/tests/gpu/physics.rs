use std::f32::consts::{FRAC_PI_2, PI, TAU};

use driftengine_lighting::{
    Reflectance,
    brdf::{DIELECTRIC_F0, LEAST_ROUGHNESS, dielectric_f0, ggx_distribution, smith_visibility},
    environment_weights, integrated_split_sum,
};
use glam::Vec3;
use proptest::prelude::*;

use crate::direction;

/// The integral over the hemisphere about +Z, with samples crowded at the pole.
fn integrate(function: impl Fn(Vec3) -> f32) -> f32 {
    const RINGS: u16 = 400;
    const SPOKES: u16 = 96;
    let ring = |ring: u16| {
        let along = (f32::from(ring) + 0.5) / f32::from(RINGS);
        let (sin, cos) = (FRAC_PI_2 * along.powi(3)).sin_cos();
        let width = FRAC_PI_2 * 3.0 * along * along / f32::from(RINGS);
        let spoke = |spoke: u16| {
            function((direction(0.0, f32::from(spoke) / f32::from(SPOKES)) * sin).with_z(cos))
        };
        (0..SPOKES).map(spoke).sum::<f32>() * sin * width * TAU / f32::from(SPOKES)
    };
    (0..RINGS).map(ring).sum()
}

/// The red of `reflected` for light from all round, integrated over halfway vectors.
fn gather(to_eye: Vec3, reflected: impl Fn(Vec3) -> Vec3) -> f32 {
    integrate(|halfway| {
        reflected((-to_eye).reflect(halfway)).x * 4.0 * to_eye.dot(halfway).max(0.0)
    })
}

/// The share of a constant environment that one bounce reflects.
fn albedo(surface: Reflectance, to_eye: Vec3) -> f32 {
    gather(to_eye, |to_light| surface.reflected(Vec3::Z, to_eye, to_light))
}

fn grey(level: f32, metalness: f32, roughness: f32) -> Reflectance {
    Reflectance::new(Vec3::splat(level), metalness, roughness)
}

#[test]
fn head_on_the_brdf_has_its_closed_form() {
    // At an alpha of 1/4, the distribution is 16/π and the visibility 1/4.
    let lobe = 4.0 / PI;
    let dielectric = (1.0 - DIELECTRIC_F0) * 0.5 / PI + DIELECTRIC_F0 * lobe;
    for (metalness, expected) in [(0.0, dielectric), (1.0, 0.5 * lobe)] {
        let reflected = grey(0.5, metalness, 0.5).reflected(Vec3::Z, Vec3::Z, Vec3::Z);
        assert!(reflected.abs_diff_eq(Vec3::splat(expected), 1e-6), "{reflected}, not {expected}");
    }
}

#[test]
fn a_white_mirror_loses_nothing() {
    let albedo = albedo(grey(1.0, 1.0, 0.0), direction(0.7, 0.0));
    assert!((albedo - 1.0).abs() < 2e-3, "{albedo}");
}

#[test]
fn glass_has_the_default_f0_and_no_tint_exceeds_one() {
    assert!(dielectric_f0(1.5, Vec3::ONE).abs_diff_eq(Vec3::splat(DIELECTRIC_F0), 1e-7));
    assert_eq!(dielectric_f0(3.0, Vec3::new(0.0, 2.0, 9.0)), Vec3::new(0.0, 0.5, 1.0));
}

#[test]
fn reflectivity_dims_only_a_dielectrics_reflection_of_the_environment() {
    for metalness in [0.0, 1.0] {
        let [dull, mut plain] = [0.0, 1.0].map(|reflectivity| {
            let surface = Reflectance { reflectivity, ..grey(0.5, metalness, 0.3) };
            environment_weights(&surface, Vec3::Z, Vec3::Z)
        });
        plain.specular *= metalness;
        assert_eq!(dull, plain);
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(96))]

    #[test]
    fn eye_and_light_can_change_places(
        [level, metalness, roughness, turns] in [0.0..1f32, 0.0..1f32, 0.0..1f32, 0.0..1f32],
        heights in [0.01..1f32, 0.01..1f32],
    ) {
        let surface = grey(level, metalness, roughness);
        let brdf = |to_eye, to_light: Vec3| surface.reflected(Vec3::Z, to_eye, to_light).x / to_light.z;
        let (a, b) = (direction(heights[0], 0.0), direction(heights[1], turns));
        prop_assert!(brdf(a, b) > 0.0);
        prop_assert!((brdf(a, b) / brdf(b, a) - 1.0).abs() < 1e-4);
    }

    #[test]
    fn the_facets_project_to_unit_area(roughness in LEAST_ROUGHNESS..1.0) {
        let alpha = roughness * roughness;
        let area = integrate(|facet| ggx_distribution(Vec3::Z, facet, alpha) * facet.z);
        prop_assert!((area - 1.0).abs() < 1e-3, "{area}");
    }

    #[test]
    fn the_facets_in_view_project_to_the_surface(alpha in 0.01..1f32, height in 0.05..1f32) {
        // With the light straight overhead nothing is shadowed, which leaves the masking alone.
        let unmasked = 4.0 * height * smith_visibility(height, 1.0, alpha);
        let to_eye = direction(height, 0.0);
        let facing = |facet: Vec3| ggx_distribution(Vec3::Z, facet, alpha) * facet.dot(to_eye).max(0.0);
        let area = unmasked * integrate(facing);
        prop_assert!((area / height - 1.0).abs() < 3e-3, "{area}");
    }

    #[test]
    fn a_metal_creates_no_energy(roughness in 0.0..1f32, height in 0.02..1f32) {
        let albedo = albedo(grey(1.0, 1.0, roughness), direction(height, 0.0));
        prop_assert!((0.3..1.002).contains(&albedo), "{albedo}");
    }

    /// glTF dims the diffuse part by each facet's Fresnel term, which overlooks what a smooth
    /// coat reflects at a grazing angle. So the two are bounded apart.
    #[test]
    fn neither_part_of_a_dielectric_creates_energy(roughness in 0.0..1f32, height in 0.02..1f32) {
        let [coat, whole] = [0.0, 1.0].map(|level| albedo(grey(level, 0.0, roughness), direction(height, 0.0)));
        prop_assert!((0.0..1.0).contains(&coat), "{coat}");
        prop_assert!((0.85..1.0 - DIELECTRIC_F0 + 3e-3).contains(&(whole - coat)), "{whole} less {coat}");
        prop_assert!(height < 0.8 || whole < 1.01, "{whole}");
    }

    #[test]
    fn the_table_is_the_integral_of_the_brdf(roughness in 0.0..1f32, height in 0.02..1f32) {
        let split = integrated_split_sum(height, roughness);
        for f0 in [0.0, 1.0] {
            let albedo = albedo(grey(f0, 1.0, roughness), direction(height, 0.0));
            prop_assert!((f0 * split.x + split.y - albedo).abs() < 0.01, "{split}, {albedo}");
        }
    }

    #[test]
    fn lights_from_all_round_add_up_to_the_environment(
        [level, metalness, roughness, specular] in [0.0..1f32, 0.0..1f32, 0.0..1f32, 0.0..1f32],
        height in 0.05..1f32,
    ) {
        let surface = Reflectance { specular, ..grey(level, metalness, roughness) };
        let to_eye = direction(height, 0.0);
        let weights = environment_weights(&surface, Vec3::Z, to_eye);
        let sum = gather(to_eye, |to_light| weights.reflected(Vec3::Z, to_eye, to_light));
        prop_assert!((sum - weights.diffuse.x - weights.specular.x).abs() < 0.01, "{sum}: {weights:?}");
    }

    #[test]
    fn without_specular_a_dielectric_is_exactly_lambertian(
        [level, roughness, turns, eye, light] in [0.0..1f32, 0.0..1f32, 0.0..1f32, -1.0..1f32, 0.0..1f32],
    ) {
        let surface = Reflectance { specular: 0.0, ..grey(level, 0.0, roughness) };
        let (to_eye, to_light) = (direction(eye, 0.0), direction(light, turns));
        let weights = environment_weights(&surface, Vec3::Z, to_eye);
        prop_assert_eq!((weights.diffuse, weights.specular), (surface.base_color, Vec3::ZERO));
        let lambert = surface.base_color / PI * light;
        prop_assert_eq!(surface.reflected(Vec3::Z, to_eye, to_light), lambert);
        prop_assert_eq!(weights.reflected(Vec3::Z, to_eye, to_light), lambert);
    }
}

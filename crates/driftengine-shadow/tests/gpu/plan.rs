use driftengine_depth::{Camera, Projection};
use driftengine_lighting::punctual::NO_SHADOW_VIEW;
use driftengine_model::{Bounds, LightKind};
use driftengine_scene::SceneLight;
use driftengine_shadow::{
    Extent, Plan, ShadowError, ShadowSettings,
    layout::{MAX_MAPS, ShadowMap},
};
use fastrand::Rng;
use glam::{BVec3, DVec3, Vec3, Vec3Swizzles, dvec3};
use proptest::prelude::*;

use crate::stage::{KINDS, PICTURE, SPOT, light};

/// All that a plan is made from.
#[derive(Clone, Debug)]
struct Case {
    settings: ShadowSettings,
    camera: Camera,
    lights: Vec<SceneLight>,
    extent: Extent,
    limit: u64,
}

fn vector(random: &mut Rng) -> DVec3 {
    DVec3::from([(); 3].map(|()| random.f64() * 2.0 - 1.0))
}

impl Case {
    /// A sun over a scene of any size and shape around `center`, seen from inside or outside.
    fn random(random: &mut Rng, center: DVec3) -> Self {
        let scale = 10_f64.powf(random.f64() * 6.0 - 2.0);
        let half = (vector(random).abs() + 0.01) * scale;
        let eye = center + vector(random) * half * [0.9, 4.0][random.usize(..2)];
        let (height, far) = (scale * (0.01 + random.f64()), scale * 20.0);
        let lens = match random.u32(..6) {
            0 => Projection::Orthographic { height, near: 0.0, far },
            1 => Projection::Orthographic { height, near: -far, far },
            _ => Projection::perspective(0.1 + 2.0 * random.f64(), scale * 1e-4),
        };
        let bounds = Bounds { min: center - half, max: center + half };
        Self {
            settings: ShadowSettings {
                resolution: 64 << random.u32(..8),
                local_resolution: 64 << random.u32(..8),
                cascades: random.u32(1..=8),
                local_lights: random.u32(..80),
                ..Default::default()
            },
            camera: Camera::looking_at(eye, center + vector(random) * half, lens),
            lights: vec![light(LightKind::Directional, DVec3::ZERO, vector(random))],
            extent: Extent { bounds, instance_radius: scale * 1e-4_f64.powf(random.f64()) },
            limit: 1 << 27,
        }
    }

    fn plain(lights: Vec<SceneLight>) -> Self {
        let bounds = Bounds { min: DVec3::splat(-50.0), max: DVec3::splat(50.0) };
        let camera =
            Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, Projection::perspective(1.0, 0.1));
        let extent = Extent { bounds, instance_radius: 1.0 };
        Self { settings: ShadowSettings::default(), camera, lights, extent, limit: 1 << 27 }
    }

    fn plan(&self) -> Result<Plan, ShadowError> {
        Plan::new(&self.settings, &self.camera, PICTURE, &self.lights, &self.extent, self.limit)
    }

    fn on_map(&self, map: &ShadowMap, point: DVec3) -> DVec3 {
        map.screen_from_relative.as_dmat4().project_point3(point - self.camera.position)
    }

    /// Points of the scene's box that the camera sees, near and far, and many at the picture's edge.
    fn seen(&self, random: &mut Rng) -> Vec<DVec3> {
        let (bounds, aspect) = (self.extent.bounds, f64::from(PICTURE.x) / f64::from(PICTURE.y));
        let inverse = self.camera.clip_from_relative(aspect).unwrap().inverse();
        let forward = self.camera.rotation * DVec3::NEG_Z;
        let point = |_| {
            let clip = (vector(random) * 1.5).clamp(-DVec3::ONE, DVec3::ONE);
            let [a, b] = [1.0, 0.5].map(|depth| inverse.project_point3(clip.with_z(depth)));
            let distance = bounds.size().length() * 3.0 * vector(random).x.powi(3);
            let along = (distance - a.dot(forward)) / (b - a).dot(forward);
            (along >= 0.0).then(|| self.camera.position + a.lerp(b, along))
        };
        (0..500).filter_map(point).filter(|&at| at.clamp(bounds.min, bounds.max) == at).collect()
    }
}

const CENTERS: [DVec3; 2] = [DVec3::ZERO, dvec3(1e7, -3e6, 1e7)];

proptest! {
    #![proptest_config(ProptestConfig {
        max_shrink_iters: 0,
        max_global_rejects: 50,
        ..driftengine_testkit::seeded(1024)
    })]

    #[test]
    fn maps_are_aligned_apart_and_within_the_limit(seed: u64, limit in 1_u64 << 16..1 << 28) {
        let random = &mut Rng::with_seed(seed);
        let mut case = Case { limit: limit >> random.u32(..8), ..Case::random(random, DVec3::ZERO) };
        for _ in 0..random.u32(..70) {
            let kind = [KINDS[random.usize(..3)], SPOT][random.usize(..2)];
            case.lights.push(light(kind, vector(random), vector(random)));
        }
        let plan = case.plan().unwrap();
        prop_assert!(plan.maps.len() <= MAX_MAPS as usize && plan.maps.len() == plan.views.len());
        prop_assert!(plan.size.as_u64vec2().element_product() * 4 <= case.limit, "{}", plan.size);
        for (index, (view, map)) in plan.views.iter().zip(&plan.maps).enumerate() {
            let end = view.origin + view.size;
            prop_assert_eq!((map.origin, map.side, map.pitch), (view.origin, view.size.x as f32, plan.size.x));
            prop_assert!((view.origin % view.size).max_element() == 0 && end.cmple(plan.size).all());
            for other in &plan.views[..index] {
                prop_assert!(end.cmple(other.origin).any() || view.origin.cmpge(other.origin + other.size).any());
            }
        }
        let shadowed = plan.light_maps.iter().filter(|&&maps| maps != NO_SHADOW_VIEW);
        let mut owned: Vec<_> = shadowed.flat_map(|maps| (0..maps >> 8).map(move |map| (maps & 255) + map)).collect();
        owned.sort_unstable();
        prop_assert_eq!(owned, (0..plan.maps.len() as u32).collect::<Vec<_>>());
    }

    #[test]
    fn all_that_is_seen_is_in_a_cascade_with_all_that_could_shade_it(seed: u64, far in 0..2_usize) {
        let random = &mut Rng::with_seed(seed);
        let case = Case::random(random, CENTERS[far]);
        let (plan, Bounds { min, max }) = (case.plan().unwrap(), case.extent.bounds);
        for point in case.seen(random) {
            let holds = |map: &ShadowMap| {
                let (screen, edge) = (case.on_map(map, point), f64::from(map.band) + 2.0);
                let last = f64::from(map.side) - 1.0 - edge;
                screen.xy().min_element() >= edge && screen.xy().max_element() <= last && screen.z > 0.0
            };
            prop_assert!(plan.maps.iter().any(holds), "{point} in {case:?}");
        }
        for (map, corner) in plan.maps.iter().flat_map(|map| (0..8).map(move |corner| (map, corner))) {
            let corner = DVec3::select(BVec3::from([1, 2, 4].map(|bit| corner & bit != 0)), max, min);
            prop_assert!(case.on_map(map, corner).z <= 1.0, "{corner} is clipped in {case:?}");
        }
    }

    #[test]
    fn turning_keeps_the_texels_and_moving_shifts_them_whole(seed: u64, far in 0..2_usize) {
        let random = &mut Rng::with_seed(seed);
        let case = Case::random(random, CENTERS[far]);
        let (Camera { position, projection, .. }, before) = (case.camera, case.plan().unwrap());
        let camera = Camera::looking_at(position, position + vector(random), projection);
        let turned = Case { camera, ..case.clone() };
        let position = position + vector(random) * case.extent.bounds.size() * 1e-3;
        let moved = Case { camera: Camera { position, ..case.camera }, ..case.clone() };

        let same_size = |a: &ShadowMap, b: &ShadowMap| (a.texel / b.texel - 1.0).abs() < 1e-6;
        let alike = |after: &Plan| {
            before.maps.len() == after.maps.len()
                && before.maps.iter().zip(&after.maps).all(|(a, b)| same_size(a, b))
        };
        prop_assert!(alike(&turned.plan().unwrap()));
        // Sizes change in steps with the camera's place. The run fails if many moves cross one.
        prop_assume!(alike(&moved.plan().unwrap()));
        for other in [turned, moved] {
            for (old, new) in before.maps.iter().zip(&other.plan().unwrap().maps) {
                let shift = (other.on_map(new, position) - case.on_map(old, position)).xy();
                // The matrices are single floats, and the places that they come from double.
                let single = 1e-6 * (case.on_map(old, position).length() + shift.length());
                let rounding = 0.01 + single + 4.0 * f64::EPSILON * position.length() / f64::from(old.texel);
                prop_assert!(shift.abs_diff_eq(shift.round(), rounding), "{shift} in {case:?}");
            }
        }
    }
}

#[test]
fn the_budget_goes_to_the_brightest_lights_in_view() {
    let lamp = |z: f64, intensity: f32, casts_shadows: bool| {
        let mut lamp = light(LightKind::Point, DVec3::Z * z, DVec3::Y);
        (lamp.light.intensity, lamp.light.range) = (intensity, Some(3.0));
        lamp.light.casts_shadows = casts_shadows;
        lamp
    };
    let (behind, unwilling, off) =
        (lamp(9.0, 1e6, true), lamp(-5.0, 1e6, false), lamp(-1.0, 0.0, true));
    let (dim, near, strong) =
        (lamp(-10.0, 1.0, true), lamp(-4.0, 1.0, true), lamp(-20.0, 90.0, true));
    let mut case = Case::plain(vec![behind, unwilling, off, dim, near, strong]);
    for (budget, expected) in [(0, &[][..]), (1, &[5]), (2, &[4, 5]), (9, &[3, 4, 5])] {
        case.settings.local_lights = budget;
        let maps = case.plan().unwrap().light_maps;
        assert_eq!((0..6).filter(|&at| maps[at] != NO_SHADOW_VIEW).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn degenerate_input_gives_finite_maps() {
    let cones = [1e-30, 1e-6, 1.1, std::f32::consts::FRAC_PI_2];
    let kinds = KINDS.into_iter().chain(cones.map(|outer| LightKind::Spot { inner: 0.0, outer }));
    let flat = Projection::Orthographic { height: 2.0, near: -5.0, far: 5.0 };
    let sizes =
        [DVec3::ZERO, DVec3::X, dvec3(1.0, 0.0, 1.0), DVec3::splat(1e-20), DVec3::splat(1e9)];
    for (kind, size) in kinds.flat_map(|kind| sizes.map(|size| (kind, size))) {
        for (direction, range) in
            [(Vec3::NEG_Y, None), (Vec3::Y, Some(1e-30)), (Vec3::X, Some(1e30))]
        {
            let mut case = Case::plain(vec![light(kind, DVec3::ZERO, direction.as_dvec3())]);
            case.lights[0].light.range = range;
            let bounds = Bounds { min: -size, max: size };
            case.extent = Extent { bounds, instance_radius: size.y };
            for lens in [case.camera.projection, flat] {
                for eye in [DVec3::ZERO, DVec3::Y, DVec3::splat(1e7)] {
                    case.camera = Camera::looking_at(eye, DVec3::ZERO, lens);
                    let plan = case.plan().unwrap_or_else(|error| panic!("{error}: {case:?}"));
                    let numbers = |map: &ShadowMap| {
                        map.screen_from_relative.is_finite() && map.texel.is_finite()
                    };
                    assert!(plan.maps.iter().all(numbers), "{case:?}");
                    assert!(range.is_some() || !plan.maps.is_empty(), "{case:?}");
                }
            }
        }
    }
}

#[test]
fn settings_out_of_range_are_refused() {
    let usual = ShadowSettings::default();
    for settings in [
        ShadowSettings { resolution: 1000, ..usual },
        ShadowSettings { local_resolution: 32, ..usual },
        ShadowSettings { cascades: 0, ..usual },
        ShadowSettings { distance: Some(f64::NAN), ..usual },
        ShadowSettings { lod_error: -1.0, ..usual },
    ] {
        let refusal = Case { settings, ..Case::plain(Vec::new()) }.plan();
        assert!(matches!(refusal, Err(ShadowError::Setting(_))), "{settings:?}");
    }
}

/// A sun over a square of ground, seen from two metres up.
fn on_ground(side: f64, instance_radius: f64) -> Case {
    let mut case = Case::plain(vec![light(LightKind::Directional, DVec3::ZERO, DVec3::NEG_ONE)]);
    let half = dvec3(side, 0.0, side) / 2.0;
    let bounds = Bounds { min: -half - DVec3::Y * 2.0, max: half - DVec3::Y };
    case.extent = Extent { bounds, instance_radius };
    case
}

#[test]
fn what_is_near_gets_fine_texels_on_any_ground() {
    for side in [10.0, 200.0, 1e3, 2e4] {
        // A table of its own, or one that is part of the ground's mesh.
        for radius in [0.5, side] {
            let case = on_ground(side, radius);
            let holds = |map: &&ShadowMap| {
                let screen = case.on_map(map, dvec3(0.0, -1.0, -3.0));
                (screen.xy() - 1024.0).abs().max_element() < 900.0 && screen.z > 0.0
            };
            let texel = case.plan().unwrap().maps.iter().find(holds).unwrap().texel;
            assert!(texel < 0.02, "{texel} on {side} m, for a radius of {radius}");
        }
    }
}

#[test]
fn a_set_distance_is_spread_evenly_over_the_cascades_asked_for() {
    for radius in [0.125, 1.0, 100.0] {
        let mut case = on_ground(2e4, radius);
        case.settings.distance = Some(150.0);
        let maps = case.plan().unwrap().maps;
        assert_eq!(maps.len(), 4);
        for (map, end) in maps.iter().zip([10.0, 25.0, 60.0, 150.0]) {
            let reach = 150.0 * map.texel / maps[3].texel;
            assert!(map.side == 2048.0 && (reach / end - 1.0).abs() < 0.15, "{reach} for {end}");
        }
    }
}

#[test]
fn a_light_outside_the_scene_gets_one_map_that_fits_it() {
    let lamp = |distance: f64| light(LightKind::Point, DVec3::ONE * distance, DVec3::Y);
    let sun = light(LightKind::Directional, DVec3::ZERO, DVec3::NEG_Y);
    for distance in [100.0, 1e3, 1e4] {
        for (others, side) in [(vec![], 2048.0), (vec![sun], 512.0), (vec![lamp(1.0)], 512.0)] {
            let case = Case::plain([vec![lamp(distance)], others].concat());
            let plan = case.plan().unwrap();
            let map = &plan.maps[plan.light_maps[0] as usize & 255];
            assert_eq!((plan.light_maps[0] >> 8, f64::from(map.side)), (1, side));
            let reach = |corner: u8| {
                let high = BVec3::from([1, 2, 4].map(|bit| corner & bit != 0));
                let corner = DVec3::select(high, case.extent.bounds.max, case.extent.bounds.min);
                (case.on_map(map, corner).xy() * 2.0 / side - 1.0).length()
            };
            let widest = (0..8).map(reach).fold(0.0, f64::max);
            assert!((0.6..1.0).contains(&widest), "{widest} at {distance}");
        }
    }
}

#[test]
fn lights_use_every_map_and_the_rest_are_counted() {
    let lamps = |kind, count, z: f64| vec![light(kind, DVec3::Z * z, DVec3::Y); count];
    let case = Case::plain([lamps(LightKind::Point, 12, -1.0), lamps(SPOT, 5, -9.0)].concat());
    let plan = case.plan().unwrap();
    assert_eq!((plan.maps.len(), plan.unshadowed_lights), (64, 3));
}

//! Anti-aliasing, exposure and the background, in a view that stays still.

use driftengine_gpu::{
    Background, Camera, EnvironmentSettings, Exposure, STILL_SAMPLES, Settings, Tier, Viewport,
    model::{Alpha, Light, LightKind, Material, shapes},
    wgpu::{TextureFormat as Format, TextureUsages as Usage},
};
use glam::{DAffine3, DVec2, DVec3, U8Vec4, UVec2, Vec3, Vec4, dvec2, dvec3, uvec2, vec4};

use crate::stage::{
    Stage, card, covering, floor, looking, matte, one, pixel_camera, sunless, sunny, unlit,
};

const SIZE: UVec2 = uvec2(32, 24);

fn smooth() -> Settings {
    Settings { anti_aliasing: true, ..sunless() }
}

fn displayed(stage: &mut Stage, settings: Settings, camera: &Camera) -> Vec<U8Vec4> {
    let target = stage.target(SIZE, Format::Rgba8Unorm, Usage::STORAGE_BINDING);
    stage.renderer.render_still(&mut Viewport::new(settings), camera, &target).unwrap();
    stage.read(&target)
}

#[test]
fn a_still_settles_on_exact_coverage_and_stays_as_it_is() {
    // The edges lie between rows and columns of samples.
    let part = |x: f64, y: f64| dvec2(x, y) / f64::from(STILL_SAMPLES);
    let (low, high) = (dvec2(3.0, 4.0) + part(7.0, 20.0), dvec2(27.0, 19.0) + part(2.0, 29.0));
    let (color, behind) = (vec4(40.0, 2.0, 0.5, 1.0), vec4(0.0, 1.0, 0.25, 1.0));
    for tier in Tier::ALL {
        let mut stage = Stage::dark(tier);
        let glowing = Material { emissive: color.truncate(), ..matte(Vec4::W) };
        stage.add(&one(card(), glowing, covering(low, high)));
        let mut viewport =
            Viewport::new(Settings { background: Background::Color(behind), ..smooth() });
        for _ in 1..STILL_SAMPLES {
            stage.frame(&mut viewport, &pixel_camera(SIZE), SIZE);
            assert!(!viewport.is_settled());
        }
        let settled = stage.frame(&mut viewport, &pixel_camera(SIZE), SIZE);
        settled.assert_matches(1e-3, "coverage", |pixel| {
            let corner = pixel.as_dvec2();
            let shares = (high.min(corner + 1.0) - low.max(corner)).max(DVec2::ZERO);
            let is_corner = shares.min_element() > 0.0 && shares.max_element() < 1.0;
            (!is_corner).then(|| behind.lerp(color, shares.element_product() as f32))
        });
        for _ in 0..3 {
            assert!(viewport.is_settled());
            stage.frame(&mut viewport, &pixel_camera(SIZE), SIZE).assert_same(&settled, "later");
        }
    }
}

#[test]
fn any_change_starts_a_still_again_and_leaves_no_trace() {
    let mut stage = Stage::new(Tier::Native);
    stage.add(&floor(6.0));
    let at = DAffine3::from_translation;
    let ball = stage.add(&one(shapes::sphere(2), matte(Vec4::ONE), at(DVec3::Y))).instances[0];
    let mut viewport =
        Viewport::new(Settings { anti_aliasing: true, ..sunny(dvec3(1.0, -2.0, 0.0)) });
    viewport.settings.shadows.iter_mut().for_each(|shadows| {
        (shadows.resolution, shadows.local_resolution) = (64, 64);
    });
    let mut camera = looking(dvec3(2.0, 3.0, 4.0), DVec3::Y);
    let mut last = stage.whole_frame(&mut viewport, &camera, SIZE);
    let dim = EnvironmentSettings { intensity: 0.3, ..Default::default() };
    let lamp = Light::new(LightKind::Point, 9.0);
    for change in ["camera", "move", "tint", "settings", "dim", "light", "environment", "removal"] {
        let scene = stage.renderer.scene_mut();
        match change {
            "camera" => camera.position.x += 0.05,
            "move" => scene.set_transform(ball, at(dvec3(0.5, 1.0, 0.0))).unwrap(),
            "tint" => scene.set_tint(ball, vec4(1.0, 0.0, 0.0, 1.0)).unwrap(),
            "settings" => viewport.settings.shadows = None,
            "dim" => stage.renderer.adjust_environment(dim),
            "light" => _ = scene.add_light(&lamp, at(DVec3::Y * 3.0)).unwrap(),
            "environment" => stage.renderer.set_environment(None),
            _ => scene.remove_instance(ball).unwrap(),
        }
        stage.frame(&mut viewport, &camera, SIZE);
        assert!(!viewport.is_settled(), "{change}");
        let settled = stage.whole_frame(&mut viewport, &camera, SIZE);
        settled.assert_same(&stage.still(viewport.settings, &camera, SIZE), change);
        assert!(settled.differences(&last, 0.01) > 0, "{change} does not show");
        last = settled;
    }
}

#[test]
fn over_a_transparent_background_alpha_is_coverage_and_edges_keep_their_colour() {
    let mut stage = Stage::new(Tier::Native);
    let color = vec4(0.6, 0.3, 0.2, 1.0);
    let edge = 8.0 + 10.0 / f64::from(STILL_SAMPLES);
    stage.add(&one(card(), unlit(color), covering(DVec2::ZERO, dvec2(edge, 24.0))));
    let veil = Material { alpha: Alpha::Blend, ..unlit(color.with_w(0.4)) };
    stage.add(&one(card(), veil, covering(dvec2(20.0, 0.0), dvec2(32.0, 24.0))));
    for (settings, on_edge) in [(smooth(), 82), (sunless(), 0)] {
        let row = &displayed(&mut stage, settings, &pixel_camera(SIZE))[12 * 32..];
        assert_eq!([4, 8, 14, 26].map(|x| row[x].w), [255, on_edge, 0, 102]);
        for texel in row.iter().filter(|texel| texel.w > 0) {
            assert!(texel.with_w(255).chebyshev_distance(row[4]) <= 1, "{texel}, not {}", row[4]);
        }
    }
}

#[test]
fn automatic_exposure_shows_a_scene_alike_in_any_units() {
    let camera = looking(dvec3(2.0, 3.0, 4.0), DVec3::ZERO);
    let settings = Settings { exposure: Exposure::default(), ..sunless() };
    let greys = [1e-5, 1e3, 1e5].map(|lux| {
        let mut stage = Stage::dark(Tier::Native);
        stage.add(&one(shapes::cuboid(Vec3::splat(2.0)), matte(Vec4::ONE), DAffine3::IDENTITY));
        let sun = Light::new(LightKind::Directional, lux);
        stage.renderer.scene_mut().add_light(&sun, DAffine3::IDENTITY).unwrap();
        displayed(&mut stage, settings, &camera).iter().map(|texel| texel.x).max().unwrap()
    });
    // The meter's bins are a quarter of a stop wide.
    assert!(
        greys.iter().all(|&grey| (128..250).contains(&grey) && grey.abs_diff(greys[0]) < 20),
        "{greys:?}"
    );
}

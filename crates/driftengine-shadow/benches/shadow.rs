//! Planning a frame's maps among a thousand lights, and looking them up on the CPU.

use std::hint::black_box;

use criterion::Criterion;
use driftengine_depth::{Camera, Projection};
use driftengine_lighting::PunctualLight;
use driftengine_model::{Bounds, Light, LightKind};
use driftengine_scene::SceneLight;
use driftengine_shadow::{
    Extent, Plan, ShadowSettings,
    lookup::{Lookup, Receiver},
};
use glam::{DVec3, UVec2, Vec3, dvec3};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let camera = Camera::looking_at(DVec3::ONE, DVec3::ZERO, Projection::perspective(0.8, 0.1));
    let bounds = Bounds { min: DVec3::splat(-200.0), max: DVec3::splat(200.0) };
    let (extent, settings) = (Extent { bounds, instance_radius: 1.0 }, ShadowSettings::default());
    let light = |index: u32| {
        let kind = if index == 0 { LightKind::Directional } else { LightKind::Point };
        let position = dvec3(f64::from(index % 32), 16.0, f64::from(index / 32)) * 4.0 - 62.0;
        let light = Light { range: Some(5.0), ..Light::new(kind, 3.0) };
        SceneLight { light, position, direction: Vec3::NEG_Y }
    };
    let (lights, picture) = ((0..=1000).map(light).collect::<Vec<_>>(), UVec2::new(1920, 1080));
    let plan = || Plan::new(&settings, &camera, picture, &lights, &extent, 128 << 20).unwrap();
    criterion.bench_function("plan a sun and 1000 lamps", |bencher| bencher.iter(plan));

    let Plan { size, maps, light_maps, .. } = plan();
    let lookup = Lookup { maps: &maps, depths: &vec![0.5; size.element_product() as usize] };
    let sun = PunctualLight::directional(Vec3::NEG_Y, Vec3::ONE).unwrap();
    let sun = PunctualLight { shadow_view: light_maps[0], ..sun };
    let receiver = Receiver { point: Vec3::splat(-9.0), normal: Vec3::Y, error: 0.0, bulge: 0.0 };
    criterion.bench_function("look up the sun", |bencher| {
        bencher.iter(|| lookup.shadow(&sun, Vec3::Y, black_box(&receiver)));
    });
    criterion.final_summary();
}

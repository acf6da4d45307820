//! What levels of detail may and may not change.

use driftengine_gpu::{
    Camera, LargeTriangles, Projection, Settings, Show, Sun, Tier,
    model::{Model, shapes},
};
use driftengine_post::tone::{srgb_from_linear, tone_map};
use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4, uvec2};
use nv_flip::{DEFAULT_PIXELS_PER_DEGREE, FlipImageRgb8, flip};

use crate::{
    cast::{Caster, ROUNDING_PIXELS},
    stage::{Picture, SIZE, Stage, field, knot, looking, pixels, placed, showing},
};

const SUPERSAMPLING: u32 = 4;

fn cameras() -> [(&'static str, Camera); 4] {
    let side = DVec3::new(0.5, 0.4, 1.0);
    let orthographic = Projection::Orthographic { height: 7.0, near: 0.0, far: 50.0 };
    [
        ("among them", looking(DVec3::new(1.0, 1.05, 1.2), DVec3::ZERO)),
        ("near", looking(side * 5.0, DVec3::ZERO)),
        ("far", looking(side * 16.0, DVec3::ZERO)),
        ("orthographic", Camera::looking_at(side * 15.0, DVec3::ZERO, orthographic)),
    ]
}

#[test]
fn with_no_error_depth_is_that_of_the_source_triangles() {
    let mut model = placed(knot(), field(2, 2.2));
    let floor =
        placed(shapes::plane(Vec2::splat(64.0), 2), [DAffine3::from_translation(DVec3::NEG_Y)]);
    model.meshes.extend(floor.meshes);
    model.nodes.extend(floor.nodes);
    model.nodes[1].mesh = Some(1);
    for tier in Tier::ALL {
        let mut stage = Stage::new(tier);
        stage.add(&model);
        for (name, camera) in cameras() {
            for large_triangles in [LargeTriangles::Tiles, LargeTriangles::Hardware] {
                let settings = Settings { large_triangles, ..showing(Show::Depth, 0.0) };
                let depth = stage.still(settings, &camera, SIZE);
                let what = format!("{name}, {tier:?}, {large_triangles:?}");
                Caster::new(&model, &camera, SIZE).assert_within(ROUNDING_PIXELS, &depth, &what);
            }
        }
    }
}

#[test]
fn at_the_default_error_surfaces_stay_within_a_pixel() {
    let model = placed(knot(), field(3, 2.2));
    let mut stage = Stage::with(&model);
    let error = Settings::default().lod_error;
    for (name, camera) in cameras() {
        let [fine, coarse] =
            [0.0, error].map(|error| stage.still(showing(Show::Depth, error), &camera, SIZE));
        assert!(coarse.stats.triangles < fine.stats.triangles, "{name}: nothing is simplified");
        Caster::new(&model, &camera, SIZE).assert_within(error.into(), &coarse, name);
    }
}

/// At full detail, then with the cut that the default error gives a picture of `size`.
fn supersampled(stage: &mut Stage, camera: &Camera, size: UVec2) -> [Picture; 2] {
    let error = Settings::default().lod_error * SUPERSAMPLING as f32;
    let large = size * SUPERSAMPLING;
    // The visible error depends on the sun, so this one does not follow the default.
    let default_sun = Some(Sun { direction: Vec3::new(-0.6, -0.64, -0.48), ..Sun::default() });
    let settings = |error| Settings { default_sun, ..showing(Show::Shaded, error) };
    let [fine, coarse] = [0.0, error].map(|error| stage.still(settings(error), camera, large));
    assert!(coarse.stats.triangles * 2 < fine.stats.triangles, "too little is simplified");
    [fine, coarse]
}

fn averaged_down(picture: &Picture) -> FlipImageRgb8 {
    let size = picture.size / SUPERSAMPLING;
    let average = |pixel: UVec2| {
        let samples =
            pixels(UVec2::splat(SUPERSAMPLING)).map(|at| picture.at(pixel * SUPERSAMPLING + at));
        let shown = samples.map(|sample: Vec4| tone_map(sample.truncate()));
        let color = srgb_from_linear(shown.sum::<Vec3>() / SUPERSAMPLING.pow(2) as f32);
        (color * 255.0).round().as_u8vec3().to_array()
    };
    FlipImageRgb8::with_data(size.x, size.y, &pixels(size).flat_map(average).collect::<Vec<_>>())
}

#[test]
fn the_default_error_is_hard_to_see() {
    let scan = || shapes::torus_knot(640, 64);
    let shots: [(&str, Model, DVec3); 3] = [
        ("one", placed(scan(), field(1, 0.0)), DVec3::new(0.6, 0.5, 2.5)),
        ("crowd", placed(scan(), field(6, 2.2)), DVec3::new(7.0, 1.0, 6.0)),
        ("field", placed(knot(), field(14, 2.2)), DVec3::new(14.0, 9.0, 12.0)),
    ];
    let means = shots.map(|(name, model, eye)| {
        let pictures =
            supersampled(&mut Stage::with(&model), &looking(eye, DVec3::ZERO), uvec2(160, 120));
        let [fine, coarse] = pictures.each_ref().map(averaged_down);
        let errors = flip(fine, coarse, DEFAULT_PIXELS_PER_DEGREE).to_vec();
        (name, errors.iter().sum::<f32>() / errors.len() as f32)
    });
    println!("mean FLIP: {means:?}");
    assert!(means.iter().all(|&(_, mean)| mean <= 0.05), "mean FLIP: {means:?}");
}

#[test]
fn distant_instances_keep_their_coverage() {
    let mut stage = Stage::with(&placed(knot(), field(8, 2.37)));
    let size = UVec2::splat(176);
    let kept = [16.0, 8.0, 4.0, 2.0].map(|pixels_wide: f64| {
        let fov_y = 2.0 * (f64::from(size.y) / pixels_wide / 200.0).atan();
        let camera =
            Camera::looking_at(DVec3::Y * 200.0, DVec3::ZERO, Projection::perspective(fov_y, 1.0));
        let [fine, coarse] = supersampled(&mut stage, &camera, size);
        (pixels_wide, coarse.covered() as f64 / fine.covered() as f64)
    });
    println!("coverage by width in pixels: {kept:?}");
    assert!(
        kept.iter().all(|(_, share)| (share - 1.0).abs() <= 0.05),
        "coverage by width: {kept:?}"
    );
}

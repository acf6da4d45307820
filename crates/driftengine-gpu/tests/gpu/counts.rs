//! Many instances, and queues too short for them.

use driftengine_gpu::{
    Settings, Show, Tier, Viewport,
    model::{Mesh, Model, shapes},
    wgpu,
};
use driftengine_testkit::gpu_with;
use glam::{DVec3, UVec2, Vec3, uvec2};

use crate::stage::{Picture, Stage, on_pixel, pixel_camera, pixels, placed, scaled, showing};

/// A mesh of `radius` pixels on each of `centers`.
fn dots(mesh: Mesh, radius: f64, centers: impl Iterator<Item = UVec2>) -> Model {
    placed(mesh, centers.map(|pixel| scaled(DVec3::splat(radius), on_pixel(pixel))))
}

fn cube() -> Mesh {
    shapes::cuboid(Vec3::splat(2.0))
}

/// How many of `centers` do not show their own instance, whose ids count from 1.
fn missing(ids: &Picture, centers: impl Iterator<Item = UVec2>) -> usize {
    centers.zip(1..).filter(|&(pixel, id)| ids.at(pixel).x != id as f32).count()
}

#[test]
fn every_instance_is_drawn_on_its_own_pixel() {
    let size = uvec2(500, 400);
    for tier in Tier::ALL {
        let (mut stage, mut viewport) = (Stage::new(tier), Viewport::new(showing(Show::Id, 1.0)));
        for count in [65_535, 65_536, 200_000] {
            let held = stage.renderer.scene().instance_count();
            stage.add(&dots(cube(), 0.4, pixels(size).take(count).skip(held)));
            let ids = stage.frame(&mut viewport, &pixel_camera(size), size);
            assert_eq!(missing(&ids, pixels(size).take(count)), 0, "of {count} on {tier:?}");
            assert_eq!((ids.covered(), ids.stats.clusters), (count, count as u64));
        }
    }
}

#[test]
fn short_queues_overflow_harmlessly_and_then_grow() {
    let (size, centers) = (uvec2(300, 150), || pixels(uvec2(100, 50)).map(|cell| cell * 3 + 1));
    for tier in Tier::ALL {
        let mut stage = Stage::new(tier);
        stage.add(&dots(cube(), 1.2, centers()));
        let (camera, settings) = (pixel_camera(size), showing(Show::Id, 1.0));
        let whole = stage.still(settings, &camera, size);
        assert_eq!(missing(&whole, centers()), 0);

        let mut viewport = Viewport::new(Settings { queue_length: Some(1024), ..settings });
        let frames = [(); 6].map(|()| stage.frame(&mut viewport, &camera, size));
        assert!(frames[0].stats.overflowed && frames[0].covered() > 0);
        for frame in &frames {
            let left_out = whole.covered() - frame.covered();
            assert_eq!(
                frame.differences(&whole, 0.0),
                left_out,
                "a pixel shows the wrong instance"
            );
            assert_eq!(frame.stats.overflowed, left_out > 0);
        }
        assert_eq!(frames[5].stats, whole.stats);
    }
}

#[test]
fn a_device_that_cannot_hold_the_queues_coarsens_and_settles() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 256 << 10, ..Default::default() };
    let (size, centers) = (uvec2(200, 150), || pixels(uvec2(40, 30)).map(|cell| cell * 5 + 2));
    let mut model = dots(shapes::sphere(4), 2.4, centers());
    model.materials[0].two_sided = true;
    for tier in Tier::ALL {
        let mut stage = Stage::on(gpu_with(tier, limits.clone()));
        stage.add(&model);
        let (camera, mut viewport) = (pixel_camera(size), Viewport::new(showing(Show::Id, 0.0)));
        let settled = stage.whole_frame(&mut viewport, &camera, size).stats;
        assert!(settled.lod_error > 0.0 && settled.lod_error < 2.0, "{settled:?}");
        for _ in 0..8 {
            let ids = stage.frame(&mut viewport, &camera, size);
            assert!(
                !ids.stats.overflowed && ids.stats.lod_error == settled.lod_error,
                "{:?}",
                ids.stats
            );
            assert_eq!(missing(&ids, centers()), 0);
        }
    }
}

//! Lost devices, failed and dropped frames, and viewports that change renderers.

use std::sync::mpsc;

use driftengine_gpu::{
    Camera, Detail, DeviceError, GpuFailure, RenderError, Renderer, Scene, Settings, Show, Tier,
    UploadError, Viewport,
    model::{Light, LightKind, Model, shapes},
    readback,
};
use driftengine_testkit::{gpu_with, submit};
use glam::{DAffine3, DVec3, IVec2, UVec2, uvec2};

use crate::stage::{Stage, floor, looking, placed, showing, sunny};

const SMALL: UVec2 = uvec2(24, 16);

fn camera() -> Camera {
    looking(DVec3::new(1.0, 4.0, 5.0), DVec3::ZERO)
}

fn ball(x: f64) -> Model {
    placed(shapes::sphere(1), [DAffine3::from_translation(DVec3::new(x, 1.0, 0.0))])
}

/// A ball over a floor.
fn stage(x: f64) -> Stage {
    let mut stage = Stage::dark(Tier::Native);
    stage.add(&floor(6.0));
    stage.add(&ball(x));
    stage
}

fn shadowed() -> Settings {
    sunny(DVec3::new(0.3, -1.0, 0.2))
}

#[test]
fn a_lost_device_is_an_error_and_a_new_renderer_takes_over() {
    let [mut old, mut new] = [(); 2].map(|()| {
        let mut stage = Stage::on(gpu_with(Tier::Portable, Default::default()));
        stage.renderer.set_environment(None);
        stage
    });
    let (tell, told) = mpsc::channel();
    old.gpu.device.set_device_lost_callback(move |reason, _| _ = tell.send(reason));
    let mut viewport = Viewport::new(showing(Show::Depth, 1.0));
    old.add(&ball(0.0));
    old.renderer.time_passes(&mut viewport, Detail::Steps);
    viewport.pick(IVec2::ZERO);
    let (before, target) = (old.frame(&mut viewport, &camera(), SMALL), old.float_target(SMALL));
    // These answers arrive, and are still unread when the device goes.
    viewport.pick(IVec2::ONE);
    submit(&old.gpu, |encoder| old.renderer.render(encoder, &mut viewport, &camera(), &target))
        .unwrap();

    old.gpu.device.destroy();
    viewport.stats();
    old.add(&ball(2.0));
    let Stage { gpu, renderer } = &mut old;
    for error in [
        submit(gpu, |encoder| renderer.render(encoder, &mut viewport, &camera(), &target)).err(),
        renderer.finish_loading().err(),
        renderer.render_still(&mut viewport, &camera(), &target).err(),
        renderer.sibling().render_and_wait(&mut viewport, &camera(), &target).err(),
    ] {
        assert!(
            matches!(error, Some(RenderError::RendererLost(GpuFailure::DeviceLost))),
            "{error:?}"
        );
    }
    renderer.set_environment(Some(&driftengine_gpu::Panorama::sky()));
    viewport.take_pass_times();
    assert!(readback::read_texture::<[f32; 4]>(&gpu.device, &gpu.queue, &target).is_err());
    let again = Renderer::new(&gpu.device, &gpu.queue).err();
    assert!(matches!(again, Some(DeviceError::Failed(GpuFailure::DeviceLost))), "{again:?}");
    assert!(told.try_recv().is_ok(), "the application's callback was not called");

    std::mem::swap(new.renderer.scene_mut(), renderer.scene_mut());
    let error = new.renderer.render_and_wait(&mut viewport, &camera(), &new.float_target(SMALL));
    assert!(matches!(error, Err(RenderError::Upload(UploadError::ForeignScene))), "{error:?}");
    *new.renderer.scene_mut() = Scene::new(1 << 20);
    new.add(&ball(0.0));
    viewport.pick(IVec2::X);
    new.frame(&mut viewport, &camera(), SMALL).assert_same(&before, "on the new device");
    assert_eq!(viewport.take_pick(new.renderer.scene()).unwrap().pixel, IVec2::X);
    assert!(viewport.take_pass_times().is_some());
}

#[test]
fn a_viewport_keeps_nothing_of_a_siblings_scene() {
    // Their versions and their bounds are the same.
    let [mut left, mut right] = [-1.0, 1.0].map(stage);
    let mut viewport = Viewport::new(Settings { anti_aliasing: true, ..shadowed() });
    left.whole_frame(&mut viewport, &camera(), SMALL);
    let fresh = right.frame(&mut Viewport::new(viewport.settings), &camera(), SMALL);
    right.frame(&mut viewport, &camera(), SMALL).assert_same(&fresh, "the sibling's scene");
}

#[test]
fn shadows_and_the_field_are_drawn_again_after_a_dropped_frame() {
    let mut stage = stage(0.0);
    let target = stage.float_target(SMALL);
    for settings in [shadowed(), showing(Show::Field, 1.0)] {
        let mut viewport = Viewport::new(settings);
        let mut dropped = stage.gpu.device.create_command_encoder(&Default::default());
        stage.renderer.render(&mut dropped, &mut viewport, &camera(), &target).unwrap();
        drop(dropped);
        let fresh = stage.frame(&mut Viewport::new(settings), &camera(), SMALL);
        stage.frame(&mut viewport, &camera(), SMALL).assert_same(&fresh, "the next frame");
    }
}

#[test]
fn a_second_frame_in_one_encoder_is_refused_and_the_first_is_whole() {
    let (mut stage, mut viewport) = (stage(0.0), Viewport::new(shadowed()));
    let (target, other) = (stage.float_target(SMALL), looking(DVec3::ONE, DVec3::X));
    let second = submit(&stage.gpu, |encoder| {
        stage.renderer.render(encoder, &mut viewport, &camera(), &target).unwrap();
        stage.renderer.render(encoder, &mut viewport, &other, &target)
    });
    assert!(matches!(second, Err(RenderError::RecordedTwice(_))), "{second:?}");
    assert!(stage.read::<glam::Vec4>(&target) == stage.still(shadowed(), &camera(), SMALL).pixels);
}

#[test]
fn a_frame_that_fails_half_way_leaves_no_trace() {
    let mut stage = stage(0.0);
    let settings = Settings { anti_aliasing: true, depth: true, ..shadowed() };
    let (mut viewport, mut other) = (Viewport::new(settings), Viewport::new(settings));
    let fresh = stage.frame(&mut other, &camera(), SMALL);
    stage.whole_frame(&mut viewport, &camera(), SMALL);

    let destroyed = stage.float_target(SMALL * 2);
    destroyed.destroy();
    let error = stage.renderer.render_and_wait(&mut viewport, &camera(), &destroyed);
    assert!(matches!(error, Err(RenderError::FrameFailed(GpuFailure::Rejected(_)))), "{error:?}");
    assert!(!viewport.is_settled());
    stage.frame(&mut viewport, &camera(), SMALL).assert_same(&fresh, "after wgpu's refusal");

    let blinding = Light::new(LightKind::Point, 1e30);
    let light = stage.renderer.scene_mut().add_light(&blinding, DAffine3::IDENTITY).unwrap();
    let target = stage.float_target(SMALL * 2);
    let error = submit(&stage.gpu, |encoder| {
        stage.renderer.render(encoder, &mut viewport, &camera(), &target)
    });
    assert!(matches!(error, Err(RenderError::Lights(_))), "{error:?}");
    stage.renderer.scene_mut().remove_light(light).unwrap();
    stage.frame(&mut viewport, &camera(), SMALL).assert_same(&fresh, "after a bad light");
    let [depth, expected] = [viewport, other].map(|of| stage.read::<f32>(of.depth().unwrap()));
    assert!(depth == expected);
}

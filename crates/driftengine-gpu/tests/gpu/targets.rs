//! Formats, sizes and viewports.

use driftengine_cull::ViewError;
use driftengine_gpu::{
    Background, Camera, RenderError, Settings, Show, Viewport,
    model::Model,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_testkit::submit;
use glam::{DVec3, U8Vec4, UVec2, Vec4, Vec4Swizzles, uvec2};

use crate::stage::{SIZE, Stage, field, knot, looking, placed, showing};

fn knots() -> Model {
    let mut model = placed(knot(), field(2, 2.2));
    model.materials[0].base_color = Vec4::new(0.9, 0.4, 0.1, 1.0);
    model
}

fn camera() -> Camera {
    looking(DVec3::new(2.0, 3.0, 4.0), DVec3::ZERO)
}

fn draw<T: bytemuck::Pod>(
    stage: &mut Stage,
    viewport: &mut Viewport,
    (size, format, usage): (UVec2, Format, Usage),
) -> Vec<T> {
    let target = stage.target(size, format, usage);
    assert!(!stage.renderer.render_and_wait(viewport, &camera(), &target).unwrap().overflowed);
    stage.read(&target)
}

#[test]
fn targets_that_need_a_copy_match_those_written_directly() {
    let (mut stage, mut viewport) = (Stage::with(&knots()), Viewport::new(Settings::plain()));
    viewport.settings.background = Background::Color(Vec4::new(0.1, 0.2, 0.3, 0.5));
    for size in [uvec2(131, 77), uvec2(64, 64)] {
        let direct: Vec<U8Vec4> =
            draw(&mut stage, &mut viewport, (size, Format::Rgba8Unorm, Usage::STORAGE_BINDING));
        assert!(direct.iter().any(|texel| texel.x > 200 && texel.z < 100));
        // Decoding and encoding sRGB again may round the other way.
        for (format, is_bgra, most) in [
            (Format::Bgra8UnormSrgb, true, 1),
            (Format::Bgra8Unorm, true, 0),
            (Format::Rgba8UnormSrgb, false, 1),
            (Format::Rgba8Unorm, false, 0),
        ] {
            let copied: Vec<U8Vec4> =
                draw(&mut stage, &mut viewport, (size, format, Usage::RENDER_ATTACHMENT));
            let apart = |(copied, direct): (&U8Vec4, &U8Vec4)| {
                direct.chebyshev_distance(if is_bgra { copied.zyxw() } else { *copied })
            };
            assert!(
                copied.iter().zip(&direct).map(apart).max() <= Some(most),
                "{format:?} at {size}"
            );
        }
        let [direct, copied] = [Usage::STORAGE_BINDING, Usage::RENDER_ATTACHMENT].map(|usage| {
            draw::<[u16; 4]>(&mut stage, &mut viewport, (size, Format::Rgba16Float, usage))
        });
        assert!(direct == copied && direct.iter().any(|texel| *texel != direct[0]));
    }
}

#[test]
fn after_resizing_each_frame_equals_a_fresh_renderers() {
    let (mut stage, mut viewport) = (Stage::with(&knots()), Viewport::new(Settings::plain()));
    for size in [uvec2(1280, 720), UVec2::ZERO, UVec2::ONE, uvec2(2560, 1440)] {
        let window = (size, Format::Bgra8UnormSrgb, Usage::RENDER_ATTACHMENT);
        if size == UVec2::ZERO {
            // wgpu refuses the texture. A program that carries on with it gets a typed error.
            let scope = stage.gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
            let target = stage.target(window.0, window.1, window.2);
            assert!(pollster::block_on(scope.pop()).is_some());
            let refused = stage.renderer.render_and_wait(&mut viewport, &camera(), &target);
            assert!(matches!(refused, Err(RenderError::View(ViewError::Size(_)))), "{refused:?}");
        } else {
            let fresh: Vec<u32> =
                draw(&mut Stage::with(&knots()), &mut Viewport::new(Settings::plain()), window);
            assert!(draw::<u32>(&mut stage, &mut viewport, window) == fresh, "at {size}");
        }
    }
}

#[test]
fn two_viewports_share_a_submission() {
    let mut stage = Stage::with(&knots());
    let mut views = [
        (showing(Show::Shaded, 1.0), camera(), SIZE),
        (
            showing(Show::Normal, 0.0),
            looking(DVec3::new(-5.0, 0.5, 0.2), DVec3::ZERO),
            uvec2(50, 70),
        ),
    ]
    .map(|(settings, camera, size)| {
        (Viewport::new(settings), camera, size, stage.float_target(size))
    });
    for _ in 0..2 {
        submit(&stage.gpu, |encoder| {
            for (viewport, camera, _, target) in &mut views {
                stage.renderer.render(encoder, viewport, camera, target).unwrap();
            }
        });
        for (viewport, camera, size, target) in &views {
            let alone = stage.still(viewport.settings, camera, *size);
            assert!(alone.covered() > 0 && stage.read::<Vec4>(target) == alone.pixels, "at {size}");
        }
    }
}

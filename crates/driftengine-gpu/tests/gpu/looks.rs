//! Glass, deep stacks, dark lamps and unlit colours.

use driftengine_gpu::{
    Background, Exposure, Settings, Tier, Viewport,
    model::{Alpha, Light, LightKind, Material},
    wgpu::{TextureFormat, TextureUsages},
};
use glam::{DAffine3, DVec2, DVec3, Vec3, Vec4, vec4};

use crate::stage::{SIZE, Stage, card, covering, matte, one, pixel_camera, sunless, sunny, unlit};

/// Cards that fill the picture, from the nearest.
fn stack(materials: &[Material]) -> Stage {
    let mut stage = Stage::dark(Tier::Native);
    for (depth, &material) in (0..).zip(materials) {
        let back = DAffine3::from_translation(DVec3::NEG_Z * f64::from(depth));
        stage.add(&one(card(), material, back * covering(DVec2::ZERO, SIZE.as_dvec2())));
    }
    stage
}

#[test]
fn coloured_glass_tints_the_background() {
    let (tint, behind) = (vec4(0.1, 0.8, 0.3, 1.0), vec4(0.9, 0.5, 0.7, 1.0));
    let mut stage = stack(&[Material { transmission: 1.0, ..matte(tint) }]);
    for (background, expected) in [(behind, tint * behind), (Vec4::ZERO, vec4(0.0, 0.7, 0.2, 0.9))]
    {
        let settings = Settings { background: Background::Color(background), ..sunless() };
        let picture = stage.still(settings, &pixel_camera(SIZE), SIZE);
        picture.assert_matches(1e-3, "glass", |_| Some(expected));
    }
}

#[test]
fn the_farthest_of_too_many_layers_is_drawn() {
    let pane = |color| Material { alpha: Alpha::Blend, ..unlit(color) };
    let mut panes = [pane(Vec4::W * 0.01); 40];
    panes[39] = pane(Vec4::ONE);
    let picture = stack(&panes).still(sunless(), &pixel_camera(SIZE), SIZE);
    picture.assert_matches(1e-3, "panes", |_| Some(Vec3::splat(0.99_f32.powi(31)).extend(1.0)));
}

#[test]
fn a_lamp_that_is_off_leaves_the_default_sun() {
    let mut stage = stack(&[matte(Vec4::ONE)]);
    let off = Light::new(LightKind::Point, 0.0);
    stage.renderer.scene_mut().add_light(&off, DAffine3::IDENTITY).unwrap();
    let settings = Settings { shadows: None, ..sunny(DVec3::new(0.0, -1.0, -1.0)) };
    stage
        .still(settings, &pixel_camera(SIZE), SIZE)
        .assert_matches(1e-3, "card", |_| Some(Vec4::ONE));
}

#[test]
fn unlit_colours_reach_a_display_as_they_are() {
    let mut stage = stack(&[unlit(vec4(0.02, 0.2, 0.5, 1.0))]);
    let target = stage.target(SIZE, TextureFormat::Rgba8Unorm, TextureUsages::STORAGE_BINDING);
    for white_radiance in [1.0, 500.0] {
        let exposure = Exposure::Manual(1.0 / white_radiance);
        let mut viewport = Viewport::new(Settings { white_radiance, exposure, ..sunless() });
        stage.renderer.render_still(&mut viewport, &pixel_camera(SIZE), &target).unwrap();
        let shown = stage.read::<[u8; 4]>(&target)[0];
        assert!(
            shown.iter().zip([39, 124, 188, 255]).all(|(a, b)| a.abs_diff(b) <= 1),
            "{shown:?}"
        );
    }
}

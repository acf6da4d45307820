//! What the GPU draws of panes that face the camera, against closed forms.

use std::f32::consts::PI;

use driftengine_depth::{Camera, Projection};
use driftengine_model::{Alpha, Light, LightKind, Material, shapes};
use driftengine_post::PictureFormat::Rgba32;
use driftengine_scene::{InstanceId, SceneLight};
use driftengine_shade::{Previous, Shading};
use driftengine_testkit::Tier;
use glam::{DAffine3, DVec3, UVec2, Vec2, Vec3, Vec4, dvec3, vec2, vec3};

use crate::{
    rig::{Rig, Shot},
    scene::{add, lights},
};

/// Straight down, with eight pixels to a unit.
fn overhead<'a>() -> Shot<'a> {
    let lens = Projection::Orthographic { height: 4.0, near: 0.0, far: 20.0 };
    Shot::new(Camera::looking_at(DVec3::Y * 10.0, DVec3::ZERO, lens), UVec2::splat(32))
}

fn add_pane(rig: &mut Rig, material: Material, height: f64) -> InstanceId {
    let place = DAffine3::from_translation(DVec3::Y * height);
    rig.edit(|scene| add(scene, shapes::plane(Vec2::splat(9.0), 1), material, place))
}

#[test]
fn a_lamp_lights_a_matt_floor_by_the_inverse_square() {
    let mut rig = Rig::new(Tier::Portable);
    add_pane(&mut rig, Material { specular: 0.0, ..Material::default() }, 0.0);
    let light = Light { casts_shadows: false, ..Light::new(LightKind::Point, 5.0) };
    let lamp = SceneLight { light, position: dvec3(0.5, 1.0, -1.0), direction: Vec3::Y };
    let [dark, lit] = [&[][..], &[lamp]].map(|lights| {
        let drawn = rig.draw(Shot { lights, ..overhead() });
        drawn.picture(&drawn.shading, Rgba32)
    });
    for (index, (dark, lit)) in (0..).zip(dark.iter().zip(lit)) {
        let point = (vec3((index % 32) as f32, 15.5, (index / 32) as f32) - 15.5) / 8.0;
        let expected = 5.0 / PI / point.distance(lamp.position.as_vec3()).powi(3);
        assert!(((lit.x - dark.x) / expected - 1.0).abs() < 2e-3, "{lit} at {point}");
    }
}

#[test]
fn layers_composite_by_depth_and_not_by_order_of_drawing() {
    let mut rig = Rig::new(Tier::Portable);
    for (color, height) in [(Vec3::Y, 2.0), (Vec3::X, 3.0), (Vec3::ONE, 0.0), (Vec3::Z, 1.0)] {
        let base_color = color.extend(0.5);
        let pane = Material { base_color, alpha: Alpha::Blend, unlit: true, ..Material::default() };
        add_pane(&mut rig, pane, height);
    }
    let drawn = rig.draw(Shot { lights: &lights(9, 5.0, false), ..overhead() });
    let expected = Vec4::new(9.0, 5.0, 3.0, 15.0) / 16.0;
    for color in drawn.picture(&drawn.shading, Rgba32) {
        assert!(color.abs_diff_eq(expected, 2e-3), "{color}");
    }
}

#[test]
fn motion_points_to_where_a_surface_was_whatever_the_jitter() {
    let (mut rig, before) = (Rig::new(Tier::Portable), overhead());
    let pane = add_pane(&mut rig, Material::default(), 0.0);
    rig.draw(before);
    let previous = Previous { view: before.steady_view(), upload: rig.upload() };
    rig.edit(|scene| {
        scene.set_transform(pane, DAffine3::from_translation(DVec3::X * 0.5)).unwrap()
    });
    let camera = Camera { position: before.camera.position + DVec3::Z * 0.25, ..before.camera };
    let jitter = vec2(0.4, -0.3);
    let drawn = rig.draw(Shot { camera, jitter, ..before });
    for moved in drawn.motion(&Shading::new(&drawn.view, jitter, &previous)).1 {
        assert!(moved.abs_diff_eq(vec2(-4.0, 2.0), 1e-3), "{moved}");
    }
}

//! The maps of point and spot lights.

use driftengine_cull::{View, bounds::OrientedBox};
use driftengine_depth::{Camera, Projection};
use driftengine_model::{Bounds, LightKind};
use driftengine_scene::SceneLight;
use glam::{DVec3, Mat3, Vec3};

use crate::cascades::stepped;

/// A wider cone takes a cube's six maps.
const WIDEST_CONE: f32 = 1.1;
/// A narrower cone's map is this wide, so that its matrix stays finite.
const NARROWEST_CONE: f32 = 1e-3;
/// Texels past a face's edge, for the filter and the lift.
const MARGIN: f64 = 8.0;

/// The direction and the tangent of half the angle of one map that holds the whole scene, if the
/// light is far enough outside it that the map's texels, at `gain` times as many to a side, are
/// no coarser than those of its [`faces`].
pub(crate) fn fitted(light: &SceneLight, bounds: &Bounds, gain: f64) -> Option<(Vec<DVec3>, f64)> {
    // The sphere changes in steps, so that the texels stay put while things move in it.
    let radius = (bounds.size().length() / 2.0).max(1e-12);
    let cell = stepped(radius, 1.0) / 32.0;
    let offset = (bounds.center() / cell).round() * cell - light.position;
    let radius = stepped(radius + cell, 8.0);
    let tangent = radius / (offset.length_squared() - radius * radius).max(0.0).sqrt();
    (tangent <= (faces(light).1 * gain).min(f64::from(WIDEST_CONE).tan()))
        .then(|| (vec![offset.normalize()], tangent.max(NARROWEST_CONE.into())))
}

/// The directions of a light's maps, and the tangent of half their angle.
pub(crate) fn faces(light: &SceneLight) -> (Vec<DVec3>, f64) {
    match light.light.kind {
        LightKind::Spot { outer, .. } if outer <= WIDEST_CONE => {
            (vec![light.direction.as_dvec3()], f64::from(outer.max(NARROWEST_CONE)).tan())
        }
        _ => (DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).collect(), 1.0),
    }
}

pub(crate) fn face(
    light: &SceneLight,
    direction: DVec3,
    tangent: f64,
    side: u32,
    bounds: &Bounds,
) -> Camera {
    let far = light.light.range.map_or(f64::INFINITY, |range| f64::from(range) * 1.05);
    let near = far.min(bounds.size().length()).max(1e-9) * 1e-5;
    let fov_y = 2.0 * (tangent / (1.0 - 2.0 * MARGIN / f64::from(side))).atan();
    let level =
        Camera::looking_at(DVec3::ZERO, direction, Projection::Perspective { fov_y, near, far });
    Camera { position: light.position, ..level }
}

/// How bright a light is near the camera, or `None` if it reaches nothing in view.
pub(crate) fn importance(light: &SceneLight, eye: DVec3, view: &View) -> Option<f64> {
    let offset = light.position - eye;
    if let Some(range) = light.light.range {
        let reach =
            OrientedBox::new(Mat3::IDENTITY, offset.as_vec3(), Vec3::ZERO, Vec3::splat(range));
        reach.footprint(view, &view.screen_from_relative)?;
    }
    Some(f64::from(light.brightness()) / offset.length_squared().max(f64::MIN_POSITIVE))
}

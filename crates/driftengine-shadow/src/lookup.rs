//! How much of a light reaches a point. The twin of `shadow/lookup.wgsl`.

use driftengine_lighting::punctual::{LIGHT_DIRECTIONAL, NO_SHADOW_VIEW, PunctualLight};
use glam::{UVec2, Vec2, Vec3, Vec3Swizzles, Vec4Swizzles};

use crate::layout::{CUBE_FACES, ShadowMap};

/// The radius of the filter, in texels.
pub const FILTER_REACH: f32 = 2.0;
/// The least cosine between a receiver's plane's normal and the light.
pub const STEEPEST: f32 = 0.125;
/// The factor by which rounding may bring a caster nearer.
pub const SHADOW_DEPTH_MARGIN: f32 = 1.000_004;

/// A point of a surface.
#[derive(Clone, Copy, Debug)]
pub struct Receiver {
    /// From the camera.
    pub point: Vec3,
    /// The triangle's own, on the side that is seen.
    pub normal: Vec3,
    /// How far the triangle may be from the source surface.
    pub error: f32,
    /// How far above the triangle its smooth normals put the surface.
    pub bulge: f32,
}

/// Drawn shadow maps.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    /// Where they are.
    pub maps: &'a [ShadowMap],
    /// Their depths.
    pub depths: &'a [f32],
}

/// The depth of the receiver's plane, from texel to texel.
fn depth_slopes(map: &ShadowMap, screen: Vec3, normal: Vec3, to_light: Vec3) -> Vec2 {
    // A plane that is nearly edge on is tilted to the light, or its slopes would have no bound.
    let tilted = normal + to_light * (STEEPEST - normal.dot(to_light)).max(0.0);
    let across = tilted.cross(if tilted.x.abs() > 0.6 { Vec3::Y } else { Vec3::X });
    let [u, v] = [across, tilted.cross(across)].map(|tangent| {
        let moved = map.screen_from_relative * tangent.extend(0.0);
        moved.xyz() - screen * moved.w
    });
    let plane = u.cross(v);
    -plane.xy() / plane.z
}

fn cube_face(direction: Vec3) -> u32 {
    let axis = direction.abs().max_position();
    2 * axis as u32 + u32::from(direction[axis] < 0.0)
}

impl Lookup<'_> {
    /// A tent over 4x4 texels, each compared with the nearer of the point and the receiver's plane,
    /// which is `hover` texels below it.
    fn filtered_shadow(&self, map: &ShadowMap, screen: Vec3, slopes: Vec2, hover: f32) -> f32 {
        let center = screen.xy().clamp(Vec2::ONE, Vec2::splat(map.side - 2.001));
        let lit = (0..16).map(|tap| {
            let texel = center.floor().as_uvec2() - 1 + UVec2::new(tap % 4, tap / 4);
            let (at, offset) = (map.origin + texel, texel.as_vec2() - center);
            let nearer = (offset.dot(slopes) - hover * slopes.length()).max(0.0);
            let plane = (screen.z * SHADOW_DEPTH_MARGIN + nearer).max(0.0);
            let caster = self.depths[(at.y * map.pitch + at.x) as usize];
            f32::from(caster <= plane) * (FILTER_REACH - offset.abs()).element_product()
        });
        lit.sum::<f32>() / 16.0
    }

    /// From 0 in full shadow to 1 in none.
    pub fn shadow(&self, light: &PunctualLight, to_light: Vec3, receiver: &Receiver) -> f32 {
        if light.shadow_view == NO_SHADOW_VIEW {
            return 1.0;
        }
        let (mut first, mut count) = (light.shadow_view & 0xff, light.shadow_view >> 8);
        if light.kind != LIGHT_DIRECTIONAL && count == CUBE_FACES {
            (first, count) = (first + cube_face(-to_light), 1);
        }
        // Without the bulge, the edge of the light on a smooth surface would show its facets.
        let grazing = (1.0 - 2.0 * receiver.normal.dot(to_light)).clamp(0.0, 1.0);
        let above = receiver.error + receiver.bulge * grazing;
        // In low light the filter rises clear of the plane, which would lead it under casters.
        let hover = FILTER_REACH * (1.0 - receiver.normal.dot(to_light)).clamp(0.0, 1.0);
        let (mut lit, mut unanswered) = (0.0, 1.0);
        for map in &self.maps[first as usize..][..count as usize] {
            let texel = map.texel * (map.screen_from_relative * receiver.point.extend(1.0)).w;
            let point = receiver.point + receiver.normal * (above + texel * (map.lift + hover));
            let screen = map.screen_from_relative.project_point3(point);
            // A cascade hands over to the next across a band at its edge.
            let inside = screen.xy().min_element().min(map.side - 1.0 - screen.xy().max_element());
            let share = ((inside - FILTER_REACH) / map.band).min(screen.z * 1e30);
            let weight = if map.band > 0.0 { share.clamp(0.0, 1.0) } else { 1.0 };
            if weight * unanswered > 0.0 {
                let slopes = depth_slopes(map, screen, receiver.normal, to_light);
                lit += unanswered * weight * self.filtered_shadow(map, screen, slopes, hover);
                unanswered *= 1.0 - weight;
            }
        }
        lit + unanswered
    }
}

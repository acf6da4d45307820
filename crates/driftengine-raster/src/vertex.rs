//! Puts vertices on the screen. The twin of `raster/vertex.wgsl`.

use driftengine_cull::{View, view::to_screen};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::layout::SUBPIXELS;

/// A triangle narrower and lower than this is drawn by one invocation.
pub const SMALL_PIXELS: i32 = 16;
/// Vertices this near the screen's centre are snapped.
pub const GUARD_SUBPIXELS: f32 = 4_194_304.0;
/// Adding this to pixels within the guard rounds them to subpixels.
pub const ROUNDER: f32 = 3.0 * GUARD_SUBPIXELS / SUBPIXELS;

/// A point of relative space as a vertex of a [`Triangle`](crate::layout::Triangle).
pub fn screen_vertex(view: &View, point: Vec3) -> Vec4 {
    let vertex = to_screen(&view.screen_from_relative, point);
    let origin = (ROUNDER - 1.0 / SUBPIXELS) - (view.size / 2).as_vec2();
    let code = vertex.xy().mul_add(Vec2::splat(1.0 / vertex.w), origin);
    let guard = -GUARD_SUBPIXELS..GUARD_SUBPIXELS;
    let guarded = code.to_array().iter().all(|at| guard.contains(&((at - ROUNDER) * SUBPIXELS)));
    if vertex.z > 0.0 && vertex.z <= vertex.w && guarded {
        let depth = (vertex.z * (1.0 / vertex.w)).min(1.0);
        return ((code - origin) * SUBPIXELS).extend(depth).extend(1.0);
    }
    let vertex = vertex * Vec4::new(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
    // Any positive multiple is the same point. This one cannot overflow or look snapped.
    let across = vertex.xy().abs().max_element() / GUARD_SUBPIXELS;
    vertex * (0.5 / across.max(vertex.w.abs()).max(1e-30))
}

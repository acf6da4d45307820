//! A triangle's barycentric weights across the screen. The twin of `raster/interpolate.wgsl`.

use driftengine_cluster::ClusterRef;
use driftengine_cull::{View, instance::Placed, stance::Stance, view::to_screen};
use glam::{Mat3, Vec2, Vec3, Vec4Swizzles};

/// The corners' weights before they are made to sum to 1, which are linear on the screen. The
/// columns are their change with x, their change with y, and their values at `pixel`.
pub fn corner_areas(view: &View, points: &Mat3, pixel: Vec2) -> Mat3 {
    let [a, b, c] = [0, 1, 2].map(|corner| {
        let screen = to_screen(&view.screen_from_relative, points.col(corner));
        pixel.mul_add(Vec2::splat(-screen.w), screen.xy()).extend(screen.w)
    });
    Mat3::from_cols(b.cross(c), c.cross(a), a.cross(b)).transpose()
}

/// The weights `offset` pixels away, with columns as in [`corner_areas`].
pub fn corner_weights(areas: &Mat3, offset: Vec2) -> Mat3 {
    let here = *areas * offset.extend(1.0);
    let side = if here.element_sum() > 0.0 { 1.0 } else { -1.0 };
    // Snapping can give a triangle a pixel that is just outside it.
    let inside = (here * side).max(Vec3::splat(1e-30));
    let scale = 1.0 / inside.element_sum();
    let weights = inside * scale;
    let change = |along: Vec3| (along - weights * along.element_sum()) * (side * scale);
    Mat3::from_cols(change(areas.x_axis), change(areas.y_axis), weights)
}

/// A triangle's corners in relative space, as columns.
pub fn triangle_points(
    placed: &Placed,
    stance: &Stance,
    cluster: &ClusterRef<'_>,
    corners: [u32; 3],
) -> Mat3 {
    let [a, b, c] = corners.map(|corner| placed.point(stance.position(cluster, corner)));
    Mat3::from_cols(a, b, c)
}

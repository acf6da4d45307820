//! Draws a small triangle. The twin of `raster/small.wgsl`.

use glam::{IVec2, IVec3, Vec2, Vec3Swizzles, Vec4Swizzles};

use crate::{
    Visibility,
    layout::{SUBPIXELS, Triangle},
    visibility::Paint,
};

impl Visibility {
    /// The vertices may wind either way.
    pub(crate) fn draw_small(&mut self, triangle: &Triangle, paint: &Paint<'_>) {
        let [a, b, c] = triangle.vertices.map(|vertex| vertex.xy().as_ivec2());
        let [depth_a, depth_b, depth_c] = triangle.vertices.map(|vertex| vertex.z);
        let area = (b - a).perp_dot(c - a);
        // Each edge is opposite the vertex in its place, and runs clockwise.
        let edges =
            [(b, c), (c, a), (a, b)].map(|(start, end)| (start, (end - start) * area.signum()));
        // The top-left rule: other edges do not own the pixel centres on them.
        let bias = IVec3::from(edges.map(|(_, delta)| i32::from((delta.y, -delta.x) > (0, 0))));
        let slopes = (Vec2::new(depth_b, depth_c) - depth_a) * (1.0 / area.abs() as f32);
        for y in triangle.low.y..=triangle.high.y {
            for x in triangle.low.x..=triangle.high.x {
                let center = IVec2::new(x, y) * SUBPIXELS as i32;
                let values =
                    IVec3::from(edges.map(|(start, delta)| delta.perp_dot(center - start)));
                if values.cmpge(bias).all() {
                    let weights = values.yz().as_vec2();
                    let depth = weights.x.mul_add(slopes.x, weights.y.mul_add(slopes.y, depth_a));
                    self.write_pixel(IVec2::new(x, y), depth.clamp(0.0, 1.0), paint);
                }
            }
        }
    }
}

//! Draws large triangles a row at a time. The twin of `raster/large.wgsl`.

use driftengine_cluster::layout::MAX_TRIANGLES;
use glam::{IVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{
    Visibility,
    layout::{
        CLUSTER_INDICES, SUBPIXELS, Triangle, about, anchor, exact_cross, is_snapped, orientation,
    },
    visibility::Paint,
};

/// The arguments of the one hardware draw. Queued triangles fill clusters of 128 in turn, and
/// each cluster is an instance.
pub fn hardware_draw(triangles: u32) -> [u32; 5] {
    [CLUSTER_INDICES, triangles.div_ceil(MAX_TRIANGLES), 0, 0, 0]
}

/// The queued triangle and its corner that a vertex of that draw stands for. `None` past the
/// last triangle, where the vertex is degenerate.
pub fn hardware_vertex(vertex: u32, slot: u32, triangles: u32) -> Option<(u32, u32)> {
    let index = slot * MAX_TRIANGLES + vertex / 3;
    (index < triangles).then_some((index, vertex % 3))
}

/// An order on vertices that puts snapped ones first.
fn precedes(a: Vec4, b: Vec4) -> bool {
    (b.w, a.x, a.y) < (a.w, b.x, b.y)
}

impl Visibility {
    /// Narrows `span`, a half-open range of row `y`, to the inside of an edge.
    fn clip_span(&self, span: Vec2, start: Vec4, end: Vec4, y: i32) -> Vec2 {
        let (first, second, side) =
            if precedes(start, end) { (start, end, 1.0) } else { (end, start, -1.0) };
        let origin = if is_snapped(first) { first.xy() } else { Vec2::ZERO };
        let [from, to] = [first, second].map(|vertex| about(origin.extend(0.0), vertex).xyw());
        let line = from.cross(to);
        let down = y as f32 * SUBPIXELS - origin.y;
        let at_origin = line.y.mul_add(down, line.z);
        if line.x == 0.0 {
            let inside = (at_origin * side, line.y * side) > (0.0, 0.0);
            return if inside { span } else { Vec2::ZERO };
        }

        let crossing = (origin.x - at_origin / line.x) / SUBPIXELS;
        let crossing = crossing.clamp(-1.0, self.size.x as f32);
        let split = if is_snapped(second) {
            // Small triangles test this edge exactly, so settle the nearest pixel as they do.
            let nearest = crossing.round_ties_even();
            let to_pixel = Vec2::new(nearest * SUBPIXELS - origin.x, down);
            nearest + f32::from(exact_cross(second.xy() - origin, to_pixel) * line.x < 0.0)
        } else {
            crossing.ceil()
        };
        if line.x * side > 0.0 {
            span.with_x(span.x.max(split))
        } else {
            span.with_y(span.y.min(split))
        }
    }

    pub(crate) fn draw_large(&mut self, triangle: &Triangle, paint: &Paint<'_>) {
        let Triangle { vertices, low, high } = *triangle;
        let origin = anchor(self.size, vertices);
        let [a, b, c] = vertices.map(|vertex| about(origin, vertex));
        let sum = a.z * b.xyw().cross(c.xyw())
            + b.z * c.xyw().cross(a.xyw())
            + c.z * a.xyw().cross(b.xyw());
        let plane = sum * (1.0 / orientation(self.size, vertices));
        // A sliver's plane is inexact, and must not stray nearer than the bounds that were culled.
        let (least, most) = if vertices.iter().all(|vertex| vertex.w > 1e-20) {
            let depths = Vec3::from(vertices.map(|vertex| vertex.z / vertex.w));
            (depths.min_element(), depths.max_element())
        } else {
            (-1.0, 2.0)
        };

        for y in low.y..=high.y {
            let whole = Vec2::new(low.x as f32, (high.x + 1) as f32);
            let span = (0..3).fold(whole, |span, edge| {
                self.clip_span(span, vertices[edge], vertices[(edge + 1) % 3], y)
            });
            let row_depth = plane.y.mul_add(y as f32 * SUBPIXELS - origin.y, plane.z + origin.z);
            for x in span.x as i32..span.y as i32 {
                let depth = plane.x.mul_add(x as f32 * SUBPIXELS - origin.x, row_depth);
                let depth = depth.clamp(least, most);
                if depth > 0.0 && depth <= 1.0 {
                    self.write_pixel(IVec2::new(x, y), depth, paint);
                }
            }
        }
    }
}

//! Transforms clusters and draws their small triangles. The twin of `raster/clusters.wgsl` and
//! the files that it calls.

use driftengine_cluster::{ClusterRef, layout::CORNER_BITS};
use driftengine_cull::{
    View,
    instance::{BLENDED, MASKED, TWO_SIDED},
    layout::Entry,
    view::to_screen,
};
use driftengine_scene::CpuScene;
use glam::{IVec2, IVec3, Vec2, Vec3, Vec3Swizzles, Vec4, Vec4Swizzles};

use crate::{
    Visibility,
    cutout::keeps,
    layout::{SUBPIXELS, Triangle, is_snapped, orientation},
    visibility::Paint,
};

/// A triangle narrower and lower than this is drawn by one invocation.
pub const SMALL_PIXELS: i32 = 16;
/// Vertices this near the screen's centre are snapped.
pub const GUARD_SUBPIXELS: f32 = 4_194_304.0;
/// Adding this to pixels within the guard rounds them to subpixels.
pub const ROUNDER: f32 = 3.0 * GUARD_SUBPIXELS / SUBPIXELS;

/// A point of relative space as a vertex of a [`Triangle`].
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

impl Visibility {
    /// Draws the cluster of an entry whose `link` is its label, with its material's alpha test.
    pub fn draw_cluster(&mut self, view: &View, scene: &CpuScene, entry: Entry) {
        let placed = scene.data().place(view, entry.instance);
        let cluster = ClusterRef::new(&scene.pool, entry.address);
        let material = scene.data().material(&placed, &cluster.header);
        let front = match placed.mirrored != (view.mirrored != 0) {
            _ if material >= TWO_SIDED || view.light != 0 => 0.0,
            true => 1.0,
            false => -1.0,
        };
        let stance = scene.data().present_stance(entry.instance);
        let vertex = |vertex| screen_vertex(view, placed.point(stance.position(&cluster, vertex)));
        let vertices: Vec<Vec4> = (0..cluster.header.vertices()).map(vertex).collect();
        for member in 0..cluster.header.triangles() {
            let corners = cluster.triangle(member).map(|corner| vertices[corner as usize]);
            let solid = material & (MASKED | BLENDED) == 0;
            let keeps = |pixel| solid || keeps(view, scene, entry, member, pixel);
            self.draw(
                corners,
                front,
                &Paint { id: entry.link << CORNER_BITS | member, keeps: &keeps },
            );
        }
    }

    /// Draws a triangle of [`screen_vertex`]es. `front` is 1 if front faces wind clockwise on the
    /// screen, -1 if they do not, and 0 to draw both sides.
    pub fn draw_triangle(&mut self, vertices: [Vec4; 3], front: f32, id: u32) {
        self.draw(vertices, front, &Paint { id, keeps: &|_| true });
    }

    fn draw(&mut self, mut vertices: [Vec4; 3], front: f32, paint: &Paint<'_>) {
        let Some((low, high)) = self.extent(vertices) else { return };
        let small = vertices.into_iter().all(is_snapped)
            && (high - low).max_element() < SMALL_PIXELS as f32 * SUBPIXELS;
        let low = (low / SUBPIXELS).ceil().as_ivec2().max(IVec2::ZERO);
        let high = (high / SUBPIXELS).floor().as_ivec2().min(self.size.as_ivec2() - 1);
        let area = orientation(self.size, vertices);
        if low.cmpgt(high).any() || area == 0.0 || area.is_nan() || area * front < 0.0 {
            return;
        }
        if small {
            return self.draw_small(&Triangle { vertices, low, high }, paint);
        }
        if area < 0.0 {
            vertices.swap(1, 2);
        }
        self.draw_large(&Triangle { vertices, low, high }, paint);
    }

    /// The corners of a box around what it may cover, in subpixels.
    fn extent(&self, vertices: [Vec4; 3]) -> Option<(Vec2, Vec2)> {
        let [a, b, c] = vertices.map(|vertex| vertex.xy() / vertex.w);
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        if vertices.into_iter().all(is_snapped) {
            Some((low, high))
        } else if vertices.into_iter().fold(!0, |all, vertex| all & self.outcode(vertex)) != 0 {
            None
        } else if vertices.iter().any(|vertex| vertex.w < 1e-20) {
            Some((Vec2::MIN, Vec2::MAX))
        } else {
            Some((low - SUBPIXELS, high + SUBPIXELS))
        }
    }

    /// A bit for each plane of the frustum that a vertex is beyond.
    fn outcode(&self, vertex: Vec4) -> u32 {
        let most = (self.size.as_vec2() * SUBPIXELS).extend(1.0) * vertex.w;
        let least = Vec3::new(-SUBPIXELS, -SUBPIXELS, 0.0) * vertex.w;
        vertex.xyz().cmplt(least).bitmask() | vertex.xyz().cmpgt(most).bitmask() << 3
    }

    /// The vertices may wind either way.
    fn draw_small(&mut self, triangle: &Triangle, paint: &Paint<'_>) {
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

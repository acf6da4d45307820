//! Transforms clusters, and shares their triangles out by size. The twin of `raster/clusters.wgsl`
//! and `raster/queue.wgsl`.

use driftengine_cluster::{ClusterRef, layout::CORNER_BITS};
use driftengine_cull::{
    View,
    instance::{BLENDED, MASKED, TWO_SIDED},
    layout::Entry,
};
use driftengine_scene::CpuScene;
use glam::{IVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{
    Visibility,
    cutout::keeps,
    layout::{SUBPIXELS, Triangle, is_snapped, orientation},
    vertex::{SMALL_PIXELS, screen_vertex},
    visibility::Paint,
};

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
}

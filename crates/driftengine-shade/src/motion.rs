//! Where each pixel was in the last frame. The twin of `shade/motion.wgsl` and `earlier.wgsl`.

use driftengine_cluster::ClusterRef;
use driftengine_cull::{
    instance::{Instance, Placed, Shape},
    view::to_screen,
};
use driftengine_raster::{
    Pixel,
    interpolate::{corner_areas, corner_weights, triangle_points},
};
use glam::{Vec2, Vec3, Vec4Swizzles};

use crate::CpuShade;

/// Far enough to be off any screen.
pub const LONGEST_MOTION: f32 = 65_536.0;

impl CpuShade<'_> {
    /// Each pixel's motion, in pixels.
    pub fn motion(&self) -> Vec<Vec2> {
        self.each_pixel(|pixel, _, seen| {
            let screen = pixel.extend(seen.depth).extend(1.0);
            let unmoved = [self.shading.previous_screen_from_screen * screen, screen];
            let [before, now] = self.then_and_now(pixel, seen).map_or(unmoved, |[before, now]| {
                [
                    to_screen(&self.shading.previous_screen_from_relative, before),
                    to_screen(&self.view.screen_from_relative, now),
                ]
            });
            let longest = Vec2::splat(LONGEST_MOTION);
            if before.w > 0.0 {
                (before.xy() / before.w - now.xy() / now.w).clamp(-longest, longest)
            } else {
                longest
            }
        })
    }

    /// A pixel's point then and now, both from this frame's camera, if its instance has changed.
    pub(crate) fn then_and_now(&self, pixel: Vec2, seen: Pixel) -> Option<[Vec3; 2]> {
        let label = (seen.depth > 0.0).then(|| self.labels[seen.label() as usize])?;
        let (scene, instance, drawn) =
            (self.scene.data(), label.instance, self.shading.previous_upload);
        let placed = scene.place(self.view, instance);
        let shape: Shape = scene.load(placed.shape);
        let moved = self.scene.looks[instance as usize].moved_at > drawn;
        (moved || shape.posed_at > drawn || shape.sways != 0).then(|| {
            let cluster = ClusterRef::new(scene.pool, label.cluster);
            let corners = cluster.triangle(seen.triangle());
            let now = triangle_points(&placed, &scene.present_stance(instance), &cluster, corners);
            let weights = corner_weights(&corner_areas(self.view, &now, pixel), Vec2::ZERO).z_axis;
            // Its place is the earlier one's, but its shape is the one that was drawn.
            let earlier =
                Instance { shape: placed.shape, ..self.scene.previous_instance(instance, drawn) };
            let stance = scene.stance_of(&earlier, drawn);
            let before =
                triangle_points(&Placed::new(self.view, &earlier), &stance, &cluster, corners);
            [before * weights, now * weights]
        })
    }
}

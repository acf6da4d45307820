//! Where each pixel was in the last frame. The twin of `shade/motion.wgsl`.

use driftengine_cull::{instance::Placed, view::to_screen};
use driftengine_raster::Pixel;
use glam::{Vec2, Vec4, Vec4Swizzles};

use crate::Shader;

/// Far enough to be off any screen.
pub const LONGEST_MOTION: f32 = 65_536.0;

impl Shader<'_> {
    /// Each pixel's motion, in pixels.
    pub fn motion(&self) -> Vec<Vec2> {
        self.each_pixel(|pixel, _, seen| {
            let screen = pixel.extend(seen.depth).extend(1.0);
            let before = self.moved_screen(screen, seen);
            let before = before.unwrap_or(self.shading.previous_screen_from_screen * screen);
            let longest = Vec2::splat(LONGEST_MOTION);
            if before.w > 0.0 {
                (before.xy() / before.w - pixel).clamp(-longest, longest)
            } else {
                longest
            }
        })
    }

    /// `None` unless the pixel's instance has moved.
    fn moved_screen(&self, screen: Vec4, seen: Pixel) -> Option<Vec4> {
        let instance = (seen.depth > 0.0).then(|| self.labels[seen.label() as usize].owner - 1)?;
        let drawn = self.shading.previous_upload;
        let now = self.scene.data().place(self.view, instance);
        let cofactors = now.cofactors(now.scale());
        let determinant = now.axes.x_axis.dot(cofactors.x_axis).abs();
        // A flattened instance has no inverse, and keeps the camera's motion.
        let moved = self.scene.looks[instance as usize].moved_at > drawn;
        (moved && determinant > 1e-6 * now.scale()).then(|| {
            let point = self.shading.relative_from_screen * screen;
            let local =
                cofactors.transpose() * (point.xyz() / point.w - now.translation) / determinant;
            let before = Placed::new(self.view, &self.scene.previous_instance(instance, drawn));
            to_screen(&self.shading.previous_screen_from_relative, before.point(local))
        })
    }
}

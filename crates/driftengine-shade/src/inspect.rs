//! The debug views. The twin of `shade/inspect.wgsl`.

use driftengine_cluster::layout::{Cluster, NO_GROUP};
use driftengine_cull::instance::{Placed, Shape};
use driftengine_post::tone::srgb_from_linear;
use driftengine_raster::Pixel;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{CpuShade, Show};

/// A number times this, modulo 2²⁴, is its colour as `0xRRGGBB`. The inverse is `0xb382c9`.
pub const COLOR_FACTOR: u32 = 0x9e_3779;

/// A colour that tells a number from its neighbours.
pub fn distinct_color(number: u32) -> Vec3 {
    let [_, bytes @ ..] = number.wrapping_mul(COLOR_FACTOR).to_be_bytes();
    Vec3::from(bytes.map(f32::from)) / 255.0
}

/// Blue at 0, through green, to red at 1.
pub fn heat_color(heat: f32) -> Vec3 {
    let peaks = Vec3::new(3.0, 2.0, 1.0);
    (1.5 - (4.0 * heat.clamp(0.0, 1.0) - peaks).abs()).clamp(Vec3::ZERO, Vec3::ONE)
}

impl CpuShade<'_> {
    /// The picture of any [`Show`].
    pub fn show(&self, show: Show) -> Vec<Vec4> {
        if show.is_lit() {
            return self.shade();
        }
        if let Some(gi) = self.gi.filter(|_| show == Show::Field) {
            return self.each_pixel(|pixel, _, _| self.field_color(&gi.field(), pixel));
        }
        self.each_pixel(|pixel, layers, solid| {
            let seen = layers.first().copied().filter(|_| show != Show::Overdraw).unwrap_or(solid);
            if seen.depth == 0.0 {
                return Vec3::ZERO.extend(self.shading.background.w);
            }
            self.inspect_surface(show, pixel, seen).extend(1.0)
        })
    }

    fn inspect_surface(&self, show: Show, pixel: Vec2, seen: Pixel) -> Vec3 {
        let pick =
            |linear: Vec3, display: Vec3| if self.format.for_display() { display } else { linear };
        let label = || self.labels[seen.label() as usize];
        let material = || self.surface_at(pixel, seen).material;
        match show {
            Show::Depth => {
                let point =
                    self.shading.relative_from_screen * pixel.extend(seen.depth).extend(1.0);
                let distance = self.shading.forward.dot(point.xyz()) / point.w;
                let grey =
                    self.shading.grey_distance / (self.shading.grey_distance + distance.max(0.0));
                pick(Vec3::splat(distance), Vec3::splat(grey))
            }
            Show::Normal => pick(material().normal, material().normal * 0.5 + 0.5),
            Show::Albedo | Show::Shaded | Show::Indirect | Show::Field => {
                pick(material().base_color, srgb_from_linear(material().base_color))
            }
            Show::Id => {
                let id = self.scene.looks[label().instance as usize].id;
                pick(Vec3::splat(id as f32), distinct_color(id))
            }
            Show::Clusters => distinct_color(!label().cluster),
            Show::Lod => {
                let placed = self.scene.data().place(self.view, label().instance);
                heat_color(self.coarseness(&placed, &self.scene.data().load(label().cluster)))
            }
            Show::Instances => distinct_color(!label().instance),
            Show::Overdraw => pick(Vec3::splat(seen.id as f32), heat_color(seen.id as f32 / 8.0)),
        }
    }

    /// A cluster's own error on a log scale: 0 for source triangles, 1 at the mesh's size.
    fn coarseness(&self, placed: &Placed, header: &Cluster) -> f32 {
        if header.finer_group == NO_GROUP {
            return 0.0;
        }
        let radius = self.scene.data().load::<Shape>(placed.shape).radius;
        (1.0 + (self.scene.data().own_error(placed, header) / radius).log2() / 14.0).clamp(0.1, 1.0)
    }
}

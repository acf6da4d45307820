//! Colours each pixel of the visibility buffer. The twin of `shade/shade.wgsl`.

use driftengine_cluster::{
    ClusterRef,
    layout::{Cluster, GROUP_BLOCKS, Group, NO_GROUP},
};
use driftengine_cull::{
    View,
    instance::{Placed, Shape},
    layout::Label,
};
use driftengine_raster::Pixel;
use driftengine_scene::CpuScene;
use glam::{Vec2, Vec3, Vec4};

use crate::{
    Look, Shading, Show,
    display::{distinct_color, heat_color, srgb_from_linear, tone_map},
    surface::Surface,
};

/// The side of a workgroup, in pixels.
pub const SHADE_TILE: u32 = 16;

/// All that shading a pixel reads, but the pixel.
#[derive(Clone, Copy, Debug)]
pub struct Shader<'a> {
    /// The camera.
    pub view: &'a View,
    /// The scene.
    pub scene: &'a CpuScene,
    /// What the pixels' labels stand for.
    pub labels: &'a [Label],
    /// The lighting, and what to show.
    pub look: &'a Look,
    /// Whether the picture holds sRGB and not linear values.
    pub for_display: bool,
}

impl Shader<'_> {
    /// The picture of a whole visibility buffer.
    pub fn shade(&self, visibility: &[Pixel]) -> Vec<Vec4> {
        let shading = Shading::new(self.look, self.view, self.for_display);
        let width = self.view.size.x;
        let pixel = |index: u32| Vec2::new((index % width) as f32, (index / width) as f32);
        let shade = |(index, &seen): (u32, &Pixel)| match self.look.show {
            Show::Shaded if seen.depth == 0.0 => shading.background,
            _ if seen.depth == 0.0 => Vec3::ZERO.extend(shading.background.w),
            _ => self.shade_pixel(&shading, pixel(index), seen).extend(1.0),
        };
        (0..).zip(visibility).map(shade).collect()
    }

    fn shade_pixel(&self, shading: &Shading, pixel: Vec2, seen: Pixel) -> Vec3 {
        let pick = |linear: Vec3, display: Vec3| if self.for_display { display } else { linear };
        let label = || self.labels[seen.label() as usize];
        let placed = || self.scene.data().place(self.view, label().owner - 1);
        let cluster = || ClusterRef::new(&self.scene.pool, label().cluster);
        let surface = || {
            Surface::at(self.view, self.scene.data(), pixel, &placed(), &cluster(), seen.triangle())
        };
        match self.look.show {
            Show::Shaded => {
                let radiance = radiance(shading, &surface());
                pick(radiance, srgb_from_linear(tone_map(radiance * shading.exposure)))
            }
            Show::Depth => {
                let screen = pixel.extend(seen.depth).extend(1.0);
                let distance = shading.distance_numerator.dot(screen)
                    / shading.distance_denominator.dot(screen);
                let grey = shading.grey_distance / (shading.grey_distance + distance.max(0.0));
                pick(Vec3::splat(distance), Vec3::splat(grey))
            }
            Show::Normal => {
                let normal = surface().normal;
                pick(normal, normal * 0.5 + 0.5)
            }
            Show::Albedo => {
                let albedo = surface().reflectance.base_color;
                pick(albedo, srgb_from_linear(albedo))
            }
            Show::Id => {
                let id = self.scene.looks[label().owner as usize - 1].id;
                pick(Vec3::splat(id as f32), distinct_color(id))
            }
            Show::Clusters => distinct_color(label().cluster),
            Show::Lod => heat_color(self.coarseness(&placed(), &cluster().header)),
            Show::Instances => distinct_color(label().owner - 1),
            Show::Overdraw => pick(Vec3::splat(seen.id as f32), heat_color(seen.id as f32 / 8.0)),
        }
    }

    /// A cluster's own error on a log scale: 0 for source triangles, 1 at the mesh's size.
    fn coarseness(&self, placed: &Placed, header: &Cluster) -> f32 {
        if header.finer_group == NO_GROUP {
            return 0.0;
        }
        let shape: Shape = self.scene.data().load(placed.shape);
        let group: Group = self.scene.data().load(shape.groups + header.finer_group * GROUP_BLOCKS);
        (1.0 + (group.error / shape.radius).log2() / 14.0).clamp(0.1, 1.0)
    }
}

fn radiance(shading: &Shading, surface: &Surface) -> Vec3 {
    let direct = surface.reflectance.reflected(surface.normal, surface.to_eye, shading.to_sun);
    let ambient = shading.ground.lerp(shading.sky, 0.5 + 0.5 * surface.normal.y);
    direct * shading.sun + ambient * surface.reflectance.base_color + surface.emissive
}

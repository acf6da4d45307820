//! Lights each pixel of the visibility buffer. The twin of `shade/shade.wgsl` and `layers.wgsl`.

use driftengine_cull::{View, layout::Label};
use driftengine_gi::{CpuGi, guide::places};
use driftengine_lighting::{Environment, punctual::PunctualLight};
use driftengine_post::{PictureFormat, present::present};
use driftengine_raster::{Pixel, Visibility};
use driftengine_scene::CpuScene;
use driftengine_shadow::lookup::Lookup;
use glam::{UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::Shading;

/// The most blended surfaces at a pixel: the farthest, and the nearest of the rest.
pub const MOST_LAYERS: u32 = 32;
/// Blended surfaces are left out behind layers that let through less than this.
pub const LEAST_PASSED: f32 = 0.001;

/// All that the shading kernels read.
#[derive(Clone, Copy, Debug)]
pub struct CpuShade<'a> {
    /// The camera.
    pub view: &'a View,
    /// The frame's settings.
    pub shading: &'a Shading,
    /// The scene.
    pub scene: &'a CpuScene,
    /// What the rasterisers drew.
    pub visibility: &'a Visibility,
    /// What its labels stand for.
    pub labels: &'a [Label],
    /// The lights.
    pub lights: &'a [PunctualLight],
    /// Their maps.
    pub shadows: Option<Lookup<'a>>,
    /// The environment.
    pub environment: &'a Environment,
    /// The indirect light. Without it the environment is unoccluded.
    pub gi: Option<&'a CpuGi>,
    /// What the picture holds.
    pub format: PictureFormat,
}

impl CpuShade<'_> {
    /// The lit picture.
    pub fn shade(&self) -> Vec<Vec4> {
        self.each_pixel(|pixel, layers, solid| {
            let radiance = self.pixel_radiance(pixel, layers, solid);
            present(self.format, radiance, self.shading.exposure, self.shading.background)
        })
    }

    /// Calls `color` with each pixel's place, its blended surfaces from the nearest, and its solid one.
    pub(crate) fn each_pixel<T>(&self, color: impl Fn(Vec2, &[Pixel], Pixel) -> T) -> Vec<T> {
        places(self.view.size).map(|pixel| self.at_pixel(pixel, &color)).collect()
    }

    pub(crate) fn at_pixel<T>(
        &self,
        pixel: UVec2,
        color: impl Fn(Vec2, &[Pixel], Pixel) -> T,
    ) -> T {
        let index = (pixel.y * self.view.size.x + pixel.x) as usize;
        let lists = self.visibility.fragments.as_ref();
        let mut layers = lists.map_or(Vec::new(), |lists| lists[index].clone());
        layers.sort_by_key(|layer| std::cmp::Reverse((layer.depth.to_bits(), layer.id)));
        color(pixel.as_vec2(), &layers, self.visibility.pixels[index])
    }

    /// Premultiplied by coverage.
    fn pixel_radiance(&self, pixel: Vec2, layers: &[Pixel], solid: Pixel) -> Vec4 {
        let (mut radiance, mut passed) = (Vec3::ZERO, Vec3::ONE);
        let mut add = |seen: Pixel| {
            let lit = self.light_surface(pixel, &self.surface_at(pixel, seen), !layers.is_empty());
            radiance += passed * lit.radiance;
            passed *= lit.passes;
            passed.max_element() >= LEAST_PASSED
        };
        // The farthest is often the wall behind all the rest.
        let (nearest, rest) = layers.split_at(layers.len().min(MOST_LAYERS as usize - 1));
        nearest.iter().chain(rest.last()).all(|&layer| add(layer));
        if solid.depth > 0.0 {
            add(solid);
        }
        if self.shading.shows_environment == 0 {
            // One alpha can only let through what all channels do, so the rest is added here.
            let least = passed.min_element();
            return (radiance + (passed - least) * self.shading.backdrop).extend(1.0 - least);
        }
        let (near, eye) =
            (self.shading.relative_from_screen * pixel.extend(1.0).extend(1.0), self.view.eye);
        (radiance + passed * self.environment.background(near.xyz() * eye.w - eye.xyz() * near.w))
            .extend(1.0)
    }
}

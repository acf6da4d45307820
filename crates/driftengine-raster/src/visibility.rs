//! The visibility buffer. The twin of `raster/wide.wgsl` and `raster/narrow.wgsl`.

use driftengine_cull::View;
use glam::{IVec2, UVec2};

use crate::Pixel;

/// What a pixel's [`id`](Pixel::id) ends up as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Writes {
    /// The nearest triangle's, and the greatest of those that tie.
    #[default]
    Ids = 1,
    /// The number of triangles drawn there.
    Counts = 2,
}

/// A visibility buffer on the CPU.
#[derive(Clone, Debug)]
pub struct Visibility {
    /// Row by row.
    pub pixels: Vec<Pixel>,
    pub(crate) size: UVec2,
    writes: Writes,
}

impl Visibility {
    /// One with nothing drawn.
    pub fn new(view: &View, writes: Writes) -> Self {
        let pixels = vec![Pixel::default(); view.size.element_product() as usize];
        Self { pixels, size: view.size, writes }
    }

    pub(crate) fn write_pixel(&mut self, at: IVec2, depth: f32, id: u32) {
        let pixel = &mut self.pixels[at.y as usize * self.size.x as usize + at.x as usize];
        if self.writes == Writes::Counts {
            *pixel = Pixel { id: pixel.id + 1, depth: pixel.depth.max(depth) };
        } else if (depth, id) > (pixel.depth, pixel.id) {
            *pixel = Pixel { id, depth };
        }
    }
}

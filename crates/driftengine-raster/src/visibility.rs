//! What the rasterisers write. The twin of `atomic64`, `atomic32`, `depths` and `fragments` in WGSL.

use driftengine_cull::View;
use glam::{IVec2, UVec2};

use crate::Pixel;

/// What a pixel holds beside its depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Writes {
    /// Nothing. A light's buffer has one word a pixel, and a camera's first sweep leaves its ids alone.
    Depths,
    /// The nearest triangle's id, and the greatest of those that tie.
    #[default]
    Ids,
    /// The number of triangles drawn there.
    Counts,
}

/// What a triangle's pixels get, and which of them do.
pub(crate) struct Paint<'a> {
    pub(crate) id: u32,
    pub(crate) keeps: &'a dyn Fn(IVec2) -> bool,
}

/// One view's visibility buffer on the CPU.
#[derive(Clone, Debug)]
pub struct Visibility {
    /// Row by row.
    pub pixels: Vec<Pixel>,
    /// While this is `Some`, what is drawn in front of a pixel joins its list instead.
    pub fragments: Option<Vec<Vec<Pixel>>>,
    pub(crate) size: UVec2,
    writes: Writes,
}

impl Visibility {
    /// One with nothing drawn.
    pub fn new(view: &View, writes: Writes) -> Self {
        let pixels = vec![Pixel::default(); view.size.element_product() as usize];
        Self { pixels, fragments: None, size: view.size, writes }
    }

    /// Makes what is drawn from now on blended.
    pub fn start_fragments(&mut self) {
        self.fragments = Some(vec![Vec::new(); self.pixels.len()]);
    }

    pub(crate) fn write_pixel(&mut self, at: IVec2, depth: f32, paint: &Paint<'_>) {
        let Some(id) = (paint.keeps)(at).then_some(paint.id) else { return };
        let index = at.y as usize * self.size.x as usize + at.x as usize;
        let pixel = &mut self.pixels[index];
        match (&mut self.fragments, self.writes) {
            (Some(lists), _) if depth >= pixel.depth => lists[index].push(Pixel { id, depth }),
            (None, Writes::Depths) => pixel.depth = pixel.depth.max(depth),
            (None, Writes::Counts) => {
                *pixel = Pixel { id: pixel.id + 1, depth: pixel.depth.max(depth) }
            }
            (None, Writes::Ids) if (depth, id) > (pixel.depth, pixel.id) => {
                *pixel = Pixel { id, depth }
            }
            _ => {}
        }
    }
}

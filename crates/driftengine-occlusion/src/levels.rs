//! The depths and their farthest-depth pyramid, laid out for vector loads.
//!
//! This is not `driftengine_depth::Pyramid`, whose layout is the GPU's: here the finest level is
//! kept, nothing is allocated per frame, and sizes round up, so lookups need no clamping.

use driftengine_depth::convention::CLEAR;
use glam::UVec2;
use wide::{f32x4, f32x8};

/// Rows are a whole number of blocks of this many texels.
pub(crate) const BLOCK: usize = 8;

/// How far each texel of a block is from its first.
pub(crate) const BLOCK_OFFSETS: f32x8 = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);

/// What lies past the edge of a level. It is never the farthest, and drawing leaves it alone.
const PADDING: f32 = f32::INFINITY;

/// When the first look fails, the second is this many levels finer.
const REFINEMENT: u32 = 2;

/// Texels from `(left, top)` to `(right, bottom)`, inclusive and within the buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Rect {
    pub left: u32,
    pub top: u32,
    pub right: u32,
    pub bottom: u32,
}

impl Rect {
    #[inline]
    fn at(self, level: u32) -> [usize; 4] {
        let Self { left, top, right, bottom } = self;
        let at = |texel: u32| (texel >> level) as usize;
        [at(left), at(top), at(right), at(bottom)]
    }
}

#[derive(Clone, Debug)]
struct Level {
    size: UVec2,
    stride: usize,
    texels: Vec<f32>,
}

impl Level {
    fn new(size: UVec2) -> Self {
        let stride = (size.x as usize).next_multiple_of(BLOCK);
        // The spare row completes an odd height's last pair, and takes loads that overrun.
        Self { size, stride, texels: vec![PADDING; stride * (size.y as usize + 1)] }
    }

    /// The four texels from `(x, y)` rightwards.
    #[inline]
    fn load(&self, x: usize, y: usize) -> f32x4 {
        let start = y * self.stride + x;
        let mut texels = [0.0; 4];
        texels.copy_from_slice(&self.texels[start..start + 4]);
        f32x4::from_array(texels)
    }

    fn reduce(&mut self, source: &Self) {
        let pairs = source.texels.chunks_exact(2 * source.stride);
        for (row, pair) in self.texels.chunks_exact_mut(self.stride).zip(pairs) {
            let (upper, lower) = pair.split_at(source.stride);
            let blocks = upper.as_chunks::<BLOCK>().0.iter().zip(lower.as_chunks::<BLOCK>().0);
            for (texels, (&upper, &lower)) in row.as_chunks_mut::<4>().0.iter_mut().zip(blocks) {
                let [a, b, c, d, e, f, g, h] =
                    f32x8::from_array(upper).fast_min(lower.into()).to_array();
                *texels = f32x4::from_array([a, c, e, g]).fast_min([b, d, f, h].into()).to_array();
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Levels(Vec<Level>);

impl Levels {
    pub fn new(size: UVec2) -> Self {
        let halve = |size: &UVec2| (size.max_element() > 1).then(|| (*size + 1) / 2);
        let mut levels = Self(std::iter::successors(Some(size), halve).map(Level::new).collect());
        levels.clear();
        levels
    }

    pub fn size(&self) -> UVec2 {
        self.0[0].size
    }

    /// A row of the finest level.
    pub fn row(&self, y: usize) -> &[f32] {
        let Level { size, stride, texels } = &self.0[0];
        &texels[y * stride..][..size.x as usize]
    }

    /// A row of the finest level, with its padding.
    #[inline]
    pub fn blocks_mut(&mut self, y: usize) -> &mut [[f32; BLOCK]] {
        let Level { stride, texels, .. } = &mut self.0[0];
        texels[y * *stride..][..*stride].as_chunks_mut().0
    }

    /// Clears the finest level.
    pub fn clear(&mut self) {
        let Level { size, stride, texels } = &mut self.0[0];
        for row in texels.chunks_exact_mut(*stride).take(size.y as usize) {
            row[..size.x as usize].fill(CLEAR);
        }
    }

    /// Builds the other levels from the finest.
    pub fn reduce(&mut self) {
        for level in 1..self.0.len() {
            let (finer, coarser) = self.0.split_at_mut(level);
            coarser[0].reduce(&finer[level - 1]);
        }
    }

    /// Whether all of `rect` is proven strictly nearer than `nearest`, which is at least `CLEAR`.
    #[inline]
    pub fn hides(&self, rect: Rect, nearest: f32) -> bool {
        // The finest level at which a rectangle this large always fits in 4x4 texels.
        let extent = (rect.right - rect.left).max(rect.bottom - rect.top);
        let index = u32::BITS - (extent.saturating_sub(1) / 3).leading_zeros();
        let level = &self.0[index as usize];
        let [left, top, right, bottom] = rect.at(index);

        // Repeating the last row is cheaper than a branch on the height.
        let row = |step: usize| level.load(left, (top + step).min(bottom));
        let farthest = row(0).fast_min(row(1)).fast_min(row(2).fast_min(row(3)));
        are_nearer(farthest, right - left + 1, nearest)
            || index > 0 && self.hides_at(index.saturating_sub(REFINEMENT), rect, nearest)
    }

    fn hides_at(&self, index: u32, rect: Rect, nearest: f32) -> bool {
        let level = &self.0[index as usize];
        let [left, top, right, bottom] = rect.at(index);
        (top..bottom + 1).all(|y| {
            (left..right + 1)
                .step_by(4)
                .all(|x| are_nearer(level.load(x, y), (right - x + 1).min(4), nearest))
        })
    }
}

/// Whether the first `count` of `depths` are strictly nearer than `nearest`.
#[inline]
fn are_nearer(depths: f32x4, count: usize, nearest: f32) -> bool {
    depths.simd_gt(f32x4::splat(nearest)).to_bitmask().trailing_ones() as usize >= count
}

//! The depths and their farthest-depth pyramid, laid out for vector instructions.
//!
//! This is not `driftengine_depth::Pyramid`, whose layout is the GPU's. Here the finest level is
//! kept and nothing is allocated per frame. Sizes round up and all levels share one stride, so a
//! texel's address needs neither a clamp nor a table, and four are found at once.

use driftengine_depth::convention::CLEAR;
use glam::UVec2;
use wide::{f32x4, f32x8, i32x4};

/// Rows are a whole number of blocks of this many texels.
pub(crate) const BLOCK: usize = 8;

/// How far each texel of a block is from its first.
pub(crate) const BLOCK_OFFSETS: f32x8 = f32x8::from_array([0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);

/// What lies past the edge of a level. It is never the farthest, and drawing leaves it alone.
const PADDING: f32 = f32::INFINITY;

/// Rows between levels. They absorb the rounding of heights, complete an odd height's last pair,
/// and take loads that overrun.
const GAP: u32 = 3;

/// A close look reads at most this many texels across, and down.
const CLOSE_SPAN: u32 = 16;

const MANTISSA_BITS: i32 = f32::MANTISSA_DIGITS as i32 - 1;
const EXPONENT_BIAS: i32 = f32::MAX_EXP - 1;

/// Texels from `(left, top)` to `(right, bottom)`, inclusive and within the buffer.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Rect<T> {
    pub left: T,
    pub top: T,
    pub right: T,
    pub bottom: T,
}

impl<T> Rect<T> {
    #[inline(always)]
    pub fn map<U>(self, change: impl Fn(T) -> U) -> Rect<U> {
        let Self { left, top, right, bottom } = self;
        Rect { left: change(left), top: change(top), right: change(right), bottom: change(bottom) }
    }
}

/// Where to read four rectangles, each at a level where it spans at most 4x4 texels.
#[derive(Clone, Copy, Default)]
pub(crate) struct Glances {
    /// The first texel of each row. Repeating the last row is cheaper than a branch on the height.
    rows: [i32x4; 4],
    /// The number of columns, less one.
    extent: i32x4,
}

#[derive(Clone, Debug)]
pub(crate) struct Levels {
    size: UVec2,
    stride: usize,
    texels: Vec<f32>,
}

impl Levels {
    pub fn new(size: UVec2) -> Self {
        let stride = (size.x as usize).next_multiple_of(BLOCK);
        let mut levels = Self { size, stride, texels: Vec::new() };
        levels.texels = vec![PADDING; levels.start(levels.coarsest() + 1)];
        levels.clear();
        levels
    }

    pub fn size(&self) -> UVec2 {
        self.size
    }

    fn coarsest(&self) -> u32 {
        self.size.max_element().next_power_of_two().ilog2()
    }

    /// The index of a level's first texel.
    fn start(&self, level: u32) -> usize {
        let all = 2 * self.size.y;
        (all - (all >> level) + GAP * level) as usize * self.stride
    }

    /// A row of the finest level.
    pub fn row(&self, y: usize) -> &[f32] {
        &self.texels[y * self.stride..][..self.size.x as usize]
    }

    /// A row of the finest level, with its padding.
    #[inline]
    pub fn blocks_mut(&mut self, y: usize) -> &mut [[f32; BLOCK]] {
        self.texels[y * self.stride..][..self.stride].as_chunks_mut().0
    }

    /// Clears the finest level.
    pub fn clear(&mut self) {
        for row in self.texels.chunks_exact_mut(self.stride).take(self.size.y as usize) {
            row[..self.size.x as usize].fill(CLEAR);
        }
    }

    /// Builds the other levels from the finest.
    pub fn reduce(&mut self) {
        let (stride, mut size) = (self.stride, self.size);
        for level in 0..self.coarsest() {
            size = (size + 1) / 2;
            let (from, to) = (self.start(level), self.start(level + 1));
            let (finer, coarser) = self.texels.split_at_mut(to);
            let rows = coarser.chunks_exact_mut(stride).take(size.y as usize);
            for (row, pair) in rows.zip(finer[from..].chunks_exact(2 * stride)) {
                let (upper, lower) = pair.split_at(stride);
                reduce_row(&mut row[..(size.x as usize).next_multiple_of(4)], upper, lower);
            }
        }
    }

    /// Prepares a quick look at four rectangles. A lane that is off the buffer gets nonsense.
    #[inline(always)]
    pub fn glances(&self, rects: Rect<i32x4>) -> Glances {
        // The least level with extent <= 3 << level is the exponent of just under 2/3 of the extent.
        let rects = rects.map(f32x4::from_i32x4);
        let extent = (rects.right - rects.left).fast_max(rects.bottom - rects.top);
        let bits = (extent * 0.66666).fast_max(f32x4::ONE).to_bits().cast_signed();
        let level = (bits >> MANTISSA_BITS) - EXPONENT_BIAS;
        // Not every CPU can shift each lane by its own amount, so this multiplies instead.
        let scale = (i32x4::splat(EXPONENT_BIAS) - level) << MANTISSA_BITS;
        let shifted =
            |texel: f32x4| (texel * f32x4::from_bits(scale.cast_unsigned())).fast_trunc_int();
        let Rect { left, top, right, bottom } = rects.map(shifted);

        let (all, stride) = (2 * self.size.y as i32, i32x4::splat(self.stride as i32));
        let start = i32x4::splat(all) - shifted(f32x4::splat(all as f32)) + level * GAP as i32;
        let (first, height) = ((start + top) * stride + left, bottom - top);
        let below = |row: i32x4, step| row + (stride & height.simd_gt(i32x4::splat(step)));
        let second = below(first, 0);
        let third = below(second, 1);
        Glances { rows: [first, second, third, below(third, 2)], extent: right - left }
    }

    /// Whether a quick look proves a lane's rectangle strictly nearer than `nearest`. If so,
    /// [`Levels::hides`] agrees.
    #[inline(always)]
    pub fn hides_at_a_glance(&self, glances: &Glances, lane: usize, nearest: f32) -> bool {
        let row = |step: usize| self.load(glances.rows[step].as_array()[lane] as u32 as usize);
        let farthest = row(0).fast_min(row(1)).fast_min(row(2).fast_min(row(3)));
        count_nearer(farthest, nearest) > glances.extent.as_array()[lane] as u32
    }

    /// Whether a close look proves `rect` strictly nearer than `nearest`, which is at least `CLEAR`.
    pub fn hides(&self, rect: Rect<u32>, nearest: f32) -> bool {
        let extent = (rect.right - rect.left).max(rect.bottom - rect.top);
        let level = u32::BITS - (extent.saturating_sub(1) / (CLOSE_SPAN - 1)).leading_zeros();
        let Rect { left, top, right, bottom } = rect.map(|texel| texel >> level);
        (top..bottom + 1).all(|y| {
            let row = self.start(level) + y as usize * self.stride;
            (left..right + 1)
                .step_by(4)
                .all(|x| count_nearer(self.load(row + x as usize), nearest) > (right - x).min(3))
        })
    }

    #[inline(always)]
    fn load(&self, index: usize) -> f32x4 {
        let mut texels = [0.0; 4];
        texels.copy_from_slice(&self.texels[index..index + 4]);
        texels.into()
    }
}

fn reduce_row(row: &mut [f32], upper: &[f32], lower: &[f32]) {
    let blocks = upper.as_chunks::<BLOCK>().0.iter().zip(lower.as_chunks::<BLOCK>().0);
    for (texels, (&upper, &lower)) in row.as_chunks_mut::<4>().0.iter_mut().zip(blocks) {
        let [a, b, c, d, e, f, g, h] = f32x8::from(upper).fast_min(lower.into()).to_array();
        *texels = f32x4::from([a, c, e, g]).fast_min([b, d, f, h].into()).to_array();
    }
}

/// How many of `depths`, from the first, are strictly nearer than `nearest`.
#[inline(always)]
fn count_nearer(depths: f32x4, nearest: f32) -> u32 {
    depths.simd_gt(f32x4::splat(nearest)).to_bitmask().trailing_ones()
}

#[cfg(test)]
mod tests {
    use glam::uvec2;

    use super::*;

    /// One cleared texel in a full buffer: inside a rectangle it must be found, and far outside not.
    #[test]
    fn both_looks_find_a_lone_hole() {
        let mut rng = fastrand::Rng::with_seed(1);
        for size in [uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(8192, 3), uvec2(129, 97)] {
            let mut levels = Levels::new(size);
            for _ in 0..500 {
                let mut texel = || uvec2(rng.u32(..size.x), rng.u32(..size.y));
                let (hole, a, b) = (texel(), texel(), texel());
                levels.clear();
                levels.texels.iter_mut().filter(|it| **it == CLEAR).for_each(|it| *it = 0.5);
                levels.blocks_mut(hole.y as usize).as_flattened_mut()[hole.x as usize] = CLEAR;
                levels.reduce();

                for (low, high) in [(a.min(b), a.max(b)), (a.min(hole), a.max(hole))] {
                    let rect = Rect { left: low.x, top: low.y, right: high.x, bottom: high.y };
                    let glances = levels.glances(rect.map(|side| i32x4::splat(side as i32)));
                    let quick = levels.hides_at_a_glance(&glances, 0, 0.25);
                    let close = levels.hides(rect, 0.25);
                    let distance = hole.chebyshev_distance(hole.clamp(low, high));
                    assert!(!close || distance > 0, "{rect:?} missed {hole} in {size}");
                    assert!(close || !quick, "{rect:?} with {hole} in {size}");
                    assert!(quick || distance <= (high - low).max_element(), "{rect:?} in {size}");
                }
            }
        }
    }
}

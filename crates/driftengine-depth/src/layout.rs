//! What the pyramid's shaders and the CPU share.
//!
//! The buffer is a [`PyramidHeader`], then the `f32` texels of levels 1 and up, row by row. Level 0
//! is the source and is not stored.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

/// The most levels that a pyramid stores.
pub const PYRAMID_MAX_LEVELS: u32 = 21;

/// The longest side of a source.
pub const MAX_SIDE: u32 = 1 << PYRAMID_MAX_LEVELS;

/// The most texels along each axis that one occlusion test reads.
pub const PYRAMID_SPAN: u32 = 4;

/// The levels that one dispatch makes.
pub const LEVELS_PER_DISPATCH: u32 = 5;

/// The levels of the pyramid of a source of this `size`, counting the source.
pub fn level_count(size: UVec2) -> u32 {
    size.max_element().max(1).ilog2() + 1
}

/// The size of a level: each is half the last, rounded down, and at least 1.
pub fn level_size(size: UVec2, level: u32) -> UVec2 {
    size.map(|side| side.unbounded_shr(level).max(1))
}

/// The start of a pyramid's buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct PyramidHeader {
    /// The source's width.
    pub width: u32,
    /// The source's height.
    pub height: u32,
    /// The levels stored. A 1x1 source has one, which repeats it.
    pub levels: u32,
    /// Where among the texels each level starts, level 1 first.
    pub offsets: [u32; PYRAMID_MAX_LEVELS as usize],
}

impl PyramidHeader {
    /// The header for a source of this `size`. `None` if a side is 0 or over [`MAX_SIDE`], or if a
    /// `u32` cannot number its pixels.
    pub fn new(size: UVec2) -> Option<Self> {
        size.x.checked_mul(size.y).filter(|&area| area > 0 && size.max_element() <= MAX_SIDE)?;
        let levels = (level_count(size) - 1).max(1);
        let mut offsets = [0; PYRAMID_MAX_LEVELS as usize];
        for level in 1..levels {
            offsets[level as usize] =
                offsets[level as usize - 1] + level_size(size, level).element_product();
        }
        Some(Self { width: size.x, height: size.y, levels, offsets })
    }

    /// The source's size.
    pub fn size(&self) -> UVec2 {
        UVec2::new(self.width, self.height)
    }

    /// The texels of all stored levels.
    pub fn texel_count(&self) -> u32 {
        self.offsets[self.levels as usize - 1] + 1
    }

    /// The size of the whole buffer.
    pub fn buffer_bytes(&self) -> u64 {
        size_of::<Self>() as u64 + u64::from(self.texel_count()) * 4
    }
}

/// The work of one dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Reduction {
    /// The size of the level that it reads.
    pub size: UVec2,
    /// The word that holds the first pixel's depth, when the source is a buffer or a level.
    pub source_offset: u32,
    /// Words from one pixel to the next, when the source is a buffer.
    pub source_stride: u32,
    /// 1 when the source is a conventional texture.
    pub flip: u32,
    /// The levels that it makes.
    pub levels: u32,
    /// Where among the texels the first of them starts.
    pub offset: u32,
    /// Unused.
    pub padding: u32,
}

impl Reduction {
    /// The dispatch that reads `level`, which must be below `header.levels`. A source buffer is
    /// taken to have one word a pixel.
    pub fn new(header: &PyramidHeader, level: u32) -> Self {
        Self {
            size: level_size(header.size(), level),
            source_offset: header.offsets[level.saturating_sub(1) as usize],
            source_stride: 1,
            levels: (header.levels - level).min(LEVELS_PER_DISPATCH),
            offset: header.offsets[level as usize],
            ..Self::default()
        }
    }

    /// Its workgroups. Along each axis they take two texels of the fifth level, except that the
    /// last texel has one to itself.
    pub fn groups(&self) -> UVec2 {
        level_size(self.size, LEVELS_PER_DISPATCH) / 2 + 1
    }
}

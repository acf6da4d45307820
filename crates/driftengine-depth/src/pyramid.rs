//! The pyramid on the CPU. The twin of `depth/pyramid.wgsl`.

use glam::UVec2;

use crate::{
    convention::{FAR, flip_depth, is_nearer},
    layout::{PYRAMID_SPAN, PyramidHeader, level_size},
    reduce::reduce,
};

/// Ever coarser copies of a depth buffer, whose texels hold the farthest depth under them.
///
/// Each level is half the last, rounded down. Where a side is odd, the last texel also covers the
/// one left over. Level 0 is the source, which is not kept.
#[derive(Clone, Debug, PartialEq)]
pub struct Pyramid {
    header: PyramidHeader,
    texels: Vec<f32>,
}

impl Pyramid {
    /// The pyramid of a reversed-Z `depth` buffer, given row by row.
    ///
    /// # Panics
    /// If `depth` is not `size` pixels, or [`PyramidHeader::new`] refuses that size.
    pub fn build(depth: &[f32], size: UVec2) -> Self {
        let header = PyramidHeader::new(size)
            .unwrap_or_else(|| panic!("a source of size {size} is empty or too large"));
        assert_eq!(depth.len(), size.element_product() as usize, "the pixels of a {size} source");
        let mut texels = reduce(depth, size);
        for level in 1..header.levels {
            let source = &texels[header.offsets[level as usize - 1] as usize..];
            texels.extend(reduce(source, level_size(size, level)));
        }
        Self { header, texels }
    }

    /// The pyramid of a conventional map (0 near), flipped. Test it with depths from a matrix that
    /// [`flip_matrix`](crate::convention::flip_matrix) has flipped likewise.
    ///
    /// # Panics
    /// As [`Pyramid::build`] does.
    pub fn from_shadow_map(depth: &[f32], size: UVec2) -> Self {
        Self::build(&depth.iter().copied().map(flip_depth).collect::<Vec<_>>(), size)
    }

    /// The source's size, and the levels stored.
    pub fn header(&self) -> &PyramidHeader {
        &self.header
    }

    /// A stored level's size and its texels, row by row. The first is level 1.
    pub fn level(&self, level: u32) -> Option<(UVec2, &[f32])> {
        (1..=self.header.levels).contains(&level).then(|| {
            let size = level_size(self.header.size(), level);
            let offset = self.header.offsets[level as usize - 1] as usize;
            (size, &self.texels[offset..][..size.element_product() as usize])
        })
    }

    /// Whether everything in the source's pixels from `low` to `high`, inclusive, is proven to be
    /// strictly nearer than `nearest`.
    ///
    /// It reads the finest level at which the rectangle spans at most 4x4 texels. Corners past the
    /// edge are clamped. A cleared pixel hides nothing; an inverted rectangle and NaN are never
    /// hidden.
    pub fn hides(&self, low: UVec2, high: UVec2, nearest: f32) -> bool {
        if low.cmpgt(high).any() {
            return false;
        }
        let size = self.header.size();
        let texel = |pixel: UVec2, level: u32| (pixel >> level).min(level_size(size, level) - 1);

        let mut level = 1;
        while (texel(high, level) - texel(low, level)).max_element() >= PYRAMID_SPAN {
            level += 1;
        }
        let (first, last) = (texel(low, level), texel(high, level));

        let offset = self.header.offsets[level as usize - 1];
        let width = level_size(size, level).x;
        (first.y..=last.y).all(|y| {
            let row = &self.texels[(offset + y * width) as usize..];
            row[first.x as usize..=last.x as usize]
                .iter()
                .all(|&farthest| is_nearer(farthest, nearest) && is_nearer(farthest, FAR))
        })
    }

    /// Exactly what the GPU's buffer holds for the same source.
    pub fn to_words(&self) -> Vec<u32> {
        let header = bytemuck::cast_slice(std::slice::from_ref(&self.header));
        [header, bytemuck::cast_slice(&self.texels)].concat()
    }
}

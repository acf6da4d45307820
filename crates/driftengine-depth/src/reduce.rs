//! Halving a level. The twin of `depth/reduce.wgsl`, without its tiling.

use glam::UVec2;

use crate::{convention::farther, layout::level_size};

/// The level after `source`, which is `size` pixels, row by row.
pub(crate) fn reduce(source: &[f32], size: UVec2) -> Vec<f32> {
    let half = level_size(size, 1);
    let (width, last_row) = (half.x as usize, half.y as usize - 1);
    let mut texels = vec![f32::INFINITY; half.element_product() as usize];
    for (y, pixels) in source.chunks_exact(size.x as usize).enumerate() {
        let row = &mut texels[(y / 2).min(last_row) * width..][..width];
        let (pairs, leftover) = pixels.as_chunks();
        for (farthest, &[left, right]) in row.iter_mut().zip(pairs) {
            *farthest = farther(*farthest, farther(left, right));
        }
        if let [depth] = *leftover {
            row[width - 1] = farther(row[width - 1], depth);
        }
    }
    texels
}

//! Making mip levels.

use driftengine_model::Image;
use glam::{Vec3, Vec4};
use rayon::prelude::*;

use crate::srgb::{SRGB, Srgb};

/// Gives colour to a texel whose sources are all clear.
const LEAST_WEIGHT: f32 = 1.0 / 1024.0;
/// The least work worth handing to another core.
const TEXELS_PER_TASK: usize = 8192;

/// What an image's channels mean, which decides how they are averaged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Encoding {
    Linear,
    Srgb,
    /// sRGB, where a texel's colour counts as much as it is opaque.
    SrgbWithOpacity,
}

/// Every level after the image itself. Each is half the last, rounded down, until 1x1.
pub(crate) fn mips(image: &Image, encoding: Encoding) -> Vec<Image> {
    let mut levels = Vec::new();
    for _ in 0..image.width.max(image.height).ilog2() {
        levels.push(halve(levels.last().unwrap_or(image), encoding));
    }
    levels
}

/// A texel in linear light, from 0 to 1.
pub(crate) fn linear_texel(texel: [u8; 4], srgb: Option<&Srgb>) -> Vec4 {
    let [r, g, b, a] = texel;
    match srgb {
        Some(srgb) => Vec4::new(srgb.decode(r), srgb.decode(g), srgb.decode(b), a as f32 / 255.0),
        None => Vec4::from(texel.map(f32::from)) / 255.0,
    }
}

fn halve(source: &Image, encoding: Encoding) -> Image {
    let (columns, rows) = (boxes(source.width), boxes(source.height));
    let srgb = (encoding != Encoding::Linear).then(|| &*SRGB);
    let texels = source.texels();
    let average = |row: &[(usize, f32)], column: &[(usize, f32)]| {
        let (mut color, mut alpha) = (Vec4::ZERO, 0.0);
        for &(y, height) in row {
            for &(x, width) in column {
                let texel = linear_texel(texels[y * source.width as usize + x], srgb);
                let weight = match encoding {
                    Encoding::SrgbWithOpacity => texel.w + LEAST_WEIGHT,
                    _ => 1.0,
                };
                color += texel.with_w(1.0) * (weight * width * height);
                alpha += texel.w * width * height;
            }
        }
        encode(color.truncate() / color.w, alpha, srgb)
    };
    let mut halved = vec![[0; 4]; columns.len() * rows.len()];
    let lines = halved.par_chunks_mut(columns.len()).zip(&rows);
    lines.with_min_len(TEXELS_PER_TASK.div_ceil(columns.len())).for_each(|(line, row)| {
        for (texel, column) in line.iter_mut().zip(&columns) {
            *texel = average(row.shares(), column.shares());
        }
    });
    Image { width: columns.len() as u32, height: rows.len() as u32, rgba: halved.into_flattened() }
}

fn encode(color: Vec3, alpha: f32, srgb: Option<&Srgb>) -> [u8; 4] {
    // Adding 2^23 rounds ties to even. Rounding them up would brighten every level.
    let code = |value: f32| (value * 255.0 + 8_388_608.0).to_bits() as u8;
    let [r, g, b] = color.to_array().map(|c| srgb.map_or_else(|| code(c), |srgb| srgb.encode(c)));
    [r, g, b, code(alpha)]
}

/// The texels along one axis that lie under a texel of the next level, each with its share.
struct Cover {
    shares: [(usize, f32); 3],
    count: usize,
}

impl Cover {
    fn shares(&self) -> &[(usize, f32)] {
        &self.shares[..self.count]
    }
}

/// With an odd length a texel covers parts of three, so that none is dropped or shifted.
fn boxes(length: u32) -> Vec<Cover> {
    let half = (length as usize / 2).max(1);
    let cover = |index: usize| {
        let (parts, count) = match length {
            1 => ([1, 0, 0], 1),
            _ if length.is_multiple_of(2) => ([half, half, 0], 2),
            _ => ([half - index, half, index + 1], 3),
        };
        let share = |at: usize| (2 * index + at, parts[at] as f32 / length as f32);
        Cover { shares: std::array::from_fn(share), count }
    };
    (0..half).map(cover).collect()
}

//! Equirectangular pictures of the radiance from all round.

use std::{
    borrow::Cow,
    f32::consts::{PI, TAU},
};

use glam::{IVec2, UVec2, Vec2, Vec3, ivec2, uvec2, vec2, vec3};

use crate::texel::pack_rgb9e5;

/// Brighter texels are dimmed to this, which leaves room to add them up.
const BRIGHTEST: f32 = 1e30;

/// The texels do not fill the stated size, or there are none.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an environment of {}x{} cannot be made from {texels} texels", size.x, size.y)]
pub struct PanoramaError {
    /// The stated width and height.
    pub size: UVec2,
    /// The number given.
    pub texels: usize,
}

/// An equirectangular picture whose texels are finite and not negative.
///
/// The top row is +Y, the middle is +X, and +Z is a quarter of the width to the right of that.
#[derive(Clone, Debug, PartialEq)]
pub struct Panorama {
    size: UVec2,
    pub(crate) texels: Vec<Vec3>,
    unit: f32,
    /// Radiance that only the background shows, and the index of the texel that it adds to.
    pub(crate) disc: Vec<(usize, Vec3)>,
}

/// The unit vector at `uv`, which goes from 0 at the top left to 1.
pub fn panorama_direction(uv: Vec2) -> Vec3 {
    let (around, down) = (Vec2::from_angle((uv.x - 0.5) * TAU), Vec2::from_angle(uv.y * PI));
    vec3(around.x * down.y, down.x, around.y * down.y)
}

/// The inverse of [`panorama_direction`], for a vector of any length.
pub fn panorama_uv(direction: Vec3) -> Vec2 {
    let across = direction.x.hypot(direction.z);
    let longitude = if across > 0.0 { direction.z.atan2(direction.x) } else { 0.0 };
    vec2(0.5 + longitude / TAU, across.atan2(direction.y) / PI)
}

/// The index of a texel, wrapping round the sides and stopping at the poles.
pub(crate) fn wrapped(texel: IVec2, size: UVec2) -> usize {
    let row = texel.y.clamp(0, size.y as i32 - 1) as usize;
    row * size.x as usize + texel.x.rem_euclid(size.x as i32) as usize
}

impl Panorama {
    /// Takes linear RGB radiance, row by row from the top, in any size and shape.
    ///
    /// A negative channel becomes 0. One that is infinite or NaN becomes the mean of its finite
    /// neighbours.
    pub fn new(size: UVec2, texels: &[[f32; 3]]) -> Result<Self, PanoramaError> {
        if texels.is_empty() || size.as_u64vec2().element_product() != texels.len() as u64 {
            return Err(PanoramaError { size, texels: texels.len() });
        }
        let mend = |at: IVec2, channel: usize| {
            let near = [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y]
                .map(|step| texels[wrapped(at + step, size)][channel]);
            let finite = near.iter().filter(|value| value.is_finite());
            let count = finite.clone().count().max(1);
            finite.map(|value| value.clamp(0.0, BRIGHTEST)).sum::<f32>() / count as f32
        };
        let clean = |(index, texel): (usize, &[f32; 3])| {
            Vec3::from_array(std::array::from_fn(|channel| {
                if texel[channel].is_finite() {
                    return texel[channel].clamp(0.0, BRIGHTEST);
                }
                let width = size.x as usize;
                mend(ivec2((index % width) as i32, (index / width) as i32), channel)
            }))
        };
        let texels: Vec<_> = texels.iter().enumerate().map(clean).collect();
        let peak = texels.iter().fold(Vec3::splat(1e-20), |peak, &texel| peak.max(texel));
        let unit = (peak.max_element().log2().ceil() - 15.0).exp2();
        Ok(Self { size, texels, unit, disc: Vec::new() })
    }

    /// Evaluates `radiance` in the direction of each texel's centre.
    pub fn from_fn(size: UVec2, radiance: impl Fn(Vec3) -> Vec3) -> Result<Self, PanoramaError> {
        let texel = |x, y| panorama_direction((uvec2(x, y).as_vec2() + 0.5) / size.as_vec2());
        let directions = (0..size.y).flat_map(|y| (0..size.x).map(move |x| texel(x, y)));
        Self::new(size, &directions.map(|to| radiance(to).to_array()).collect::<Vec<_>>())
    }

    /// The width and height.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Radiance, row by row from the top.
    pub fn texels(&self) -> &[Vec3] {
        &self.texels
    }

    /// The radiance that a stored texel of 1 stands for: the power of two that brings the
    /// brightest texel just within the range of 16-bit floats.
    pub fn unit(&self) -> f32 {
        self.unit
    }

    /// The mean radiance over all directions.
    pub fn mean(&self) -> Vec3 {
        let rows = (0..).zip(self.texels.chunks(self.size.x as usize));
        rows.map(|(y, row)| row.iter().sum::<Vec3>() * self.solid_angle(y)).sum::<Vec3>()
            / (4.0 * PI)
    }

    /// That of each texel in a row.
    pub(crate) fn solid_angle(&self, row: u32) -> f32 {
        let height = PI / self.size.y as f32;
        2.0 * ((row as f32 + 0.5) * height).sin() * (height / 2.0).sin() * TAU / self.size.x as f32
    }

    /// The size and `Rgb9e5Ufloat` texels of the background, with no side over `longest`.
    pub(crate) fn background(&self, longest: u32) -> (UVec2, Vec<u32>) {
        let size = self.size.min(UVec2::splat(longest.max(1)));
        let mut whole = Cow::Borrowed(self);
        for &(index, radiance) in &self.disc {
            whole.to_mut().texels[index] += radiance;
        }
        (size, whole.resized(size).iter().map(|&texel| pack_rgb9e5(texel / self.unit)).collect())
    }

    /// The texels at another size, with the same power arriving from each part of the sphere.
    pub(crate) fn resized(&self, size: UVec2) -> Cow<'_, [Vec3]> {
        if size == self.size {
            return Cow::Borrowed(&self.texels);
        }
        let width = self.size.x as usize;
        let columns: Vec<Vec<_>> = (0..size.x)
            .map(|x| shares(x, self.size.x, size.x))
            .map(|shares| shares.map(|(x, share)| (wrapped(ivec2(x, 0), self.size), share)))
            .map(Iterator::collect)
            .collect();
        let mut texels = Vec::with_capacity(size.x as usize * size.y as usize);
        for y in 0..size.y {
            let (mut blend, mut total) = (vec![Vec3::ZERO; width], 0.0);
            for (row, share) in shares(y, self.size.y, size.y) {
                let start = wrapped(ivec2(0, row), self.size);
                let weight =
                    share * (((start / width) as f32 + 0.5) / self.size.y as f32 * PI).sin();
                total += weight;
                for (sum, &texel) in blend.iter_mut().zip(&self.texels[start..]) {
                    *sum += texel * weight;
                }
            }
            texels.extend(columns.iter().map(|column| {
                column.iter().map(|&(x, share)| blend[x] * share).sum::<Vec3>() / total
            }));
        }
        Cow::Owned(texels)
    }
}

/// How much each of `from` texels adds to one of `to`: the mean, over that texel, of their linear
/// interpolation. Unlike samples of it, that gives every source texel the same total.
fn shares(texel: u32, from: u32, to: u32) -> impl Iterator<Item = (i32, f32)> {
    let ratio = f64::from(from) / f64::from(to);
    let [start, end] = [texel, texel + 1].map(|edge| f64::from(edge) * ratio - 0.5);
    let tent_area = |upto: f64| {
        let upto = upto.clamp(-1.0, 1.0);
        upto - 0.5 * upto * upto.abs()
    };
    (start.floor() as i32..=end.ceil() as i32).map(move |source| {
        let centre = f64::from(source);
        (source, ((tent_area(end - centre) - tent_area(start - centre)) / ratio) as f32)
    })
}

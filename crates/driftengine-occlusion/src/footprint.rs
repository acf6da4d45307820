//! Where bounds fall on the screen: estimated four at a time, or exactly from their corners.
//!
//! A box is `c + t0 a0 + t1 a1 + t2 a2` in screen space, with each `t` in -1..1. If its centre
//! projects to `s = c.x / c.w`, any point of it is off by `sum(t (a.x - s a.w)) / w`, which is at most
//!
//! ```text
//! sum(|a.x - s a.w|) / (c.w - sum(|a.w|))
//! ```
//!
//! and likewise in y and in depth. That takes two divisions instead of eight, and is tight when the
//! box is small beside its distance, as nearly all are.

use driftengine_depth::convention::{FAR, NEAR};
use glam::{DMat4, DVec3, Mat4, UVec2};
use wide::{f32x4, i32x4};

use crate::{Aabb, levels::Rect};

pub(crate) const LANES: usize = 4;

/// Covers all the rounding on the way to screen space, relative to the size of the terms summed.
const ROUNDING: f32 = 16.0 * f32::EPSILON;

/// Covers underflow likewise.
const UNDERFLOW: f32 = 1e-30;

/// The estimate is tight if w varies across the box by less than this share of its middle value.
const TIGHT: f32 = 1.0 / 16.0;

/// A row of the view's matrix, in every lane.
#[derive(Clone, Copy, Debug)]
struct Row {
    linear: [f32x4; 3],
    offset: f32x4,
    largest: f32x4,
    least_terms: f32x4,
}

impl Row {
    #[inline(always)]
    fn vector(&self, vector: &[f32x4; 3]) -> f32x4 {
        dot(&self.linear, vector)
    }

    /// The most that rounding changes this coordinate, for world terms that sum to `terms`.
    /// Infinite if the coordinate itself might overflow.
    #[inline(always)]
    fn error(&self, terms: f32x4) -> f32x4 {
        (self.largest * terms + self.least_terms) * ROUNDING
    }
}

#[inline(always)]
fn dot(a: &[f32x4; 3], b: &[f32x4; 3]) -> f32x4 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

#[inline(always)]
fn each<T>(make: impl Fn(usize) -> T) -> [T; 3] {
    [make(0), make(1), make(2)]
}

#[inline(always)]
fn transposed(row: impl Fn(usize) -> [f32; 4]) -> [f32x4; 4] {
    f32x4::transpose([row(0).into(), row(1).into(), row(2).into(), row(3).into()])
}

/// The estimates for four boxes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Footprints {
    pub rects: Rect<i32x4>,
    pub nearest: f32x4,
    /// A bit for each lane proven to be on the frame and beyond the near plane.
    pub inside: u32,
    /// A bit for each lane that [`exact`] may bound much more tightly.
    pub loose: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct LaneView {
    rows: [Row; 4],
    size: [f32x4; 2],
}

impl LaneView {
    pub fn new(screen_from_world: Mat4, size: UVec2) -> Self {
        let rows = [0, 1, 2, 3].map(|index| screen_from_world.row(index)).map(|row| Row {
            linear: row.truncate().to_array().map(f32x4::splat),
            offset: f32x4::splat(row.w),
            largest: f32x4::splat(row.truncate().abs().max_element()),
            least_terms: f32x4::splat(row.w.abs() + UNDERFLOW),
        });
        Self { rows, size: size.as_vec2().to_array().map(f32x4::splat) }
    }

    /// Every test is written so that NaN fails it.
    #[inline(always)]
    pub fn estimate(&self, models: &[Mat4; LANES], bounds: &[Aabb; LANES]) -> Footprints {
        let column = |index: usize| transposed(|lane| models[lane].col(index).to_array());
        let (basis, shift) = ([column(0), column(1), column(2)], column(3));
        // Overlapping runs of a box's six floats, each one load.
        let [min_x, min_y, min_z, _] =
            transposed(|lane| bounds[lane].min.extend(bounds[lane].max.x).to_array());
        let [_, max_x, max_y, max_z] = transposed(|lane| {
            let Aabb { min, max } = &bounds[lane];
            [min.z, max.x, max.y, max.z]
        });
        let (min, max) = ([min_x, min_y, min_z], [max_x, max_y, max_z]);
        let ordered = min_x.simd_le(max_x) & min_y.simd_le(max_y) & min_z.simd_le(max_z);
        let affine = (basis[0][3] | basis[1][3] | basis[2][3]).simd_eq(f32x4::ZERO)
            & shift[3].simd_eq(f32x4::ONE);

        let (middle, half) = (each(|i| (min[i] + max[i]) * 0.5), each(|i| (max[i] - min[i]) * 0.5));
        let centre = each(|row| dot(&each(|i| basis[i][row]), &middle) + shift[row]);
        let axes = each(|i| each(|row| basis[i][row] * half[i]));
        let length = |column: &[f32x4; 4]| column[0].abs() + column[1].abs() + column[2].abs();
        let extent = each(|i| middle[i].abs() + half[i]);
        let terms = dot(&each(|i| length(&basis[i])), &extent) + length(&shift);

        let row_w = &self.rows[3];
        let (w, error_w) = (row_w.vector(&centre) + row_w.offset, row_w.error(terms));
        let axes_w = each(|i| row_w.vector(&axes[i]));
        let spread_w = axes_w[0].abs() + axes_w[1].abs() + axes_w[2].abs() + error_w;
        let least_w = w - spread_w;
        let (per_w, per_least_w) = (f32x4::ONE / w, f32x4::ONE / least_w);

        let [mut x, mut y, mut depth] = [[f32x4::ZERO; 3]; 3];
        for (row, range) in self.rows.iter().zip([&mut x, &mut y, &mut depth]) {
            let at = (row.vector(&centre) + row.offset) * per_w;
            let reach = each(|i| (row.vector(&axes[i]) - at * axes_w[i]).abs());
            let error = row.error(terms) + at.abs() * error_w;
            let radius = (reach[0] + reach[1] + reach[2] + error) * per_least_w;
            *range = [at - radius, at, at + radius];
        }

        let fits = |low: usize, high: usize| {
            let across = x[low].simd_ge(f32x4::ZERO) & x[high].simd_lt(self.size[0]);
            let down = y[low].simd_ge(f32x4::ZERO) & y[high].simd_lt(self.size[1]);
            across & down & depth[high].simd_lt(f32x4::splat(NEAR)) & least_w.simd_gt(f32x4::ZERO)
        };
        Footprints {
            rects: Rect { left: x[0], top: y[0], right: x[2], bottom: y[2] }
                .map(f32x4::fast_trunc_int),
            nearest: depth[2].fast_max(f32x4::splat(FAR)),
            inside: (ordered & affine & fits(0, 2)).to_bitmask(),
            loose: (!affine | (spread_w.simd_gt(w * TIGHT) & fits(1, 1))).to_bitmask(),
        }
    }
}

/// The texels and nearest depth of a box, if it is on the frame and beyond the near plane.
pub(crate) fn exact(
    screen_from_world: &DMat4,
    size: UVec2,
    model: &Mat4,
    bounds: &Aabb,
) -> Option<(Rect<u32>, f32)> {
    let model = model.as_dmat4();
    let extent = bounds.min.abs().max(bounds.max.abs()).as_dvec3().extend(1.0);
    let error = screen_from_world.abs() * (model.abs() * extent) * (16.0 * f64::EPSILON);

    let (mut low, mut high) = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    for corner in bounds.corners(&(*screen_from_world * model)) {
        let point = corner.truncate() / corner.w;
        if !(corner.w > error.w && point.is_finite()) {
            return None;
        }
        let margin = (error.truncate() + point.abs() * error.w) / (corner.w - error.w);
        (low, high) = (low.min(point - margin), high.max(point + margin));
    }
    let limit = size.as_dvec2().extend(NEAR.into());
    (bounds.is_valid() && low.x >= 0.0 && low.y >= 0.0 && high.cmplt(limit).all()).then(|| {
        let rect = Rect { left: low.x, top: low.y, right: high.x, bottom: high.y };
        (rect.map(|side| side as u32), (high.z as f32).next_up().max(FAR))
    })
}

//! Packs a cluster's columns, which follow its colours.

use glam::{IVec2, UVec2, Vec4, Vec4Swizzles};
use half::f16;

use super::column::{Column, Kind};
use crate::codec::encode_tangent;
use crate::layout::{
    Block, DETAIL_BITS, DETAIL_COUNT, HAS_DETAILS, HAS_FIRST_UVS, HAS_ROWS, HAS_SECOND_UVS,
    HAS_TANGENTS, RowBox, TANGENT_BITS, UvBox,
};

/// What a cluster has to store of its columns, and where.
#[derive(Default)]
pub(super) struct Extras<'a> {
    /// For its `format`.
    pub flags: u32,
    /// The bit after the last.
    pub end: u32,
    uvs: Vec<(UvBox, &'a [Vec4])>,
    rows: Option<(RowBox, &'a [Vec4])>,
    tangents: &'a [Vec4],
    mask: u32,
    /// For each bit of the mask, a column's values and which of their numbers.
    details: Vec<(&'a [Vec4], usize)>,
}

impl<'a> Extras<'a> {
    /// Lays out `columns` from the bit `start` of the data.
    pub fn new(columns: &'a [Column], start: u32) -> Self {
        let mut extras = Self { end: start, ..Self::default() };
        for Column { kind, values } in columns.iter().filter(|column| column.is_present()) {
            let width = match *kind {
                Kind::Tangents => {
                    extras.flags |= HAS_TANGENTS;
                    extras.tangents = values;
                    TANGENT_BITS
                }
                Kind::Details { part } => extras.add_details(part, values),
                Kind::Uvs { set, step } => extras.add_uvs(set, step, values),
                Kind::Rows => extras.add_rows(values),
            };
            extras.end += width * values.len() as u32;
        }
        extras
    }

    /// The blocks that come before the data.
    pub fn boxes(&self) -> impl Iterator<Item = Block> {
        let uvs = self.uvs.iter().rev().map(|&(uv_box, _)| bytemuck::cast(uv_box));
        self.rows.iter().map(|&(row_box, _)| bytemuck::cast(row_box)).chain(uvs)
    }

    /// Gives `push` each value and its width.
    pub fn write(&self, mut push: impl FnMut(u32, u32)) {
        self.tangents.iter().for_each(|&tangent| push(encode_tangent(tangent), TANGENT_BITS));
        if let Some((first, _)) = self.details.first() {
            push(self.mask, DETAIL_COUNT);
            for vertex in 0..first.len() {
                for &(values, index) in &self.details {
                    push(f16::from_f32(values[vertex][index]).to_bits().into(), DETAIL_BITS);
                }
            }
        }
        for (uv_box, values) in &self.uvs {
            let widths = uv_box.widths();
            for value in *values {
                let offset = (value.xy().as_ivec2() - uv_box.origin).as_uvec2();
                push(offset.x, widths.x);
                push(offset.y, widths.y);
            }
        }
        if let Some((RowBox { first, width, .. }, values)) = self.rows {
            values.iter().for_each(|value| push(Kind::row(value) - first, width));
        }
    }

    /// Gives the bits that a vertex takes.
    fn add_rows(&mut self, values: &'a [Vec4]) -> u32 {
        let (first, last) = (values.iter().map(Kind::row))
            .fold((u32::MAX, 0), |(min, max), row| (min.min(row), max.max(row)));
        let width = u32::BITS - (last - first).leading_zeros();
        self.flags |= HAS_ROWS;
        self.rows = Some((RowBox { first, width, start: self.end, padding: 0 }, values));
        width
    }

    /// Gives the bits that a vertex takes.
    fn add_details(&mut self, part: usize, values: &'a [Vec4]) -> u32 {
        if self.mask == 0 {
            self.flags |= HAS_DETAILS;
            self.end += DETAIL_COUNT;
        }
        let absent = Kind::Details { part }.absent();
        let given = values.iter().fold(0, |mask, value| mask | value.cmpne(absent).bitmask());
        self.mask |= given << (4 * part);
        self.details.extend((0..4).filter(|index| given >> index & 1 != 0).map(|at| (values, at)));
        given.count_ones() * DETAIL_BITS
    }

    /// Gives the bits that a vertex takes.
    fn add_uvs(&mut self, set: usize, step: f32, values: &'a [Vec4]) -> u32 {
        let (origin, max) = (values.iter().map(|value| value.xy().as_ivec2()))
            .fold((IVec2::MAX, IVec2::MIN), |(min, max), uv| (min.min(uv), max.max(uv)));
        let widths: UVec2 =
            (max - origin).as_uvec2().map(|steps| u32::BITS - steps.leading_zeros());
        let format = widths.x | widths.y << 5 | step.to_bits();
        self.flags |= [HAS_FIRST_UVS, HAS_SECOND_UVS][set];
        self.uvs.push((UvBox { origin, format, start: self.end }, values));
        widths.element_sum()
    }
}

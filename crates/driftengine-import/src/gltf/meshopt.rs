//! Buffer views with `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use meshopt::ffi;
use serde::Deserialize;

use super::container::Buffers;
use super::data::Budget;
use crate::error::{Cause, malformed};

#[derive(Default, Deserialize)]
pub(super) struct Extensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub compressed: Option<Compressed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    buffer: usize,
    #[serde(default)]
    byte_offset: usize,
    byte_length: usize,
    byte_stride: usize,
    count: usize,
    mode: Mode,
    #[serde(default)]
    filter: Filter,
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Mode {
    Attributes,
    Triangles,
    Indices,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Filter {
    #[default]
    None,
    Octahedral,
    Quaternion,
    Exponential,
    Color,
}

impl Compressed {
    pub fn decode(&self, buffers: &Buffers, budget: &Budget) -> Result<Vec<u8>, Cause> {
        let source = buffers.range(self.buffer, self.byte_offset, self.byte_length)?;
        let (count, stride) = (self.count, self.byte_stride);
        if !self.is_decodable() {
            return Err(malformed!("its meshopt mode, filter, stride and count do not agree"));
        }
        budget.spend(count, stride)?;
        // The decoders store whole 16- and 32-bit values, so the memory has to be aligned.
        let mut words = vec![0u32; (count * stride).div_ceil(4)];
        let target = words.as_mut_ptr().cast();
        let decode = match self.mode {
            Mode::Attributes => ffi::meshopt_decodeVertexBuffer,
            Mode::Triangles => ffi::meshopt_decodeIndexBuffer,
            Mode::Indices => ffi::meshopt_decodeIndexSequence,
        };
        // SAFETY: `target` has `count * stride` bytes, `is_decodable` has checked what the decoder
        // asserts, and it reads no further than the length it is given, whatever the bytes are.
        if unsafe { decode(target, count, stride, source.as_ptr(), source.len()) } != 0 {
            return Err(malformed!("its meshopt data is corrupt"));
        }
        // SAFETY: a filter rewrites the same bytes in place, at a stride that has been checked.
        unsafe {
            match self.filter {
                Filter::None => {}
                Filter::Octahedral => ffi::meshopt_decodeFilterOct(target, count, stride),
                Filter::Quaternion => ffi::meshopt_decodeFilterQuat(target, count, stride),
                Filter::Exponential => ffi::meshopt_decodeFilterExp(target, count, stride),
                Filter::Color => ffi::meshopt_decodeFilterColor(target, count, stride),
            }
        }
        Ok(bytemuck::cast_slice(&words)[..count * stride].to_vec())
    }

    /// The library aborts the process on any other combination.
    fn is_decodable(&self) -> bool {
        let stride = self.byte_stride;
        match (self.mode, self.filter) {
            (Mode::Attributes, Filter::None | Filter::Exponential) => {
                (4..=256).contains(&stride) && stride.is_multiple_of(4)
            }
            (Mode::Attributes, Filter::Octahedral | Filter::Color) => matches!(stride, 4 | 8),
            (Mode::Attributes, Filter::Quaternion) => stride == 8,
            (Mode::Triangles, Filter::None) => {
                matches!(stride, 2 | 4) && self.count.is_multiple_of(3)
            }
            (Mode::Indices, Filter::None) => matches!(stride, 2 | 4),
            (Mode::Triangles | Mode::Indices, _) => false,
        }
    }
}

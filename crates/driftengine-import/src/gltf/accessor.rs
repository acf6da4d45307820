//! Typed arrays: interleaved, quantised or sparse.

use std::borrow::Cow;
use std::ops::RangeInclusive;

use super::data::Data;
use super::schema::{self, Sparse, item};
use crate::error::{Cause, malformed};

/// An array whose bytes have been checked to hold `count` elements.
pub(super) struct Accessor<'a> {
    pub count: usize,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    layout: Layout,
}

/// How one element is stored.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub width: usize,
    component: Component,
    /// For normalised integers, the value that stands for 1.
    one: Option<f32>,
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Layout {
    /// Fails unless an element has a number of components in `widths`.
    pub fn of(accessor: &schema::Accessor, widths: RangeInclusive<usize>) -> Result<Self, Cause> {
        let width = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            _ => 0,
        };
        if !widths.contains(&width) {
            return Err(malformed!("its type, {}, does not suit its use", accessor.shape));
        }
        let component = Component::parse(accessor.component_type)?;
        Ok(Self { width, component, one: component.max().filter(|_| accessor.normalized) })
    }

    fn size(self) -> usize {
        self.width * self.component.size()
    }
}

impl Component {
    fn parse(code: u32) -> Result<Self, Cause> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(malformed!("{code} is not a component type")),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn max(self) -> Option<f32> {
        match self {
            Self::I8 => Some(i8::MAX.into()),
            Self::U8 => Some(u8::MAX.into()),
            Self::I16 => Some(i16::MAX.into()),
            Self::U16 => Some(u16::MAX.into()),
            Self::U32 => Some(u32::MAX as f32),
            Self::F32 => None,
        }
    }

    #[inline]
    fn read(self, b: &[u8]) -> f32 {
        match self {
            Self::I8 => b[0].cast_signed().into(),
            Self::U8 => b[0].into(),
            Self::I16 => i16::from_le_bytes([b[0], b[1]]).into(),
            Self::U16 => u16::from_le_bytes([b[0], b[1]]).into(),
            Self::U32 => u32::from_le_bytes([b[0], b[1], b[2], b[3]]) as f32,
            Self::F32 => f32::from_le_bytes([b[0], b[1], b[2], b[3]]),
        }
    }
}

impl<'a> Accessor<'a> {
    /// Fails unless an element has a number of components in `widths`.
    pub fn open(
        data: &'a Data,
        index: usize,
        widths: RangeInclusive<usize>,
    ) -> Result<Self, Cause> {
        let accessor = item(&data.document.accessors, index, "accessor")?;
        let open = || {
            let (layout, count) = (Layout::of(accessor, widths)?, accessor.count);
            let base = match accessor.buffer_view {
                Some(view) => Self::in_view(data, view, accessor.byte_offset, count, layout)?,
                None => Self { count, bytes: Cow::Borrowed(&[0; 64]), stride: 0, layout },
            };
            match &accessor.sparse {
                Some(sparse) => base.patched(data, sparse),
                None => Ok(base),
            }
        };
        open().map_err(|cause| cause.within(format!("accessor {index}")))
    }

    /// Components that a decoder has widened to floats, but not normalised.
    #[cfg(feature = "draco")]
    pub fn from_floats(values: &[f32], layout: Layout) -> Self {
        let layout = Layout { component: Component::F32, ..layout };
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        Self { count: values.len() / layout.width, bytes, stride: layout.size(), layout }
    }

    /// Element `index`, which must be below `count`. Components that it lacks are 1, as alpha is.
    #[inline]
    pub fn get<const N: usize>(&self, index: usize) -> [f32; N] {
        let Layout { width, component, one } = self.layout;
        let element = self.element(index);
        let mut values = [1.0; N];
        for (at, value) in values.iter_mut().enumerate().take(width) {
            let stored = component.read(&element[at * component.size()..]);
            *value = one.map_or(stored, |one| (stored / one).max(-1.0));
        }
        values
    }

    /// All elements, which must be unsigned scalars.
    pub fn indices(&self, data: &Data) -> Result<Vec<u32>, Cause> {
        data.budget.spend(self.count, size_of::<u32>())?;
        let elements = (0..self.count).map(|index| self.element(index));
        Ok(match self.layout.component {
            Component::U8 => elements.map(|b| b[0].into()).collect(),
            Component::U16 => elements.map(|b| u16::from_le_bytes([b[0], b[1]]).into()).collect(),
            Component::U32 => {
                elements.map(|b| u32::from_le_bytes([b[0], b[1], b[2], b[3]])).collect()
            }
            _ => return Err(malformed!("indices should be unsigned integers")),
        })
    }

    /// Attributes that go together have the same count.
    pub fn with_count(self, name: &str, expected: usize) -> Result<Self, Cause> {
        match self.count {
            count if count == expected => Ok(self),
            count => {
                Err(malformed!("{name} has length {count}, but should have length {expected}"))
            }
        }
    }

    #[inline]
    fn element(&self, index: usize) -> &[u8] {
        &self.bytes[index * self.stride..][..self.layout.size()]
    }

    fn in_view(
        data: &'a Data,
        view: usize,
        offset: usize,
        count: usize,
        layout: Layout,
    ) -> Result<Self, Cause> {
        let bytes = data.view(view)?.get(offset..).unwrap_or_default();
        let size = layout.size();
        // Some exporters write a stride of 0 for tightly packed data.
        let stride = data.document.buffer_views[view].byte_stride.filter(|&stride| stride > 0);
        let stride = stride.unwrap_or(size);
        if stride < size {
            return Err(malformed!("its {size}-byte elements overlap at a stride of {stride}"));
        }
        let room = bytes.len().checked_sub(size).map_or(0, |rest| rest / stride + 1);
        if count > room {
            return Err(malformed!("it has {count} elements, and buffer view {view} holds {room}"));
        }
        Ok(Self { count, bytes: Cow::Borrowed(bytes), stride, layout })
    }

    fn patched(self, data: &'a Data, sparse: &Sparse) -> Result<Self, Cause> {
        let open = |array: &schema::SparseArray, layout| {
            Self::in_view(data, array.buffer_view, array.byte_offset, sparse.count, layout)
        };
        let component = Component::parse(sparse.indices.component_type)?;
        let targets = open(&sparse.indices, Layout { width: 1, component, one: None })?;
        let values = open(&sparse.values, self.layout)?;

        let (count, size) = (self.count, self.layout.size());
        data.budget.spend(count, size)?;
        let mut bytes = Vec::with_capacity(count * size);
        (0..count).for_each(|index| bytes.extend_from_slice(self.element(index)));
        for (index, target) in targets.indices(data)?.into_iter().enumerate() {
            let element = bytes.chunks_exact_mut(size).nth(target as usize);
            element
                .ok_or_else(|| malformed!("sparse index {target} is past its {count} elements"))?
                .copy_from_slice(values.element(index));
        }
        Ok(Self { bytes: Cow::Owned(bytes), stride: size, ..self })
    }
}

//! Indirect arguments. The twin of `pass/indirect.wgsl`.

use bytemuck::{Pod, Zeroable};

/// The most workgroups along one dimension of a dispatch.
pub const MAX_GROUPS: u32 = 65_535;

/// The three words of an indirect dispatch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DispatchArguments {
    /// Workgroups in a row.
    pub x: u32,
    /// Rows.
    pub y: u32,
    /// Always 1.
    pub z: u32,
}

impl DispatchArguments {
    /// Enough groups of `size` (at least 1) for `items`. Past [`MAX_GROUPS`] they spill into the
    /// second dimension, whose last row may run past the end.
    pub fn covering(items: u32, size: u32) -> Self {
        let groups = items.div_ceil(size.max(1));
        let rows = groups.div_ceil(MAX_GROUPS).max(1);
        Self { x: groups.div_ceil(rows), y: rows, z: 1 }
    }
}

/// The five words of an indexed indirect draw.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Pod, Zeroable)]
#[repr(C)]
pub struct IndexedDrawArguments {
    /// Indices in each instance.
    pub indices: u32,
    /// Instances.
    pub instances: u32,
    /// Where in the index buffer to start.
    pub first_index: u32,
    /// Added to each index.
    pub base_vertex: i32,
    /// The first instance's number.
    pub first_instance: u32,
}

//! The most that one mesh can hold.

use crate::error::Cause;

pub(crate) fn check_vertex_count(count: usize) -> Result<u32, Cause> {
    u32::try_from(count).map_err(|_| {
        Cause::Unsupported(format!("a mesh has {count} vertices, and the limit is {}", u32::MAX))
    })
}

pub(crate) fn check_slot(slot: usize) -> Result<u16, Cause> {
    u16::try_from(slot)
        .map_err(|_| Cause::Unsupported("a mesh uses more than 65536 materials".into()))
}

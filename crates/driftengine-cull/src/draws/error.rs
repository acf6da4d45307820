//! Why draws cannot be culled.

use driftengine_depth::PyramidError;
use driftengine_pass::buffer::TooLarge;
use glam::UVec2;

use crate::ViewError;

/// Why a call was refused. Nothing has changed.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DrawError {
    /// A write runs past the last slot.
    #[error("the write needs {needed} object slots, and there are {slots}")]
    NoSuchSlot {
        /// One past the last slot written.
        needed: u64,
        /// The slots that there are.
        slots: u32,
    },
    /// This slot's first instance is not 0, and the device would skip such a draw.
    #[error("object {0} has a first instance, which needs the INDIRECT_FIRST_INSTANCE feature")]
    FirstInstance(u32),
    /// The picture and its depth differ in size.
    #[error("the picture is {picture} pixels and its depth {depth}; prepare again after a resize")]
    DepthSize {
        /// The size given with the camera.
        picture: UVec2,
        /// The size of the depth that was prepared for.
        depth: UVec2,
    },
    /// The camera or the size is not usable.
    #[error(transparent)]
    View(#[from] ViewError),
    /// The depth cannot have a pyramid.
    #[error(transparent)]
    Depth(#[from] PyramidError),
    /// The device cannot bind a buffer.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

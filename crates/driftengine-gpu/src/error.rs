//! Why a frame was not drawn.

use driftengine_cull::ViewError;
use driftengine_depth::PyramidError;
use driftengine_pass::{buffer::TooLarge, readback::ReadbackError};
use driftengine_shade::TargetError;

/// Why a frame was not drawn. Nothing was recorded, and the renderer is still usable.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The camera, the size or the LOD error is not usable.
    #[error(transparent)]
    View(#[from] ViewError),
    /// The target cannot take a picture.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The picture is too large for the device.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The depth pyramid could not be made.
    #[error(transparent)]
    Pyramid(#[from] PyramidError),
    /// The device failed while a still was waited for.
    #[error(transparent)]
    Device(#[from] ReadbackError),
    /// A still did not fit in the device's queues at any level of detail.
    #[error("the view has more in it than this device's work queues can hold")]
    Overflow,
}

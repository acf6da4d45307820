//! Why a frame was not drawn.

use driftengine_cull::ViewError;
use driftengine_gi::GiError;
use driftengine_pass::{GpuFailure, RecordedTwice, buffer::TooLarge, readback::ReadbackError};
use driftengine_post::{PostError, SettingsError, TargetError};
use driftengine_raster::DrawingError;
use driftengine_scene::{SceneError, UploadError};
use driftengine_shade::punctual::LightsError;
use driftengine_shadow::ShadowError;

/// Why a frame was not drawn. The renderer is still usable, unless it is [`Self::RendererLost`].
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The camera, the size or the LOD error is not usable.
    #[error(transparent)]
    View(#[from] ViewError),
    /// The target cannot take a picture.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// The exposure, background or time step is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// Another field of [`Settings`](crate::Settings) is out of range.
    #[error("the setting {name} must be {rule}")]
    OutOfRange {
        /// The field.
        name: &'static str,
        /// What it is not.
        rule: &'static str,
    },
    /// The target is the viewport's own [`Outputs::color`](crate::Outputs::color).
    #[error("a viewport cannot draw into its own outputs")]
    OwnOutput,
    /// The encoder already holds a frame of this viewport.
    #[error(transparent)]
    RecordedTwice(#[from] RecordedTwice),
    /// The scene is too large for the device, or another renderer has drawn it.
    #[error(transparent)]
    Upload(#[from] UploadError),
    /// The picture could not be anti-aliased or exposed.
    #[error(transparent)]
    Post(#[from] PostError),
    /// The shadows could not be drawn.
    #[error(transparent)]
    Shadows(#[from] ShadowError),
    /// The indirect light could not be traced.
    #[error(transparent)]
    Gi(#[from] GiError),
    /// The lights could not be drawn.
    #[error(transparent)]
    Lights(#[from] LightsError),
    /// A buffer of the frame is too large for the device.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
    /// The picture is too large for the device.
    #[error(transparent)]
    Drawing(#[from] DrawingError),
    /// The device is gone, or the scene's copy on it is spoilt. Every later frame fails too: drop
    /// the encoder, make a new renderer, and add the scene to that.
    #[error("{0}; a new renderer must take over")]
    RendererLost(GpuFailure),
    /// The device failed at one viewport's work. Drop the encoder. The viewport has freed its
    /// memory, and may succeed with a smaller picture or fewer effects.
    #[error(transparent)]
    FrameFailed(GpuFailure),
    /// The GPU could not be waited for, as in a browser.
    #[error(transparent)]
    Device(#[from] ReadbackError),
    /// A still needs a part of a file that could not be loaded.
    #[error(transparent)]
    Streaming(SceneError),
    /// A still did not fit in the device's queues at any level of detail.
    #[error("the view has more in it than this device's work queues can hold")]
    Overflow,
    /// A still kept changing, as it does when the GI cannot finish its field. The target holds the
    /// last frame.
    #[error("the picture did not settle in {0} frames")]
    Unsettled(u32),
}

impl RenderError {
    pub(crate) fn of_frame(failure: GpuFailure) -> Self {
        match failure {
            GpuFailure::DeviceLost => Self::RendererLost(failure),
            _ => Self::FrameFailed(failure),
        }
    }
}

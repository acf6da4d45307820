//! Why a frame could not be lit.

use driftengine_cull::ViewError;
use driftengine_lighting::punctual::LightError;
use glam::Vec2;

/// Why a frame could not be lit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GiError {
    /// See [`GiSettings::stride`](crate::GiSettings::stride).
    #[error("the GI's stride must be from 1 to 64 pixels, not {0}")]
    Stride(u32),
    /// See [`GiSettings::finest_voxel`](crate::GiSettings::finest_voxel).
    #[error("the GI's finest voxel must be from 1e-6 to 1e9, not {0}")]
    Voxel(f32),
    /// The jitter is not a small shift.
    #[error("the jitter must be within 8 pixels, not {0}")]
    Jitter(Vec2),
    /// The camera or the picture's size is not usable.
    #[error(transparent)]
    View(#[from] ViewError),
    /// A light is out of range.
    #[error(transparent)]
    Light(#[from] LightError),
    /// A texture cannot be read as it must be.
    #[error("the {name} texture must be {rule}")]
    Texture {
        /// Which one.
        name: &'static str,
        /// What it is not.
        rule: &'static str,
    },
    /// A limit of the device is too low.
    #[cfg(feature = "wgpu")]
    #[error(transparent)]
    Device(#[from] driftengine_pass::DeviceError),
    /// The scene could not be uploaded.
    #[cfg(feature = "wgpu")]
    #[error(transparent)]
    Upload(#[from] driftengine_scene::UploadError),
    /// The encoder already holds a frame of this illuminator.
    #[cfg(feature = "wgpu")]
    #[error(transparent)]
    RecordedTwice(#[from] driftengine_pass::RecordedTwice),
    /// The device cannot hold a buffer.
    #[cfg(feature = "wgpu")]
    #[error(transparent)]
    TooLarge(#[from] driftengine_pass::buffer::TooLarge),
}

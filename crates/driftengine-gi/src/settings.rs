//! What can be chosen.

use driftengine_cull::ViewError;
use driftengine_lighting::punctual::LightError;
use glam::{UVec2, Vec2};

/// The gather has at most this many texels by default: a third of 1080p each way.
const USUAL_TEXELS: u32 = 640 * 400;
/// And never more than this.
pub(crate) const MOST_TEXELS: u32 = 1 << 21;

/// How global illumination is traced. The defaults suit any scene.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GiSettings {
    /// Light is gathered once in each square of this many pixels a side, from 1 to 64. By default
    /// that makes at most 256,000 squares: 2 at 720p and 3 at 1080p. It is raised past two million.
    pub stride: Option<u32>,
    /// The side of the field's finest voxels, rounded to a power of two. By default it is an
    /// eighth of a unit, less for a small scene, and more for one that is far away.
    pub finest_voxel: Option<f32>,
}

/// Why a frame could not be lit.
#[derive(Clone, Debug, thiserror::Error)]
pub enum GiError {
    /// See [`GiSettings::stride`].
    #[error("the GI's stride must be from 1 to 64 pixels, not {0}")]
    Stride(u32),
    /// See [`GiSettings::finest_voxel`].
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

impl GiSettings {
    /// Checks the ranges.
    pub fn check(&self) -> Result<(), GiError> {
        if let Some(stride) = self.stride.filter(|stride| !(1..=64).contains(stride)) {
            return Err(GiError::Stride(stride));
        }
        let unusable = self.finest_voxel.filter(|voxel| !(1e-6..=1e9).contains(voxel));
        unusable.map_or(Ok(()), |voxel| Err(GiError::Voxel(voxel)))
    }

    /// The stride and the gather's texels, for a picture of `size`.
    pub fn gather_for(&self, size: UVec2) -> (u32, UVec2) {
        let most = if self.stride.is_some() { MOST_TEXELS } else { USUAL_TEXELS };
        let texels = |stride: u32| size.map(|side| side.div_ceil(stride));
        let mut stride = self.stride.unwrap_or(1).max(1);
        while texels(stride).element_product() > most {
            stride += 1;
        }
        (stride, texels(stride))
    }
}

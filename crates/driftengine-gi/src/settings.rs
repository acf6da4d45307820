//! What can be chosen.

use glam::UVec2;

use crate::GiError;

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

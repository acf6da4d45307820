//! Why an image or a material was refused.

use driftengine_model::ImageError;

/// Why an image or a material was refused.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MaterialError {
    /// A factor or a texture's transform is not finite.
    #[error("a material's factors and texture transforms are not all finite")]
    NotFinite,
    /// A texture takes a UV set that no mesh has.
    #[error("a texture takes UV set {0}, but only sets 0 and 1 exist")]
    UvSet(u8),
    /// An image is not well formed.
    #[error("an image is not well formed: {0}")]
    Image(#[from] ImageError),
    /// The handle's image was removed.
    #[error("that image was removed")]
    StaleImage,
    /// No layer has room for an image or one of its mips, and no layer can be added.
    #[error("{width}x{height} more texels do not fit in the texture atlas's {layers} layers")]
    AtlasFull {
        /// The width of what did not fit.
        width: u32,
        /// Its height.
        height: u32,
        /// The most layers that the atlas may have.
        layers: u32,
    },
}

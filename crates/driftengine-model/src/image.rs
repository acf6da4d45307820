//! Pictures in memory: textures and environments.

use std::fmt;

/// The most texels along either side of an image.
pub const MAX_IMAGE_SIDE: u32 = 16384;

/// A texture's texels. Whether they are sRGB or linear depends on the material field that uses it.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    /// From 1 to [`MAX_IMAGE_SIDE`].
    pub width: u32,
    /// From 1 to [`MAX_IMAGE_SIDE`].
    pub height: u32,
    /// Four bytes for each texel, in rows from the top. Alpha is straight, not premultiplied.
    pub rgba: Vec<u8>,
}

/// An equirectangular environment.
#[derive(Clone, PartialEq)]
pub struct HdrImage {
    /// From 1 to [`MAX_IMAGE_SIDE`].
    pub width: u32,
    /// From 1 to [`MAX_IMAGE_SIDE`].
    pub height: u32,
    /// Linear radiance, in rows from the zenith. Values may be negative, infinite or NaN.
    pub texels: Vec<[f32; 3]>,
}

/// Why an image is not well formed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ImageError {
    /// A side is 0 or more than [`MAX_IMAGE_SIDE`].
    #[error("it is {width}x{height}, but each side should be from 1 to {MAX_IMAGE_SIDE}")]
    Size {
        /// The width that it claims.
        width: u32,
        /// The height that it claims.
        height: u32,
    },
    /// The array does not match the size.
    #[error("`{array}` has length {length}, but should have length {expected}")]
    Length {
        /// The name of the field.
        array: &'static str,
        /// Its length.
        length: usize,
        /// The length it should have.
        expected: usize,
    },
}

/// The number of texels in an image of this size, if the size is allowed.
pub fn texel_count(width: u32, height: u32) -> Result<usize, ImageError> {
    if [width, height].iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side)) {
        return Ok(width as usize * height as usize);
    }
    Err(ImageError::Size { width, height })
}

impl Image {
    /// An image whose texel in column `x` and row `y` is `texel(x, y)`.
    pub fn from_fn(width: u32, height: u32, mut texel: impl FnMut(u32, u32) -> [u8; 4]) -> Self {
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        Self { width, height, rgba: places.flat_map(|(x, y)| texel(x, y)).collect() }
    }

    /// The texels, in rows from the top.
    pub fn texels(&self) -> &[[u8; 4]] {
        self.rgba.as_chunks().0
    }

    /// Checks the size and the array's length.
    pub fn validate(&self) -> Result<(), ImageError> {
        check_length("rgba", self.rgba.len(), 4 * texel_count(self.width, self.height)?)
    }
}

impl HdrImage {
    /// Checks the size and the array's length.
    pub fn validate(&self) -> Result<(), ImageError> {
        check_length("texels", self.texels.len(), texel_count(self.width, self.height)?)
    }
}

fn check_length(array: &'static str, length: usize, expected: usize) -> Result<(), ImageError> {
    if length == expected { Ok(()) } else { Err(ImageError::Length { array, length, expected }) }
}

// Millions of texels would drown whatever else is printed.
impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "Image({}x{})", self.width, self.height)
    }
}

impl fmt::Debug for HdrImage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "HdrImage({}x{})", self.width, self.height)
    }
}

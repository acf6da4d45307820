//! How an image is laid on a surface.

use glam::Affine2;

/// An image and how to sample it. `I` names the image, as in [`Material`](crate::Material).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Texture<I = usize> {
    /// Which image.
    pub image: I,
    /// How it is filtered and repeated.
    pub sampler: Sampler,
    /// Which of [`Mesh::uvs`](crate::Mesh::uvs) it takes: 0 or 1.
    pub uv_set: u8,
    /// From the mesh's UVs to the image, whose top left is (0, 0) and bottom right (1, 1).
    pub transform: Affine2,
}

/// How an image is filtered and repeated. Minification always uses mipmaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sampler {
    /// Along u and along v.
    pub wrap: [Wrap; 2],
    /// Whether magnified texels are sharp squares instead of being blended.
    pub nearest: bool,
}

/// What lies beyond an image's edge.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Wrap {
    /// The image again.
    #[default]
    Repeat,
    /// The image again, with every other copy mirrored.
    Mirror,
    /// The texel at the edge.
    Clamp,
}

impl<I> Texture<I> {
    /// The image, smooth and repeating, on the first UV set as it stands.
    pub fn new(image: I) -> Self {
        Self { image, sampler: Sampler::default(), uv_set: 0, transform: Affine2::IDENTITY }
    }

    /// The same sampling of another image.
    pub fn with_image<J>(&self, image: J) -> Texture<J> {
        Texture { image, sampler: self.sampler, uv_set: self.uv_set, transform: self.transform }
    }
}

//! What a pyramid can be built from on the GPU.

use driftengine_pass::buffer::{self, TooLarge};
use glam::UVec2;

use crate::layout::PyramidHeader;

/// Level 0 of a pyramid.
#[derive(Clone, Copy, Debug)]
pub enum PyramidSource<'a> {
    /// The first mip of a reversed-Z texture: 2D with one layer and one sample, in a depth format
    /// or `R32Float`, with `TEXTURE_BINDING`.
    Texture(&'a wgpu::Texture),
    /// Such a texture with 0 at the near plane, as most shadow maps have. The pyramid holds its
    /// [`flip_depth`](crate::convention::flip_depth).
    ConventionalTexture(&'a wgpu::Texture),
    /// Pixels row by row, each with a reversed-Z `f32` in its last word.
    Buffer {
        /// It needs `STORAGE`, and may be longer than the pixels.
        buffer: &'a wgpu::Buffer,
        /// The width and height.
        size: UVec2,
        /// The words in a pixel.
        stride: u32,
    },
}

/// Why a source cannot have a pyramid.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PyramidError {
    /// A side is 0.
    #[error("the pyramid's source has no pixels: its size is {0}")]
    ZeroSize(UVec2),
    /// [`PyramidHeader::new`] refuses the size as too large.
    #[error("a size of {0} is too large for a pyramid's source")]
    Oversized(UVec2),
    /// The source was made without this usage.
    #[error("the pyramid's source needs the {0} usage")]
    MissingUsage(&'static str),
    /// The texture has this many samples.
    #[error("the pyramid's source has {0} samples a pixel; resolve it to one first")]
    Multisampled(u32),
    /// The texture is 1D, 3D or an array.
    #[error("the pyramid's source must be a 2D texture with one layer")]
    NotSingle2d,
    /// The texture holds no depth.
    #[error("the pyramid's source is {0:?}, and must have a depth format or R32Float")]
    Format(wgpu::TextureFormat),
    /// A pixel of the buffer has no words.
    #[error("the pyramid's source has a stride of 0")]
    ZeroStride,
    /// The buffer is shorter than its pixels.
    #[error("the pyramid's source buffer has {bytes} bytes, and its pixels take {needed}")]
    BufferTooSmall {
        /// What it has.
        bytes: u64,
        /// What the size and stride come to.
        needed: u64,
    },
    /// The device cannot bind the source or the pyramid.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// Checks a texture, and gives its pyramid's header and a view of its depth.
pub(crate) fn texture_view(
    texture: &wgpu::Texture,
) -> Result<(PyramidHeader, wgpu::TextureView), PyramidError> {
    let format = texture.format();
    let aspect = match format {
        wgpu::TextureFormat::R32Float => wgpu::TextureAspect::All,
        _ if format.has_depth_aspect() => wgpu::TextureAspect::DepthOnly,
        _ => return Err(PyramidError::Format(format)),
    };
    if !texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING) {
        return Err(PyramidError::MissingUsage("TEXTURE_BINDING"));
    }
    if texture.sample_count() != 1 {
        return Err(PyramidError::Multisampled(texture.sample_count()));
    }
    if texture.dimension() != wgpu::TextureDimension::D2 || texture.depth_or_array_layers() != 1 {
        return Err(PyramidError::NotSingle2d);
    }
    let header = header(UVec2::new(texture.width(), texture.height()))?;
    let view = texture.create_view(&wgpu::TextureViewDescriptor {
        label: Some("pyramid source"),
        usage: Some(wgpu::TextureUsages::TEXTURE_BINDING),
        aspect,
        mip_level_count: Some(1),
        ..Default::default()
    });
    Ok((header, view))
}

/// Checks a buffer, and gives its pyramid's header and a binding of its pixels.
pub(crate) fn buffer_binding<'a>(
    device: &wgpu::Device,
    buffer: &'a wgpu::Buffer,
    size: UVec2,
    stride: u32,
) -> Result<(PyramidHeader, wgpu::BindingResource<'a>), PyramidError> {
    let header = header(size)?;
    if stride == 0 {
        return Err(PyramidError::ZeroStride);
    }
    if !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
        return Err(PyramidError::MissingUsage("STORAGE"));
    }
    let needed = (u64::from(size.element_product()) * u64::from(stride)).saturating_mul(4);
    if buffer.size() < needed {
        return Err(PyramidError::BufferTooSmall { bytes: buffer.size(), needed });
    }
    let limit = buffer::storage_limit(device);
    if needed > limit {
        return Err(TooLarge { name: "pyramid's source", bytes: needed, limit }.into());
    }
    let binding = wgpu::BufferBinding { buffer, offset: 0, size: wgpu::BufferSize::new(needed) };
    Ok((header, wgpu::BindingResource::Buffer(binding)))
}

fn header(size: UVec2) -> Result<PyramidHeader, PyramidError> {
    if size.min_element() == 0 {
        return Err(PyramidError::ZeroSize(size));
    }
    PyramidHeader::new(size).ok_or(PyramidError::Oversized(size))
}

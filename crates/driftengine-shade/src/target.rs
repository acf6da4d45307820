//! Getting the picture into a texture that a kernel cannot write.

use driftengine_pass::wgpu::{self, TextureFormat as Format, TextureUsages as Usage};

/// Why a texture cannot take a picture.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum TargetError {
    /// It is not 2D with one layer and one sample.
    #[error("the target must be a 2D texture with one layer and one sample")]
    Shape,
    /// Its format is not one of those listed.
    #[error("the target is {0:?}; use 8- or 10-bit RGBA or BGRA, Rgba16Float or Rgba32Float")]
    Format(Format),
    /// It can be neither written by a kernel nor drawn to.
    #[error("a {0:?} target needs the {1} usage")]
    Usage(Format, &'static str),
}

/// The format that the kernel writes for `target`, and whether it writes `target` itself.
pub(crate) fn storage_format(target: &wgpu::Texture) -> Result<(Format, bool), TargetError> {
    let layers_and_samples = (target.depth_or_array_layers(), target.sample_count());
    if target.dimension() != wgpu::TextureDimension::D2 || layers_and_samples != (1, 1) {
        return Err(TargetError::Shape);
    }
    let format = target.format();
    let storage = match format.remove_srgb_suffix() {
        Format::Rgba8Unorm | Format::Bgra8Unorm | Format::Rgb10a2Unorm => Format::Rgba8Unorm,
        Format::Rgba16Float | Format::Rgba32Float => format,
        _ => return Err(TargetError::Format(format)),
    };
    if storage == format && target.usage().contains(Usage::STORAGE_BINDING) {
        Ok((storage, true))
    } else if format == Format::Rgba32Float {
        Err(TargetError::Usage(format, "STORAGE_BINDING"))
    } else if target.usage().contains(Usage::RENDER_ATTACHMENT) {
        Ok((storage, false))
    } else {
        Err(TargetError::Usage(format, "RENDER_ATTACHMENT"))
    }
}

/// A storage texture, and the draw that copies it to targets of one size and format.
pub(crate) struct Copy {
    pub(crate) picture: wgpu::TextureView,
    source: wgpu::TextureView,
    blitter: wgpu::util::TextureBlitter,
    suits: (wgpu::Extent3d, Format),
}

impl Copy {
    pub(crate) fn new(device: &wgpu::Device, target: &wgpu::Texture, storage: Format) -> Self {
        // An sRGB target encodes what is drawn to it, so the picture is read back as linear.
        let read_as = if target.format().is_srgb() { storage.add_srgb_suffix() } else { storage };
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: Some("picture"),
            size: target.size(),
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: storage,
            usage: Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING,
            view_formats: &[read_as],
        });
        let source = texture.create_view(&wgpu::TextureViewDescriptor {
            format: Some(read_as),
            usage: Some(Usage::TEXTURE_BINDING),
            ..Default::default()
        });
        Self {
            picture: texture.create_view(&Default::default()),
            source,
            blitter: wgpu::util::TextureBlitter::new(device, target.format()),
            suits: (target.size(), target.format()),
        }
    }

    pub(crate) fn suits(&self, target: &wgpu::Texture) -> bool {
        self.suits == (target.size(), target.format())
    }

    pub(crate) fn record(
        &self,
        device: &wgpu::Device,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::TextureView,
    ) {
        self.blitter.copy(device, encoder, &self.source, target);
    }
}

//! Saving a target as a file.

use std::{io::Cursor, path::PathBuf, str::FromStr};

use anyhow::{Context, Result};
use driftengine_file::Destination;
use driftengine_gpu::{Background, Gpu, readback::read_texture, wgpu};
use glam::Vec4;
use image::{DynamicImage, ImageBuffer, ImageFormat, Pixel};

use crate::stage::Stage;

/// A path whose extension names a format that we write.
#[derive(Clone)]
pub struct Output {
    path: PathBuf,
    format: ImageFormat,
}

impl FromStr for Output {
    type Err = &'static str;

    fn from_str(path: &str) -> Result<Self, Self::Err> {
        match ImageFormat::from_path(path) {
            Ok(format @ (ImageFormat::Png | ImageFormat::OpenExr)) => {
                Ok(Self { path: path.into(), format })
            }
            _ => Err("the name must end in .png or .exr"),
        }
    }
}

impl Output {
    pub fn png(path: PathBuf) -> Self {
        Self { path, format: ImageFormat::Png }
    }

    /// What the target must be.
    pub fn texture_format(&self) -> wgpu::TextureFormat {
        match self.format {
            ImageFormat::Png => wgpu::TextureFormat::Rgba8Unorm,
            _ => wgpu::TextureFormat::Rgba32Float,
        }
    }

    /// Fails if no file can be made there.
    pub fn destination(&self) -> Result<Destination> {
        Destination::new(&self.path).with_context(|| self.path.display().to_string())
    }

    /// A failure leaves an earlier file as it was.
    pub fn save(&self, stage: &Stage) -> Result<()> {
        let (Gpu { device, queue }, target, size) = (&stage.gpu, &stage.target, stage.size());
        let rgba = match self.format {
            ImageFormat::Png => {
                DynamicImage::ImageRgba8(image(size, read_texture(device, queue, target)?)?)
            }
            _ => DynamicImage::ImageRgba32F(image(size, read_texture(device, queue, target)?)?),
        };
        let picture = match self.format {
            _ if stage.viewport.settings.background == Background::Color(Vec4::ZERO) => rgba,
            ImageFormat::Png => rgba.into_rgb8().into(),
            _ => rgba.into_rgb32f().into(),
        };
        let (mut file, name) = (Cursor::new(Vec::new()), || self.path.display().to_string());
        picture.write_to(&mut file, self.format).with_context(name)?;
        self.destination()?.save(file.get_ref()).with_context(name)
    }
}

fn image<P: Pixel>(
    [width, height]: [u32; 2],
    texels: Vec<[P::Subpixel; 4]>,
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>> {
    ImageBuffer::from_raw(width, height, texels.into_flattened())
        .context("the picture came back short")
}

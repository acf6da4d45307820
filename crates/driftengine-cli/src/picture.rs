//! Saving a target as a file.

use std::{
    io::{BufWriter, Write},
    path::{Path, PathBuf},
    str::FromStr,
};

use anyhow::{Context, Result};
use driftengine_gpu::{Background, readback::read_texture, wgpu};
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

    pub fn save(&self, stage: &Stage) -> Result<()> {
        let (device, queue, target) = (&stage.gpu.device, &stage.gpu.queue, &stage.target);
        let opaque = stage.viewport.settings.background != Background::Color(Vec4::ZERO);
        let picture = match self.format {
            ImageFormat::Png => {
                let rgba =
                    DynamicImage::ImageRgba8(image(target, read_texture(device, queue, target)?)?);
                if opaque { rgba.into_rgb8().into() } else { rgba }
            }
            _ => {
                let rgba = DynamicImage::ImageRgba32F(image(
                    target,
                    read_texture(device, queue, target)?,
                )?);
                if opaque { rgba.into_rgb32f().into() } else { rgba }
            }
        };
        self.write(&picture).with_context(|| self.path.display().to_string())
    }

    /// Under another name first, so that a failure leaves an earlier file as it was.
    fn write(&self, picture: &DynamicImage) -> Result<()> {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        let create = |path: &Path| std::fs::File::create_new(path);
        let file = tempfile::Builder::new().make_in(folder, create)?;
        let mut writer = BufWriter::new(file.as_file());
        picture.write_to(&mut writer, self.format)?;
        writer.flush()?;
        drop(writer);
        file.persist(&self.path).map_err(|failure| failure.error)?;
        Ok(())
    }
}

fn image<P: Pixel>(
    target: &wgpu::Texture,
    texels: Vec<[P::Subpixel; 4]>,
) -> Result<ImageBuffer<P, Vec<P::Subpixel>>> {
    ImageBuffer::from_raw(target.width(), target.height(), texels.into_flattened())
        .context("the picture came back short")
}

//! The textures that the kernels read: the caller's, and the history.

use driftengine_pass::{
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage, TextureView},
};
use glam::{UVec2, uvec2};

use crate::{PictureFormat, Plan, PostError};

/// One frame's samples. Each texture has the target's size and `TEXTURE_BINDING`.
#[derive(Clone, Copy, Debug)]
pub struct PostInputs<'a> {
    /// `Rgba32Float` radiance, premultiplied by coverage.
    pub color: &'a wgpu::Texture,
    /// `R32Float` reversed Z, and 0 for nothing. Needed if [`Plan::reads_depth`].
    pub depth: Option<&'a wgpu::Texture>,
    /// `Rg32Float` pixels from a point's unjittered place to where it was in the last frame.
    /// Needed if [`Plan::reads_motion`].
    pub motion: Option<&'a wgpu::Texture>,
}

impl PostInputs<'_> {
    /// Checked views of the textures that `plan` needs, by their names in WGSL.
    pub(crate) fn views(&self, plan: &Plan) -> Result<Vec<(&'static str, TextureView)>, PostError> {
        let inputs = [
            (true, "colors", Some(self.color), Format::Rgba32Float),
            (plan.reads_depth(), "depths", self.depth, Format::R32Float),
            (plan.reads_motion(), "motions", self.motion, Format::Rg32Float),
        ];
        let views = inputs.into_iter().filter(|input| input.0).map(|(_, name, texture, format)| {
            let fits = |texture: &&wgpu::Texture| {
                (pixels_of(texture), texture.format()) == (plan.size, format)
                    && is_plain(texture)
                    && texture.usage().contains(Usage::TEXTURE_BINDING)
            };
            Ok((name, first_level(texture.filter(fits).ok_or(PostError::Input(name, format))?)))
        });
        views.collect()
    }
}

/// Two sets of textures: each frame reads the first and writes the second.
#[derive(Debug)]
pub(crate) struct History {
    pub(crate) suits: (UVec2, PictureFormat),
    colors: [TextureView; 2],
    trails: [TextureView; 2],
    means: [TextureView; 2],
}

impl History {
    pub(crate) fn new(device: &wgpu::Device, size: UVec2, format: PictureFormat) -> Self {
        let usage = Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING;
        let pair = |name, format| {
            [(); 2].map(|()| first_level(&texture(device, name, size.into(), format, usage)))
        };
        let stored = if format.for_display() { Format::Rgba16Float } else { Format::Rgba32Float };
        let (colors, trails) = (pair("history", stored), pair("trails", Format::R32Uint));
        Self { suits: (size, format), colors, trails, means: pair("means", stored) }
    }

    /// The views, by their names in WGSL.
    pub(crate) fn views(&self) -> [(&'static str, TextureView); 6] {
        let [history, next_history] = self.colors.clone();
        let [trails, next_trails] = self.trails.clone();
        let [means, next_means] = self.means.clone();
        [
            ("history", history),
            ("next_history", next_history),
            ("trails", trails),
            ("next_trails", next_trails),
            ("means", means),
            ("next_means", next_means),
        ]
    }

    pub(crate) fn swap(&mut self) {
        self.colors.reverse();
        self.trails.reverse();
        self.means.reverse();
    }
}

pub(crate) fn pixels_of(texture: &wgpu::Texture) -> UVec2 {
    uvec2(texture.width(), texture.height())
}

/// Whether it is 2D, with one layer and one sample.
pub(crate) fn is_plain(texture: &wgpu::Texture) -> bool {
    let shape = (texture.dimension(), texture.depth_or_array_layers(), texture.sample_count());
    shape == (wgpu::TextureDimension::D2, 1, 1)
}

pub(crate) fn first_level(texture: &wgpu::Texture) -> TextureView {
    let descriptor = wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
    texture.create_view(&descriptor)
}

//! The atlas on the GPU.

use driftengine_pass::{
    Binding,
    buffer::TooLarge,
    wgpu::{self, BindingResource, TextureFormat, TextureUsages as Usage},
};
use glam::UVec3;

use crate::{Atlas, LAYER_SIDE};

const NAME: &str = "texture atlas";

/// The atlas as it is now. The views are replaced when it grows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AtlasViews {
    /// WGSL's `atlas_linear`.
    pub linear: wgpu::TextureView,
    /// WGSL's `atlas_srgb`.
    pub srgb: wgpu::TextureView,
    /// WGSL's `atlas_sampler`.
    pub sampler: wgpu::Sampler,
}

impl AtlasViews {
    /// What `cutout_alpha` needs, besides the pool.
    pub fn cutout_bindings(&self) -> [Binding<'_>; 2] {
        [
            ("atlas_linear", BindingResource::TextureView(&self.linear)),
            ("atlas_sampler", BindingResource::Sampler(&self.sampler)),
        ]
    }

    /// What `material_surface` needs, besides the pool.
    pub fn surface_bindings(&self) -> [Binding<'_>; 3] {
        let [linear, sampler] = self.cutout_bindings();
        [linear, sampler, ("atlas_srgb", BindingResource::TextureView(&self.srgb))]
    }
}

/// Keeps a texture in step with one [`Atlas`].
#[derive(Debug)]
pub struct GpuAtlas {
    views: AtlasViews,
}

impl GpuAtlas {
    /// A texture of one texel.
    pub fn new(device: &wgpu::Device) -> Self {
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            label: Some(NAME),
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            ..Default::default()
        });
        Self { views: create(device, UVec3::ONE, sampler) }
    }

    /// The views as they are now.
    pub fn views(&self) -> &AtlasViews {
        &self.views
    }

    /// The bytes that the texture takes.
    pub fn bytes(&self) -> u64 {
        bytes(self.size())
    }

    /// Uploads the changes to `atlas` since they were last taken.
    ///
    /// Growing submits a copy at once, so that it comes before the writes.
    pub fn sync(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        atlas: &mut Atlas,
    ) -> Result<AtlasViews, TooLarge> {
        self.sync_within(device, queue, atlas, u64::MAX)
    }

    /// Uploads whole rows of them, up to `budget` bytes.
    pub fn sync_within(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        atlas: &mut Atlas,
        budget: u64,
    ) -> Result<AtlasViews, TooLarge> {
        self.resize(device, queue, atlas.size())?;
        atlas.flush(budget, |tile, texels| {
            let [x, y, z] = tile.corner.to_array();
            let origin = wgpu::Origin3d { x, y, z };
            let target = wgpu::TexelCopyTextureInfo { origin, ..self.texture().as_image_copy() };
            let bytes_per_row = Some(4 * tile.size.x);
            let layout = wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() };
            queue.write_texture(target, texels.as_flattened(), layout, extent(tile.size.extend(1)));
        });
        Ok(self.views.clone())
    }

    fn texture(&self) -> &wgpu::Texture {
        self.views.linear.texture()
    }

    fn size(&self) -> UVec3 {
        let size = self.texture().size();
        UVec3::new(size.width, size.height, size.depth_or_array_layers)
    }

    fn resize(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        needed: UVec3,
    ) -> Result<(), TooLarge> {
        let size = self.size();
        if needed == UVec3::ONE && size != needed {
            self.views = create(device, needed, self.views.sampler.clone());
        }
        if needed.cmple(size).all() {
            return Ok(());
        }
        let limits = device.limits();
        let side = limits.max_texture_dimension_2d.min(LAYER_SIDE);
        let most = UVec3::new(side, side, limits.max_texture_array_layers);
        if needed.cmpgt(most).any() {
            return Err(TooLarge {
                name: NAME,
                bytes: bytes(needed),
                limit: bytes(needed.min(most)),
            });
        }
        let roomy = UVec3::select(needed.cmpgt(size), size + size / 4, size).clamp(needed, most);
        let larger = create(device, roomy, self.views.sampler.clone());
        let mut encoder = device.create_command_encoder(&Default::default());
        let (from, to) = (self.texture().as_image_copy(), larger.linear.texture().as_image_copy());
        encoder.copy_texture_to_texture(from, to, extent(size));
        queue.submit([encoder.finish()]);
        self.views = larger;
        Ok(())
    }
}

fn bytes(size: UVec3) -> u64 {
    4 * size.as_u64vec3().element_product()
}

fn extent(size: UVec3) -> wgpu::Extent3d {
    wgpu::Extent3d { width: size.x, height: size.y, depth_or_array_layers: size.z }
}

fn create(device: &wgpu::Device, size: UVec3, sampler: wgpu::Sampler) -> AtlasViews {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(NAME),
        size: extent(size),
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: Usage::TEXTURE_BINDING | Usage::COPY_SRC | Usage::COPY_DST,
        view_formats: &[TextureFormat::Rgba8UnormSrgb],
    });
    let [linear, srgb] = [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb].map(|format| {
        texture.create_view(&wgpu::TextureViewDescriptor {
            label: Some(NAME),
            format: Some(format),
            dimension: Some(wgpu::TextureViewDimension::D2Array),
            ..Default::default()
        })
    });
    AtlasViews { linear, srgb, sampler }
}

//! An environment's textures, for a shader to light with.

use driftengine_pass::{Binding, buffer};
use glam::{UVec2, Vec3};
use half::f16;
use wgpu::{
    BindingResource, TextureFormat as Format, TextureUsages as Usage, TextureViewDimension,
};

use crate::{
    EnvironmentSettings,
    environment::EnvironmentUniform,
    split_sum::{SPLIT_SUM_SIZE, split_sum_table},
};

/// The most texels in one upload, which keeps its staging buffer within any device's limit.
const UPLOAD_TEXELS: u32 = 1 << 24;

/// What [`ENVIRONMENT_WGSL`](crate::ENVIRONMENT_WGSL) reads. It comes from
/// [`EnvironmentPass::prepare`](crate::EnvironmentPass::prepare), or is [black](Self::black).
#[derive(Clone, Debug)]
pub struct GpuEnvironment {
    unit: f32,
    mean: Vec3,
    uniform: wgpu::Buffer,
    sampler: wgpu::Sampler,
    split_sum: wgpu::TextureView,
    specular_map: wgpu::TextureView,
    diffuse_map: wgpu::TextureView,
    panorama: wgpu::TextureView,
}

/// The sizes and contents of a new [`GpuEnvironment`].
pub(crate) struct Maps {
    pub unit: f32,
    pub mean: Vec3,
    pub specular_size: u32,
    pub levels: u32,
    pub diffuse_size: u32,
    pub background: (UVec2, Vec<u32>),
}

impl GpuEnvironment {
    /// No light from anywhere. It compiles nothing and needs no filtering, and
    /// `environment_weights` still works.
    pub fn black(device: &wgpu::Device, queue: &wgpu::Queue) -> Self {
        let background = (UVec2::ONE, vec![0]);
        let maps = Maps {
            unit: 0.0,
            mean: Vec3::ZERO,
            specular_size: 1,
            levels: 1,
            diffuse_size: 1,
            background,
        };
        Self::new(device, queue, maps)
    }

    pub(crate) fn new(device: &wgpu::Device, queue: &wgpu::Queue, maps: Maps) -> Self {
        let Maps { unit, mean, specular_size, levels, diffuse_size, background: (size, words) } =
            maps;
        let pack = |split: &glam::Vec2| split.to_array().map(|part| f16::from_f32(part).to_bits());
        let table: Vec<u32> = split_sum_table().iter().map(pack).map(bytemuck::cast).collect();
        let table_size = UVec2::splat(SPLIT_SUM_SIZE);
        let uniform = EnvironmentUniform::new(EnvironmentSettings::default(), unit, levels);
        Self {
            unit,
            mean,
            uniform: buffer::uniform(device, "environment", &uniform),
            sampler: device.create_sampler(&wgpu::SamplerDescriptor {
                label: Some("environment"),
                address_mode_u: wgpu::AddressMode::Repeat,
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                mipmap_filter: wgpu::MipmapFilterMode::Linear,
                ..Default::default()
            }),
            split_sum: upload(device, queue, "split sum", table_size, Format::Rg16Float, &table),
            specular_map: cube(device, "specular map", specular_size, levels),
            diffuse_map: cube(device, "diffuse map", diffuse_size, 1),
            panorama: upload(device, queue, "panorama", size, Format::Rgb9e5Ufloat, &words),
        }
    }

    /// Sets the intensity and rotation, from the next submission on.
    pub fn set(&self, queue: &wgpu::Queue, settings: EnvironmentSettings) {
        let levels = self.specular_map().mip_level_count();
        let uniform = EnvironmentUniform::new(settings, self.unit, levels);
        queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&uniform));
    }

    /// [`Panorama::mean`](crate::Panorama::mean), at an intensity of 1.
    pub(crate) fn mean(&self) -> Vec3 {
        self.mean
    }

    /// The WGSL variables at bindings 20 to 25, in order. `environment_light` uses all but the
    /// last; `environment_background` uses the first two and the last.
    pub fn bindings(&self) -> [Binding<'_>; 6] {
        [
            ("environment", self.uniform.as_entire_binding()),
            ("environment_sampler", BindingResource::Sampler(&self.sampler)),
            ("environment_split_sum", BindingResource::TextureView(&self.split_sum)),
            ("environment_specular_map", BindingResource::TextureView(&self.specular_map)),
            ("environment_diffuse_map", BindingResource::TextureView(&self.diffuse_map)),
            ("environment_panorama", BindingResource::TextureView(&self.panorama)),
        ]
    }

    /// The prefiltered cube, in [`Panorama::unit`](crate::Panorama::unit)s: `Rgba16Float`, with
    /// the mip levels of [`FilterStep::specular`](crate::filter::FilterStep::specular).
    pub fn specular_map(&self) -> &wgpu::Texture {
        self.specular_map.texture()
    }

    /// The cube of irradiance over π, in the same unit and format.
    pub fn diffuse_map(&self) -> &wgpu::Texture {
        self.diffuse_map.texture()
    }
}

fn cube(device: &wgpu::Device, name: &str, size: u32, levels: u32) -> wgpu::TextureView {
    let texture = device.create_texture(&wgpu::TextureDescriptor {
        label: Some(name),
        size: wgpu::Extent3d { width: size, height: size, depth_or_array_layers: 6 },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Format::Rgba16Float,
        usage: Usage::TEXTURE_BINDING | Usage::STORAGE_BINDING | Usage::COPY_SRC,
        view_formats: &[],
    });
    let dimension = Some(TextureViewDimension::Cube);
    texture.create_view(&wgpu::TextureViewDescriptor { dimension, ..Default::default() })
}

fn upload(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    name: &str,
    size: UVec2,
    format: Format,
    texels: &[u32],
) -> wgpu::TextureView {
    let usage = Usage::TEXTURE_BINDING | Usage::COPY_DST;
    let texture = driftengine_pass::texture(device, name, size.into(), format, usage);
    let rows = UPLOAD_TEXELS / size.x;
    for (band, texels) in (0..).zip(texels.chunks((rows * size.x) as usize)) {
        let origin = wgpu::Origin3d { x: 0, y: band * rows, z: 0 };
        queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..texture.as_image_copy() },
            bytemuck::cast_slice(texels),
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * size.x), ..Default::default() },
            wgpu::Extent3d { height: texels.len() as u32 / size.x, ..texture.size() },
        );
    }
    texture.create_view(&Default::default())
}

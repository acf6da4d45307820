//! Materials as the pool holds them. The twin of `material/record.wgsl`.
//!
//! A material is a [`MaterialRecord`], then a [`TextureRecord`] for each texture, then each
//! texture's [`LevelRecord`]s. Nothing in it depends on its address.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};

use crate::CpuAtlas;

/// The unit in which the pool is addressed.
pub type Block = [u32; 4];

/// The blocks that a [`MaterialRecord`] takes.
pub const MATERIAL_BLOCKS: u32 = 5;
/// The blocks that a [`TextureRecord`] takes.
pub const TEXTURE_BLOCKS: u32 = 2;

/// The bits of a material's flags that count its textures.
pub const MATERIAL_TEXTURE_COUNT: u32 = 7;
/// The material takes no light.
pub const MATERIAL_UNLIT: u32 = 1 << 3;
/// The material's alpha is an opacity to blend with.
pub const MATERIAL_BLENDS: u32 = 1 << 4;
/// The material's alpha matters, and its first texture holds it.
pub const MATERIAL_ALPHA_TEXTURED: u32 = 1 << 5;
/// A texture scales the material's metalness.
pub const MATERIAL_METALNESS_TEXTURED: u32 = 1 << 6;
/// From this bit up, a material's flags hold the last level that the alpha test reads.
pub const MATERIAL_ALPHA_LEVEL_SHIFT: u32 = 8;

/// The texture gives base colour and alpha. One texture may have several such roles.
pub const TEXTURE_BASE_COLOR: u32 = 1;
/// The texture gives metalness and roughness.
pub const TEXTURE_METALLIC_ROUGHNESS: u32 = 1 << 1;
/// The texture gives the normal.
pub const TEXTURE_NORMAL: u32 = 1 << 2;
/// The texture gives occlusion.
pub const TEXTURE_OCCLUSION: u32 = 1 << 3;
/// The texture gives emission.
pub const TEXTURE_EMISSIVE: u32 = 1 << 4;
/// The texture gives the specular strength.
pub const TEXTURE_SPECULAR: u32 = 1 << 5;
/// The texture gives the specular colour.
pub const TEXTURE_SPECULAR_COLOR: u32 = 1 << 6;
/// The texture is read through the sRGB view.
pub const TEXTURE_SRGB: u32 = 1 << 7;
/// The texture takes UV set 1.
pub const TEXTURE_SECOND_UV: u32 = 1 << 8;
/// Magnified texels are sharp.
pub const TEXTURE_NEAREST: u32 = 1 << 9;
/// The texture does not repeat along u. The next bit is for v.
pub const TEXTURE_CLAMP_U: u32 = 1 << 10;
/// Before it is clamped, u is mirrored. The next bit is for v.
pub const TEXTURE_MIRROR_U: u32 = 1 << 12;
/// From this bit up, a texture's flags hold the blocks from its material to its first level.
pub const TEXTURE_LEVELS_SHIFT: u32 = 16;

/// A material's factors. The first two blocks are all that a rasteriser reads.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct MaterialRecord {
    /// The `MATERIAL_` constants.
    pub flags: u32,
    /// The base colour's alpha, or 1 where that means nothing.
    pub alpha: f32,
    /// The least alpha that is kept, or 0.
    pub cutoff: f32,
    /// The share of light let through.
    pub transmission: f32,
    /// Linear.
    pub base_color: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Perceptual roughness.
    pub roughness: f32,
    /// The specular colour times the reflectance that the index of refraction gives.
    pub f0: Vec3,
    /// The strength of a dielectric's reflection.
    pub specular: f32,
    /// How much of the environment a dielectric reflects.
    pub reflectivity: f32,
    /// Multiplies the normal texture's x and y.
    pub normal_scale: f32,
    /// How much the occlusion texture counts.
    pub occlusion_strength: f32,
    /// Cells of grain and relief in a unit of the mesh.
    pub pattern_scale: f32,
}

/// How an image is laid on a surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct TextureRecord {
    /// The first column of the transform.
    pub u_axis: Vec2,
    /// Its second column.
    pub v_axis: Vec2,
    /// Its translation.
    pub offset: Vec2,
    /// The image's width, with its height in the high half.
    pub size: u32,
    /// The `TEXTURE_` constants.
    pub flags: u32,
}

/// Where a mip level lies in the atlas, or one tile of a level larger than
/// [`ATLAS_TILE`](crate::ATLAS_TILE).
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct LevelRecord {
    /// The corner of its first texel.
    pub origin: Vec2,
    /// Its layer. A level with several tiles has instead the blocks from here to their records.
    pub layer: u32,
    /// What the alpha test multiplies this level's alpha by.
    pub alpha_scale: f32,
}

/// What the GPU holds of materials, for the CPU twins.
#[derive(Clone, Copy, Debug)]
pub struct MaterialData<'a> {
    /// The blocks that addresses count.
    pub pool: &'a [Block],
    /// The texels.
    pub atlas: &'a CpuAtlas,
}

impl MaterialData<'_> {
    pub(crate) fn load<T: Pod>(&self, address: u32) -> T {
        let bytes: &[u8] = bytemuck::cast_slice(&self.pool[address as usize..]);
        bytemuck::pod_read_unaligned(&bytes[..size_of::<T>()])
    }
}

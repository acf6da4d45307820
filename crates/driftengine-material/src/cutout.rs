//! A material's opacity, for the rasterisers. The twin of `material/cutout.wgsl`.

use glam::{Vec2, Vec3};

use crate::record::*;

/// What a rasteriser loads of a material, once for a triangle.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cutout {
    /// A fragment is kept when its alpha is at least this. 0 means no test.
    pub cutoff: f32,
    /// The share of light let through, after metalness and the base colour have taken theirs.
    pub transmission: f32,
    /// Whether alpha is an opacity to blend with. With no cutoff either, alpha means nothing.
    pub blends: bool,
    /// Whether [`MaterialData::cutout_alpha`] reads its coordinates.
    pub textured: bool,
    /// Which UVs those are.
    pub uv_set: u32,
    factor: f32,
    address: u32,
    last_level: u32,
    texture: TextureRecord,
}

impl MaterialData<'_> {
    /// The cut-out of the material at `address`.
    pub fn material_cutout(&self, address: u32) -> Cutout {
        let material: MaterialRecord = self.load(address);
        let textured = material.flags & MATERIAL_ALPHA_TEXTURED != 0;
        let texture: TextureRecord =
            if textured { self.load(address + MATERIAL_BLOCKS) } else { Default::default() };
        // Under a texture the factor is only a bound, and is usually 1 even for glass.
        let metalness = if material.flags & MATERIAL_METALNESS_TEXTURED != 0 {
            0.0
        } else {
            material.metalness
        };
        let absorbed = (1.0 - material.base_color).dot(Vec3::new(0.2126, 0.7152, 0.0722));
        Cutout {
            cutoff: material.cutoff,
            transmission: material.transmission * (1.0 - metalness) * (1.0 - absorbed),
            blends: material.flags & MATERIAL_BLENDS != 0,
            textured,
            uv_set: texture.has(TEXTURE_SECOND_UV).into(),
            factor: material.alpha,
            address,
            last_level: material.flags >> MATERIAL_ALPHA_LEVEL_SHIFT,
            texture,
        }
    }

    /// The factor times the texture's alpha, scaled so that the same area passes at any distance.
    pub fn cutout_alpha(&self, cutout: &Cutout, uv: Vec2, uv_dx: Vec2, uv_dy: Vec2) -> f32 {
        if !cutout.textured {
            return cutout.factor;
        }
        let point = cutout.texture.image_point(uv, uv_dx, uv_dy);
        let dx = cutout.texture.in_texels(point.dx);
        let dy = cutout.texture.in_texels(point.dy);
        let area = dx.perp_dot(dy).abs().max(dx.length_squared().max(dy.length_squared()) / 16.0);
        let level = ((area as u32).max(1).ilog2() / 2).min(cutout.last_level);
        let mip = self.mip_level(cutout.address, &cutout.texture, level);
        let at = self.atlas_point(&cutout.texture, &mip, point.uv, area <= 1.0);
        cutout.factor * (self.atlas.sample(at, false).w * mip.record.alpha_scale).min(1.0)
    }
}

//! From a texture's coordinates to the atlas. The twin of `material/texture.wgsl`.

use glam::{BVec2, Mat2, UVec2, Vec2};

use crate::{ATLAS_TILE, record::*};

/// A point of an image and its change over one pixel, where the image spans 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct ImagePoint {
    pub(crate) uv: Vec2,
    pub(crate) dx: Vec2,
    pub(crate) dy: Vec2,
}

pub(crate) struct MipLevel {
    pub(crate) record: LevelRecord,
    address: u32,
    size: UVec2,
}

#[derive(Clone, Copy)]
pub(crate) struct AtlasPoint {
    pub(crate) position: Vec2,
    pub(crate) layer: u32,
}

impl TextureRecord {
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn image_point(&self, uv: Vec2, uv_dx: Vec2, uv_dy: Vec2) -> ImagePoint {
        let axes = Mat2::from_cols(self.u_axis, self.v_axis);
        ImagePoint { uv: axes * uv + self.offset, dx: axes * uv_dx, dy: axes * uv_dy }
    }

    pub(crate) fn image_size(&self) -> UVec2 {
        UVec2::new(self.size & 0xffff, self.size >> 16)
    }

    pub(crate) fn in_texels(&self, derivative: Vec2) -> Vec2 {
        (derivative * self.image_size().as_vec2()).clamp(Vec2::splat(-1e8), Vec2::splat(1e8))
    }

    fn axis_flags(&self, for_u: u32) -> BVec2 {
        BVec2::new(self.has(for_u), self.has(for_u * 2))
    }
}

impl MaterialData<'_> {
    pub(crate) fn mip_level(&self, address: u32, texture: &TextureRecord, level: u32) -> MipLevel {
        let at = address + (texture.flags >> TEXTURE_LEVELS_SHIFT) + level;
        let size = (texture.image_size() >> level).max(UVec2::ONE);
        MipLevel { record: self.load(at), address: at, size }
    }

    pub(crate) fn atlas_point(
        &self,
        texture: &TextureRecord,
        mip: &MipLevel,
        uv: Vec2,
        magnified: bool,
    ) -> AtlasPoint {
        let size = mip.size.as_vec2();
        let clamped = texture.axis_flags(TEXTURE_CLAMP_U);
        let mirrored = 1.0 - (2.0 * (0.5 * uv).fract_gl() - 1.0).abs();
        let folded = Vec2::select(texture.axis_flags(TEXTURE_MIRROR_U), mirrored, uv);
        let margin = Vec2::select(clamped, Vec2::splat(0.5), Vec2::ZERO);
        let mut texel =
            (Vec2::select(clamped, folded, uv.fract_gl()) * size).clamp(margin, size - margin);
        if magnified && texture.has(TEXTURE_NEAREST) {
            texel = (texel.floor() + 0.5).min(size - 0.5);
        }
        let mut record = mip.record;
        if mip.size.max_element() > ATLAS_TILE {
            let last = (mip.size - 1) / ATLAS_TILE;
            let tile = (texel.as_uvec2() / ATLAS_TILE).min(last);
            record = self.load(mip.address + record.layer + tile.y * (last.x + 1) + tile.x);
            texel -= (tile * ATLAS_TILE).as_vec2();
        }
        AtlasPoint { position: record.origin + texel, layer: record.layer }
    }
}

//! The atlas as plain arrays, for the CPU twins.

use std::ops::{Add, Mul};

use glam::{IVec2, Vec2, Vec4};

use crate::{Atlas, LAYER_SIDE, mips::linear_texel, srgb::SRGB, texture::AtlasPoint};

const ROW: usize = LAYER_SIDE as usize;

/// The texels that the GPU would hold.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct CpuAtlas {
    /// Each has as many whole rows as were written to.
    layers: Vec<Vec<[u8; 4]>>,
}

impl std::fmt::Debug for CpuAtlas {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "CpuAtlas({} layers)", self.layers.len())
    }
}

impl CpuAtlas {
    /// Takes the changes to `atlas` since they were last taken.
    pub fn sync(&mut self, atlas: &mut Atlas) {
        self.sync_within(atlas, u64::MAX);
    }

    /// Takes whole rows of them, up to `budget` bytes.
    pub fn sync_within(&mut self, atlas: &mut Atlas, budget: u64) {
        self.layers.resize(atlas.size().z as usize, Vec::new());
        atlas.flush(budget, |tile, texels| {
            let layer = &mut self.layers[tile.corner.z as usize];
            layer.resize(layer.len().max((tile.corner.y + tile.size.y) as usize * ROW), [0; 4]);
            let rows = layer.chunks_mut(ROW).skip(tile.corner.y as usize);
            for (row, texels) in rows.zip(texels.chunks(tile.size.x as usize)) {
                row[tile.corner.x as usize..][..texels.len()].copy_from_slice(texels);
            }
        });
    }

    /// What the sampler gives, through the sRGB view or the linear one.
    pub(crate) fn sample(&self, point: AtlasPoint, srgb: bool) -> Vec4 {
        let layer = &self.layers[point.layer as usize];
        let srgb = srgb.then(|| &*SRGB);
        bilinear(point.position, |at| {
            let at = at.max(IVec2::ZERO);
            let texel = layer.get(at.y as usize * ROW + at.x as usize);
            linear_texel(texel.copied().unwrap_or_default(), srgb)
        })
    }
}

/// Blends the four texels around `position`, whose centres are at halves.
pub(crate) fn bilinear<T>(position: Vec2, texel: impl Fn(IVec2) -> T) -> T
where
    T: Add<Output = T> + Mul<f32, Output = T>,
{
    let low = (position - 0.5).floor();
    let (first, t) = (low.as_ivec2(), position - 0.5 - low);
    let row = |at: IVec2| texel(at) * (1.0 - t.x) + texel(at + IVec2::X) * t.x;
    row(first) * (1.0 - t.y) + row(first + IVec2::Y) * t.y
}

//! Finding room in the layers of the atlas.

use driftengine_model::Image;
use glam::{IVec2, UVec2, UVec3};
use guillotiere::{AllocId, Allocation, AllocatorOptions, AtlasAllocator, Size};

use crate::MaterialError;

/// A level wider or taller than this is cut into tiles of this side.
pub const ATLAS_TILE: u32 = 4096;
/// A layer's side. It exceeds a tile so that powers of two, down to 128, fill it with their borders.
pub const LAYER_SIDE: u32 = ATLAS_TILE + 64;
/// The layers that WebGPU's default limits allow.
pub const MOST_LAYERS: u32 = 256;

/// A rectangle of a level and its place. All round it lies a border of the texels next to it, as
/// they are when the level repeats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Tile {
    /// Its first texel in the level.
    first: UVec2,
    /// With the border.
    pub(crate) size: UVec2,
    /// The border's first texel in the atlas, and its layer.
    pub(crate) corner: UVec3,
    allocation: AllocId,
}

impl Tile {
    /// What its texels take.
    pub(crate) fn bytes(&self) -> u64 {
        4 * u64::from(self.size.element_product())
    }

    /// Splits off its first rows, as many as `bytes` hold.
    pub(crate) fn take_rows(&mut self, bytes: u64) -> Self {
        let rows = (bytes / u64::from(4 * self.size.x)).min(self.size.y.into()) as u32;
        let taken = Self { size: self.size.with_y(rows), ..*self };
        self.first.y += rows;
        self.corner.y += rows;
        self.size.y -= rows;
        taken
    }

    /// Replaces `texels` with the tile's own and its border's, in rows.
    pub(crate) fn cut(&self, level: &Image, texels: &mut Vec<[u8; 4]>) {
        let (width, height) = (level.width as usize, level.height);
        let columns = self.first.x as usize..(self.first.x + self.size.x - 2) as usize;
        texels.clear();
        texels.reserve(self.size.element_product() as usize);
        for y in self.first.y..self.first.y + self.size.y {
            let row = &level.texels()[((y + height - 1) % height) as usize * width..][..width];
            texels.push(row[(columns.start + width - 1) % width]);
            texels.extend_from_slice(&row[columns.clone()]);
            texels.push(row[columns.end % width]);
        }
    }
}

pub(crate) struct Packer {
    layers: Vec<AtlasAllocator>,
    most_layers: u32,
    /// The texels in use, borders included.
    pub(crate) used: u64,
}

impl std::fmt::Debug for Packer {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "Packer({} texels in {} layers)", self.used, self.layers.len())
    }
}

impl Packer {
    pub(crate) fn new(most_layers: u32) -> Self {
        Self { layers: Vec::new(), most_layers, used: 0 }
    }

    /// Each level's tiles, in rows. It places all of them or none.
    pub(crate) fn place(&mut self, levels: &[&Image]) -> Result<Vec<Vec<Tile>>, MaterialError> {
        let mut placed = vec![Vec::new(); levels.len()];
        for (index, &&Image { width, height, .. }) in levels.iter().enumerate() {
            let starts = |length| (0..length).step_by(ATLAS_TILE as usize);
            for first in starts(height).flat_map(|y| starts(width).map(move |x| UVec2::new(x, y))) {
                let size = (UVec2::new(width, height) - first).min(UVec2::splat(ATLAS_TILE)) + 2;
                let Some(tile) = self.allocate(first, size) else {
                    placed.iter().flatten().for_each(|tile| self.free(tile));
                    return Err(MaterialError::AtlasFull {
                        width,
                        height,
                        layers: self.most_layers,
                    });
                };
                placed[index].push(tile);
            }
        }
        Ok(placed)
    }

    pub(crate) fn free(&mut self, tile: &Tile) {
        let allocator = &mut self.layers[tile.corner.z as usize];
        allocator.deallocate(tile.allocation);
        if allocator.is_empty() {
            *allocator = empty_layer();
        }
        self.used -= u64::from(tile.size.element_product());
    }

    fn allocate(&mut self, first: UVec2, size: UVec2) -> Option<Tile> {
        let most_layers = self.most_layers;
        let found = |layer| Some((layer, self.allocate_in(layer as usize, size.as_ivec2())?));
        let (layer, found) = (0..most_layers).find_map(found)?;
        self.used += u64::from(size.element_product());
        let corner = UVec3::new(found.rectangle.min.x as u32, found.rectangle.min.y as u32, layer);
        Some(Tile { first, size, corner, allocation: found.id })
    }

    /// A layer doubles only when it must, which keeps a few small images in a small texture.
    fn allocate_in(&mut self, layer: usize, size: IVec2) -> Option<Allocation> {
        if layer == self.layers.len() {
            self.layers.push(empty_layer());
        }
        let allocator = &mut self.layers[layer];
        loop {
            let found = allocator.allocate(Size::new(size.x, size.y));
            if found.is_some() || allocator.size().width == LAYER_SIDE as i32 {
                return found;
            }
            allocator.grow(allocator.size() * 2);
        }
    }
}

fn empty_layer() -> AtlasAllocator {
    // With one list of free rectangles the allocator always takes the best fit. With several,
    // growing would leave a rectangle in the list for its old size, where it is never found.
    let options = AllocatorOptions {
        small_size_threshold: i32::MAX,
        large_size_threshold: i32::MAX,
        ..Default::default()
    };
    AtlasAllocator::with_options(Size::splat(LAYER_SIDE as i32 / 32), &options)
}

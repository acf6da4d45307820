//! The images in the atlas, and what has yet to be written to it.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use driftengine_model::{Image, Material};
use glam::UVec3;
use rayon::prelude::*;

use crate::{
    MOST_LAYERS, MaterialError,
    coverage::Coverage,
    encode::roles,
    mips::{Encoding, mips},
    packer::{Packer, Tile},
};

/// An image of an [`Atlas`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ImageId(u64);

/// The levels after the first, for one way of using an image.
#[derive(Debug)]
pub(crate) struct Chain {
    pub(crate) levels: Vec<Vec<Tile>>,
    pub(crate) coverage: Coverage,
}

#[derive(Debug)]
pub(crate) struct Stored {
    pub(crate) source: Arc<Image>,
    /// The first level, which every use shares.
    pub(crate) tiles: Vec<Tile>,
    pub(crate) chains: HashMap<Encoding, Chain>,
}

#[derive(Debug)]
struct Unwritten {
    image: ImageId,
    level: Arc<Image>,
    tiles: Vec<Tile>,
}

/// Lays images and their mips out in one array texture, and remembers what has yet to be written.
///
/// How mips are averaged depends on what the texels mean, so they are made when a material first
/// uses an image in each way. They stay until the image is removed, and so does the [`Image`].
#[derive(Debug)]
pub struct Atlas {
    packer: Packer,
    images: HashMap<ImageId, Stored>,
    added: u64,
    size: UVec3,
    unwritten: Vec<Unwritten>,
}

impl Default for Atlas {
    fn default() -> Self {
        Self::new(MOST_LAYERS)
    }
}

impl Atlas {
    /// An empty atlas that may grow to `most_layers` layers of [`LAYER_SIDE`](crate::LAYER_SIDE)
    /// squared, which is 66 MiB each.
    pub fn new(most_layers: u32) -> Self {
        Self {
            packer: Packer::new(most_layers),
            images: HashMap::new(),
            added: 0,
            size: UVec3::ONE,
            unwritten: Vec::new(),
        }
    }

    /// The width, height and layers that the texture needs. They shrink only when it is emptied.
    pub fn size(&self) -> UVec3 {
        self.size
    }

    /// The bytes that images, mips and borders take.
    pub fn used_bytes(&self) -> u64 {
        self.packer.used * 4
    }

    /// Whether `image` was added and has not been removed.
    pub fn contains(&self, image: ImageId) -> bool {
        self.images.contains_key(&image)
    }

    /// Adds an image at its full size.
    pub fn add_image(&mut self, image: impl Into<Arc<Image>>) -> Result<ImageId, MaterialError> {
        let source = image.into();
        source.validate()?;
        let id = ImageId(self.added);
        let tiles = self.place(id, vec![source.clone()])?.concat();
        self.added += 1;
        self.images.insert(id, Stored { source, tiles, chains: HashMap::new() });
        Ok(id)
    }

    /// Frees the room of an image and its mips. Materials that were encoded with it must go too.
    pub fn remove_image(&mut self, image: ImageId) -> Result<(), MaterialError> {
        let stored = self.images.remove(&image).ok_or(MaterialError::StaleImage)?;
        let mips = stored.chains.values().flat_map(|chain| chain.levels.iter().flatten());
        stored.tiles.iter().chain(mips).for_each(|tile| self.packer.free(tile));
        self.unwritten.retain(|unwritten| unwritten.image != image);
        if self.images.is_empty() {
            self.size = UVec3::ONE;
        }
        Ok(())
    }

    /// Makes the mips that `materials` lack, on all cores. [`Atlas::encode`] does so for one
    /// material, so this only saves time when there are many small images.
    pub fn prepare(&mut self, materials: &[Material<ImageId>]) -> Result<(), MaterialError> {
        let (mut seen, mut missing) = (HashSet::new(), Vec::new());
        for role in materials.iter().flat_map(roles) {
            let (image, encoding) = (role.texture.image, role.encoding);
            let stored = self.stored(image)?;
            if !stored.chains.contains_key(&encoding) && seen.insert((image, encoding)) {
                missing.push((image, encoding, stored.source.clone()));
            }
        }
        let make = |(image, encoding, source): (ImageId, Encoding, Arc<Image>)| {
            let mips = mips(&source, encoding);
            let tested = encoding == Encoding::SrgbWithOpacity;
            let coverage = if tested { Coverage::new(&source, &mips) } else { Coverage::default() };
            (image, encoding, mips, coverage)
        };
        let made: Vec<_> = missing.into_par_iter().map(make).collect();
        for (image, encoding, mips, coverage) in made {
            let levels = self.place(image, mips.into_iter().map(Arc::new).collect())?;
            let stored = self.images.get_mut(&image).ok_or(MaterialError::StaleImage)?;
            stored.chains.insert(encoding, Chain { levels, coverage });
        }
        Ok(())
    }

    pub(crate) fn stored(&self, image: ImageId) -> Result<&Stored, MaterialError> {
        self.images.get(&image).ok_or(MaterialError::StaleImage)
    }

    /// Passes each waiting tile to `write`, with its texels.
    pub(crate) fn flush(&mut self, mut write: impl FnMut(&Tile, &[[u8; 4]])) {
        let mut texels = Vec::new();
        for Unwritten { level, tiles, .. } in self.unwritten.drain(..) {
            for tile in &tiles {
                tile.cut(&level, &mut texels);
                write(tile, &texels);
            }
        }
    }

    fn place(
        &mut self,
        image: ImageId,
        levels: Vec<Arc<Image>>,
    ) -> Result<Vec<Vec<Tile>>, MaterialError> {
        let placed = self.packer.place(&levels.iter().map(Arc::as_ref).collect::<Vec<_>>())?;
        for (level, tiles) in levels.into_iter().zip(placed.clone()) {
            let ends = tiles.iter().map(|tile| tile.corner + tile.size.extend(1));
            self.size = ends.fold(self.size, UVec3::max);
            self.unwritten.push(Unwritten { image, level, tiles });
        }
        Ok(placed)
    }
}

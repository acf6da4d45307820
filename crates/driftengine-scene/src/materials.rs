//! Adding and removing images and materials.

use std::{ops::Range, sync::Arc};

use driftengine_cull::instance::{BLENDED, MASKED, TWO_SIDED};
use driftengine_material::{ImageId, MaterialClass};
use driftengine_model::{Image, Material};

use crate::{Scene, SceneError, arena::Key};

pub(crate) const STALE_IMAGE: SceneError = SceneError::Stale("image");
pub(crate) const STALE_MATERIAL: SceneError = SceneError::Stale("material");

/// A material of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(pub(crate) Key);

/// The kinds of material that some instance uses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct SceneFeatures {
    /// One has a texture.
    pub textured: bool,
    /// One has an alpha cutoff.
    pub masked: bool,
    /// One blends or transmits.
    pub blended: bool,
    /// Some mesh has vertex attributes beyond normals, colours, UVs and tangents.
    pub detailed: bool,
}

#[derive(Debug)]
pub(crate) struct MaterialSlot {
    blocks: Range<u32>,
    class: MaterialClass,
    /// One for each texture.
    pub(crate) images: Box<[ImageId]>,
    /// The slots of shapes that hold it.
    pub(crate) users: u32,
}

impl MaterialSlot {
    /// Its word in a shape.
    pub(crate) fn word(&self) -> u32 {
        let MaterialClass { two_sided, masked, blended, .. } = self.class;
        let flags = [(two_sided, TWO_SIDED), (blended, BLENDED), (masked, MASKED)];
        flags.iter().fold(self.blocks.start, |word, &(set, flag)| word | (u32::from(set) * flag))
    }
}

impl Scene {
    /// Adds an image at its full size. The scene keeps it, to make the mips that materials need.
    pub fn add_image(&mut self, image: impl Into<Arc<Image>>) -> Result<ImageId, SceneError> {
        let image = self.atlas.add_image(image)?;
        self.image_users.insert(image, 0);
        self.version += 1;
        Ok(image)
    }

    /// Removes an image that no material uses, and frees its room for others.
    pub fn remove_image(&mut self, image: ImageId) -> Result<(), SceneError> {
        if *self.image_users.get(&image).ok_or(STALE_IMAGE)? > 0 {
            return Err(SceneError::InUse("image"));
        }
        self.image_users.remove(&image);
        self.version += 1;
        Ok(self.atlas.remove_image(image)?)
    }

    /// Adds a material. The first to use an image in each way makes its mips, on all cores.
    pub fn add_material(&mut self, material: &Material<ImageId>) -> Result<MaterialId, SceneError> {
        let blocks = self.pool.insert(self.atlas.encode(material)?)?;
        let images: Box<[_]> = material.textures().map(|texture| texture.image).collect();
        for &image in &images {
            *self.image_users.entry(image).or_default() += 1;
        }
        self.version += 1;
        let slot = MaterialSlot { blocks, class: MaterialClass::of(material), images, users: 0 };
        Ok(MaterialId(self.materials.insert(slot)))
    }

    /// Removes a material that no instance uses.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<(), SceneError> {
        if self.materials.get(material.0).is_some_and(|slot| slot.users > 0) {
            return Err(SceneError::InUse("material"));
        }
        let slot = self.materials.remove(material.0).ok_or(STALE_MATERIAL)?;
        self.pool.remove(slot.blocks);
        for image in slot.images {
            *self.image_users.get_mut(&image).ok_or(STALE_IMAGE)? -= 1;
        }
        self.version += 1;
        Ok(())
    }

    /// The bytes that images and their mips take in the atlas.
    pub fn texture_bytes(&self) -> u64 {
        self.atlas.used_bytes()
    }

    /// The kinds of material that some instance uses.
    pub fn features(&self) -> SceneFeatures {
        let [textured, masked, blended] = self.feature_users.map(|users| users > 0);
        SceneFeatures { textured, masked, blended, detailed: self.detailed_meshes > 0 }
    }

    /// Counts a shape that takes `materials` (1) or lets go of them (-1).
    pub(crate) fn count_users(
        &mut self,
        materials: &[MaterialId],
        change: i32,
    ) -> Result<(), SceneError> {
        for material in materials {
            let slot = self.materials.get_mut(material.0).ok_or(STALE_MATERIAL)?;
            slot.users = slot.users.wrapping_add_signed(change);
            let MaterialClass { textured, masked, blended, .. } = slot.class;
            for (users, has) in self.feature_users.iter_mut().zip([textured, masked, blended]) {
                *users += change * i32::from(has);
            }
        }
        Ok(())
    }
}

//! The record that all instances of a mesh with the same materials share.

use std::{collections::HashSet, ops::Range};

use bytemuck::Zeroable;
use driftengine_cull::instance::{SHAPE_BLOCKS, Shape};

use crate::{
    MaterialId, MeshId, Scene, SceneError, arena::Key, materials::STALE_MATERIAL,
    meshes::STALE_MESH,
};

#[derive(Debug)]
pub(crate) struct ShapeSlot {
    /// Its mesh's, whether or not that is ready.
    pub(crate) shape: Option<Shape>,
    pub(crate) blocks: Range<u32>,
    pub(crate) mesh: MeshId,
    pub(crate) materials: Box<[MaterialId]>,
    /// Its mesh and materials are uploaded.
    pub(crate) ready: bool,
    /// The slots of its instances that have their own pose.
    pub(crate) posed: HashSet<u32>,
    clusters: u64,
    /// Whether a material is textured, masked and blended.
    features: [bool; 3],
    /// Its instances.
    pub(crate) users: u32,
    /// Those that are not hidden.
    shown: i32,
}

impl Scene {
    /// Finds or makes the shape of `mesh` with `materials`, and counts a user of it.
    pub(crate) fn hold_shape(
        &mut self,
        mesh: MeshId,
        materials: &[MaterialId],
    ) -> Result<Key, SceneError> {
        let slot = self.meshes.get_mut(mesh.0).ok_or(STALE_MESH)?;
        let too_few =
            SceneError::TooFewMaterials { slots: slot.material_slots, given: materials.len() };
        let materials = materials.get(..slot.material_slots as usize).ok_or(too_few)?;
        if let Some(&key) = slot.shapes.get(materials) {
            self.shapes[key].users += 1;
            return Ok(key);
        }
        if materials.iter().any(|material| self.materials.get(material.0).is_none()) {
            return Err(STALE_MATERIAL);
        }
        let key = self.shapes.insert(ShapeSlot {
            shape: None,
            blocks: self.pool.reserve(SHAPE_BLOCKS as usize + materials.len().div_ceil(4))?,
            mesh,
            materials: materials.into(),
            ready: false,
            posed: HashSet::new(),
            clusters: 0,
            features: [false; 3],
            users: 1,
            shown: 0,
        });
        slot.shapes.insert(materials.into(), key);
        for material in materials {
            self.materials[material.0].shapes.insert(key);
        }
        self.refresh_shape(key);
        Ok(key)
    }

    /// Counts a user out, and removes the shape with its last.
    pub(crate) fn release_shape(&mut self, key: Key) {
        self.shapes[key].users -= 1;
        if self.shapes[key].users == 0
            && let Some(shape) = self.shapes.remove(key)
        {
            self.meshes[shape.mesh.0].shapes.remove(&shape.materials);
            self.pool.remove(shape.blocks);
            for material in shape.materials {
                self.materials[material.0].shapes.remove(&key);
            }
        }
    }

    /// Counts instances of a shape that are shown, or with a negative `change` no longer are.
    pub(crate) fn count_shown(&mut self, key: Key, change: i32) {
        let shape = &mut self.shapes[key];
        shape.shown += change;
        self.clusters =
            self.clusters.wrapping_add_signed(shape.clusters as i64 * i64::from(change));
        for (users, has) in self.feature_users.iter_mut().zip(shape.features) {
            *users += change * i32::from(has);
        }
    }

    /// Refreshes shapes whose bounds have changed.
    pub(crate) fn resize_shapes(&mut self, shapes: &[Key]) {
        shapes.iter().for_each(|&shape| self.refresh_shape(shape));
        self.invalidate_extents_of(shapes);
    }

    /// Writes a shape from its mesh and materials as they are now. Until all of them are uploaded
    /// it has no groups, so nothing of it is drawn.
    pub(crate) fn refresh_shape(&mut self, key: Key) {
        let shown = self.shapes[key].shown;
        self.count_shown(key, -shown);
        let slot = &mut self.shapes[key];
        let mesh = &self.meshes[slot.mesh.0];
        let materials = || slot.materials.iter().map(|material| &self.materials[material.0]);
        let ready = mesh.ready && materials().all(|material| material.ready);
        let deformed = mesh.shape.map(|rest| {
            mesh.deforming.as_ref().map_or(rest, |of| of.shape(rest, &of.shared, &self.weather))
        });
        let shape = deformed.filter(|_| ready).unwrap_or_else(Shape::zeroed);
        self.pool.write(slot.blocks.start, &shape.to_blocks(materials().map(|of| of.word())));
        slot.features = [0, 1, 2].map(|index| materials().any(|of| of.features()[index]));
        (slot.shape, slot.clusters, slot.ready) = (deformed, mesh.clusters, ready);
        for posed in slot.posed.iter().copied().collect::<Vec<_>>() {
            self.refresh_own_shape(posed, key);
        }
        self.count_shown(key, shown);
        self.version += 1;
    }
}

//! Adding, changing and removing what is drawn.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    ops::Range,
    sync::{Arc, Mutex},
};

use driftengine_cluster::{ClusterMesh, Pool, PooledMesh};
use driftengine_cull::{
    capacity::SceneTotals,
    instance::{Instance, MIRRORED, Shape},
};
use driftengine_material::{Atlas, ImageId};
use glam::{DAffine3, Vec4};

use crate::{
    AddedModel, MaterialId, SceneError, SceneLight,
    arena::{Arena, Key},
    extent::Extents,
    instances::InstanceTable,
    lights::STALE_LIGHT,
    materials::{MaterialSlot, STALE_IMAGE, STALE_MATERIAL},
};

/// A mesh of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(Key);

/// An instance of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(Key);

#[derive(Debug)]
struct MeshSlot {
    pooled: PooledMesh,
    shape: Shape,
    material_slots: u32,
    detailed: bool,
    clusters: u64,
    /// The mesh with each list of materials that an instance gives it.
    shapes: HashMap<Box<[MaterialId]>, Key>,
}

#[derive(Debug)]
pub(crate) struct ShapeSlot {
    pub(crate) shape: Shape,
    blocks: Range<u32>,
    mesh: MeshId,
    materials: Box<[MaterialId]>,
    clusters: u64,
    users: u32,
}

/// What is drawn: instances of meshes, each with materials and a transform, and lights.
#[derive(Debug)]
pub struct Scene {
    pub(crate) pool: Pool,
    pub(crate) table: InstanceTable,
    meshes: Arena<MeshSlot>,
    pub(crate) atlas: Atlas,
    /// For each image, the textures that show it.
    pub(crate) image_users: HashMap<ImageId, u32>,
    pub(crate) materials: Arena<MaterialSlot>,
    /// The slots of shapes whose materials are textured, masked and blended.
    pub(crate) feature_users: [i32; 3],
    pub(crate) shapes: Arena<ShapeSlot>,
    /// Each instance's shape.
    pub(crate) instances: Arena<Key>,
    pub(crate) lights: Arena<SceneLight>,
    pub(crate) extents: Mutex<Extents>,
    pub(crate) version: u64,
    pub(crate) detailed_meshes: u32,
    most_instances: u64,
    clusters: u64,
}

const STALE_MESH: SceneError = SceneError::Stale("mesh");
const STALE_INSTANCE: SceneError = SceneError::Stale("instance");

impl Scene {
    /// An empty scene, for a device that binds buffers of at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self::with_texture_layers(limit, driftengine_material::MOST_LAYERS)
    }

    /// Like [`Scene::new`], with images refused beyond `layers` layers of 66 MiB.
    pub fn with_texture_layers(limit: u64, layers: u32) -> Self {
        Self {
            pool: Pool::new(limit),
            table: InstanceTable::default(),
            meshes: Arena::default(),
            atlas: Atlas::new(layers),
            image_users: HashMap::new(),
            materials: Arena::default(),
            feature_users: [0; 3],
            shapes: Arena::default(),
            instances: Arena::default(),
            lights: Arena::default(),
            extents: Mutex::default(),
            version: 0,
            most_instances: (limit / size_of::<Instance>() as u64).min(1 << 24),
            clusters: 0,
            detailed_meshes: 0,
        }
    }

    /// A number that rises with every edit.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// The number of instances.
    pub fn instance_count(&self) -> usize {
        self.instances.len()
    }

    /// The bytes of geometry and materials on the GPU.
    pub fn geometry_bytes(&self) -> u64 {
        self.pool.used_bytes()
    }

    /// How much the scene could put in the culling queues.
    pub fn totals(&self) -> SceneTotals {
        SceneTotals { instances: self.table.records.len() as u32, clusters: self.clusters }
    }

    /// Adds a baked mesh. The scene lets go of it once it is uploaded.
    pub fn add_mesh(&mut self, mesh: impl Into<Arc<ClusterMesh>>) -> Result<MeshId, SceneError> {
        let mesh = mesh.into();
        let pooled = self.pool.insert_mesh(&mesh)?;
        self.detailed_meshes += u32::from(mesh.has_details());
        self.version += 1;
        Ok(MeshId(self.meshes.insert(MeshSlot {
            shape: Shape::new(&mesh, pooled.groups()),
            pooled,
            material_slots: mesh.material_slots(),
            detailed: mesh.has_details(),
            clusters: mesh.groups().iter().map(|group| u64::from(group.cluster_count())).sum(),
            shapes: HashMap::new(),
        })))
    }

    /// Removes a mesh that no instance uses, and frees its memory for others.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), SceneError> {
        if self.meshes.get_mut(mesh.0).is_some_and(|slot| !slot.shapes.is_empty()) {
            return Err(SceneError::InUse("mesh"));
        }
        let slot = self.meshes.remove(mesh.0).ok_or(STALE_MESH)?;
        self.detailed_meshes -= u32::from(slot.detailed);
        self.pool.remove_mesh(slot.pooled);
        self.version += 1;
        Ok(())
    }

    /// Places `mesh` in the world, with one of `materials` for each of its slots.
    pub fn add_instance(
        &mut self,
        mesh: MeshId,
        materials: &[MaterialId],
        transform: DAffine3,
    ) -> Result<InstanceId, SceneError> {
        if self.instances.len() as u64 >= self.most_instances {
            return Err(SceneError::TooManyInstances(self.most_instances));
        }
        let mut record = Instance::new(&transform, 0).ok_or(SceneError::Transform)?;
        let key = self.shape(mesh, materials)?;
        let shape = self.shapes.get_mut(key).ok_or(STALE_MESH)?;
        shape.users += 1;
        self.clusters += shape.clusters;
        record.shape |= shape.blocks.start;
        let instance = self.instances.insert(key);
        self.table.insert(instance.index, record);
        self.invalidate_extent(instance.index);
        self.version += 1;
        Ok(InstanceId(instance))
    }

    /// Moves an instance.
    pub fn set_transform(
        &mut self,
        instance: InstanceId,
        transform: DAffine3,
    ) -> Result<(), SceneError> {
        let moved = Instance::new(&transform, 0).ok_or(SceneError::Transform)?;
        let slot = self.edit(instance)?;
        let shape = moved.shape | self.table.records[slot as usize].shape & !MIRRORED;
        self.table.set_record(slot, Instance { shape, ..moved });
        self.invalidate_extent(slot);
        Ok(())
    }

    /// Sets the number that the id view shows for an instance. Ids start distinct, from 1.
    pub fn set_id(&mut self, instance: InstanceId, id: u32) -> Result<(), SceneError> {
        let slot = self.edit(instance)?;
        self.table.look_mut(slot).id = id;
        Ok(())
    }

    /// Sets the linear colour and alpha that multiply an instance's base colour. It starts white.
    pub fn set_tint(&mut self, instance: InstanceId, tint: Vec4) -> Result<(), SceneError> {
        if !tint.is_finite() {
            return Err(SceneError::Tint);
        }
        let slot = self.edit(instance)?;
        self.table.look_mut(slot).set_tint(tint);
        Ok(())
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<(), SceneError> {
        let slot = self.edit(instance)?;
        self.table.remove(slot);
        self.invalidate_extent(slot);
        let key = self.instances.remove(instance.0).ok_or(STALE_INSTANCE)?;
        let shape = self.shapes.get_mut(key).ok_or(STALE_MESH)?;
        self.clusters -= shape.clusters;
        shape.users -= 1;
        if shape.users == 0 { self.remove_shape(key) } else { Ok(()) }
    }

    /// Checks that removing all of `added` would succeed.
    pub(crate) fn check_removal(&self, added: &AddedModel) -> Result<(), SceneError> {
        // The users that each shape loses, and then those that each material does.
        let mut leaving = HashMap::<Key, u32>::new();
        for instance in distinct(&added.instances) {
            let shape = instance.and_then(|instance| self.instances.get(instance.0));
            *leaving.entry(*shape.ok_or(STALE_INSTANCE)?).or_default() += 1;
        }
        let freed = |key: &Key| {
            self.shapes.get(*key).filter(|shape| leaving.get(key) == Some(&shape.users))
        };
        let mut released = HashMap::<MaterialId, u32>::new();
        for material in leaving.keys().filter_map(freed).flat_map(|shape| &shape.materials) {
            *released.entry(*material).or_default() += 1;
        }
        for mesh in distinct(&added.meshes) {
            let slot = mesh.and_then(|mesh| self.meshes.get(mesh.0)).ok_or(STALE_MESH)?;
            if !slot.shapes.values().all(|key| freed(key).is_some()) {
                return Err(SceneError::InUse("mesh"));
            }
        }
        let mut unshown = HashMap::<ImageId, u32>::new();
        for material in distinct(&added.materials) {
            let material = material.ok_or(STALE_MATERIAL)?;
            let slot = self.materials.get(material.0).ok_or(STALE_MATERIAL)?;
            slot.images.iter().for_each(|&image| *unshown.entry(image).or_default() += 1);
            if slot.users > released.get(&material).copied().unwrap_or(0) {
                return Err(SceneError::InUse("material"));
            }
        }
        for image in distinct(&added.images) {
            let found = image.and_then(|image| self.image_users.get_key_value(&image));
            let (image, &users) = found.ok_or(STALE_IMAGE)?;
            if users > unshown.get(image).copied().unwrap_or(0) {
                return Err(SceneError::InUse("image"));
            }
        }
        for light in distinct(&added.lights) {
            light.and_then(|light| self.lights.get(light.0)).ok_or(STALE_LIGHT)?;
        }
        Ok(())
    }

    /// The slot of an instance that is about to change.
    fn edit(&mut self, instance: InstanceId) -> Result<u32, SceneError> {
        self.instances.get(instance.0).ok_or(STALE_INSTANCE)?;
        self.version += 1;
        Ok(instance.0.index)
    }

    /// Finds or makes the record that instances of `mesh` with `materials` share.
    fn shape(&mut self, mesh: MeshId, materials: &[MaterialId]) -> Result<Key, SceneError> {
        let slot = self.meshes.get_mut(mesh.0).ok_or(STALE_MESH)?;
        let too_few =
            SceneError::TooFewMaterials { slots: slot.material_slots, given: materials.len() };
        let materials = materials.get(..slot.material_slots as usize).ok_or(too_few)?;
        if let Some(&key) = slot.shapes.get(materials) {
            return Ok(key);
        }
        let word = |of: &MaterialId| Ok(self.materials.get(of.0).ok_or(STALE_MATERIAL)?.word());
        let words = materials.iter().map(word).collect::<Result<Vec<u32>, SceneError>>()?;
        let blocks = self.pool.insert(slot.shape.to_blocks(words))?;
        let MeshSlot { shape, clusters, .. } = *slot;
        let shape =
            ShapeSlot { shape, blocks, mesh, materials: materials.into(), clusters, users: 0 };
        let key = self.shapes.insert(shape);
        slot.shapes.insert(materials.into(), key);
        self.count_users(materials, 1)?;
        Ok(key)
    }

    fn remove_shape(&mut self, key: Key) -> Result<(), SceneError> {
        let shape = self.shapes.remove(key).ok_or(STALE_MESH)?;
        self.meshes.get_mut(shape.mesh.0).ok_or(STALE_MESH)?.shapes.remove(&shape.materials);
        self.pool.remove(shape.blocks);
        self.count_users(&shape.materials, -1)
    }
}

/// The handles, with `None` for a repeat: it is stale once the first is removed.
fn distinct<T: Copy + Eq + Hash>(handles: &[T]) -> impl Iterator<Item = Option<T>> {
    let mut seen = HashSet::new();
    handles.iter().map(move |&handle| seen.insert(handle).then_some(handle))
}

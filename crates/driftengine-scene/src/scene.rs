//! Adding, changing and removing what is drawn.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    ops::Range,
    sync::Arc,
};

use driftengine_cluster::{ClusterMesh, Pool, PooledMesh};
use driftengine_cull::{
    capacity::SceneTotals,
    instance::{Instance, MIRRORED, Shape, TWO_SIDED},
};
use driftengine_model::Material;
use glam::DAffine3;

use crate::{
    AddedModel, SceneError,
    arena::{Arena, Key},
    instances::InstanceTable,
    records::MaterialRecord,
};

/// A mesh of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MeshId(Key);

/// A material of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MaterialId(Key);

/// An instance of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(Key);

#[derive(Debug)]
struct MeshSlot {
    pooled: PooledMesh,
    shape: Shape,
    material_slots: u32,
    clusters: u64,
    /// The mesh with each list of materials that an instance gives it.
    shapes: HashMap<Box<[MaterialId]>, Key>,
}

#[derive(Debug)]
struct MaterialSlot {
    blocks: Range<u32>,
    two_sided: bool,
    users: u32,
}

#[derive(Debug)]
struct ShapeSlot {
    blocks: Range<u32>,
    mesh: MeshId,
    materials: Box<[MaterialId]>,
    clusters: u64,
    users: u32,
}

/// What is drawn: instances of meshes, each with materials and a transform.
#[derive(Debug)]
pub struct Scene {
    pub(crate) pool: Pool,
    pub(crate) table: InstanceTable,
    meshes: Arena<MeshSlot>,
    materials: Arena<MaterialSlot>,
    shapes: Arena<ShapeSlot>,
    /// Each instance's shape.
    instances: Arena<Key>,
    most_instances: u64,
    clusters: u64,
}

const STALE_MESH: SceneError = SceneError::Stale("mesh");
const STALE_MATERIAL: SceneError = SceneError::Stale("material");
const STALE_INSTANCE: SceneError = SceneError::Stale("instance");

impl Scene {
    /// An empty scene, for a device that binds buffers of at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self {
            pool: Pool::new(limit),
            table: InstanceTable::default(),
            meshes: Arena::default(),
            materials: Arena::default(),
            shapes: Arena::default(),
            instances: Arena::default(),
            most_instances: (limit / size_of::<Instance>() as u64).min(1 << 24),
            clusters: 0,
        }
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
        Ok(MeshId(self.meshes.insert(MeshSlot {
            shape: Shape::new(&mesh, pooled.groups()),
            pooled,
            material_slots: mesh.material_slots(),
            clusters: mesh.groups().iter().map(|group| u64::from(group.cluster_count())).sum(),
            shapes: HashMap::new(),
        })))
    }

    /// Removes a mesh that no instance uses, and frees its memory for others.
    pub fn remove_mesh(&mut self, mesh: MeshId) -> Result<(), SceneError> {
        if self.meshes.get_mut(mesh.0).is_some_and(|slot| !slot.shapes.is_empty()) {
            return Err(SceneError::InUse("mesh"));
        }
        self.pool.remove_mesh(self.meshes.remove(mesh.0).ok_or(STALE_MESH)?.pooled);
        Ok(())
    }

    /// Adds a material.
    pub fn add_material(&mut self, material: &Material) -> Result<MaterialId, SceneError> {
        let record = MaterialRecord::new(material).ok_or(SceneError::Material)?;
        let blocks = self.pool.insert(bytemuck::pod_collect_to_vec(&[record]))?;
        let slot = MaterialSlot { blocks, two_sided: material.two_sided, users: 0 };
        Ok(MaterialId(self.materials.insert(slot)))
    }

    /// Removes a material that no instance uses.
    pub fn remove_material(&mut self, material: MaterialId) -> Result<(), SceneError> {
        if self.materials.get_mut(material.0).is_some_and(|slot| slot.users > 0) {
            return Err(SceneError::InUse("material"));
        }
        self.pool.remove(self.materials.remove(material.0).ok_or(STALE_MATERIAL)?.blocks);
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
        let (slot, id) = self.table.edit(instance.index);
        (*slot, *id) = (record, instance.index + 1);
        Ok(InstanceId(instance))
    }

    /// Moves an instance.
    pub fn set_transform(
        &mut self,
        instance: InstanceId,
        transform: DAffine3,
    ) -> Result<(), SceneError> {
        let moved = Instance::new(&transform, 0).ok_or(SceneError::Transform)?;
        let (record, _) = self.edit(instance)?;
        *record = Instance { shape: moved.shape | record.shape & !MIRRORED, ..moved };
        Ok(())
    }

    /// Sets the number that the id view shows for an instance. Ids start distinct, from 1.
    pub fn set_id(&mut self, instance: InstanceId, id: u32) -> Result<(), SceneError> {
        *self.edit(instance)?.1 = id;
        Ok(())
    }

    /// Removes an instance.
    pub fn remove_instance(&mut self, instance: InstanceId) -> Result<(), SceneError> {
        *self.edit(instance)?.0 = Instance::VACANT;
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
        for material in distinct(&added.materials) {
            let material = material.ok_or(STALE_MATERIAL)?;
            let users = self.materials.get(material.0).ok_or(STALE_MATERIAL)?.users;
            if users > released.get(&material).copied().unwrap_or(0) {
                return Err(SceneError::InUse("material"));
            }
        }
        Ok(())
    }

    fn edit(&mut self, instance: InstanceId) -> Result<(&mut Instance, &mut u32), SceneError> {
        self.instances.get_mut(instance.0).ok_or(STALE_INSTANCE)?;
        Ok(self.table.edit(instance.0.index))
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
        let word = |material: &MaterialId| {
            let material = self.materials.get_mut(material.0).ok_or(STALE_MATERIAL)?;
            Ok(material.blocks.start | if material.two_sided { TWO_SIDED } else { 0 })
        };
        let words = materials.iter().map(word).collect::<Result<Vec<u32>, SceneError>>()?;
        let blocks = self.pool.insert(slot.shape.to_blocks(words))?;
        for material in materials {
            self.materials.get_mut(material.0).ok_or(STALE_MATERIAL)?.users += 1;
        }
        let clusters = slot.clusters;
        let shape = ShapeSlot { blocks, mesh, materials: materials.into(), clusters, users: 0 };
        let key = self.shapes.insert(shape);
        slot.shapes.insert(materials.into(), key);
        Ok(key)
    }

    fn remove_shape(&mut self, key: Key) -> Result<(), SceneError> {
        let shape = self.shapes.remove(key).ok_or(STALE_MESH)?;
        self.meshes.get_mut(shape.mesh.0).ok_or(STALE_MESH)?.shapes.remove(&shape.materials);
        for material in shape.materials {
            self.materials.get_mut(material.0).ok_or(STALE_MATERIAL)?.users -= 1;
        }
        self.pool.remove(shape.blocks);
        Ok(())
    }
}

/// The handles, with `None` for a repeat: it is stale once the first is removed.
fn distinct<T: Copy + Eq + Hash>(handles: &[T]) -> impl Iterator<Item = Option<T>> {
    let mut seen = HashSet::new();
    handles.iter().map(move |&handle| seen.insert(handle).then_some(handle))
}

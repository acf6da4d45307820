//! Adding, changing and removing what is drawn.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use driftengine_cluster::Pool;
use driftengine_cull::{
    capacity::SceneTotals,
    instance::{Instance, NO_SHAPE},
};
use driftengine_material::{Atlas, ImageId};
use glam::{DAffine3, Vec4};

use crate::{
    DEFAULT_UPLOAD_BUDGET, MaterialId, MeshId, SceneError, SceneLight, Uploaded,
    arena::{Arena, Key},
    baking::Bake,
    extent::Extents,
    instances::InstanceTable,
    materials::MaterialSlot,
    meshes::MeshSlot,
    names::Names,
    posing::OwnPoses,
    shapes::ShapeSlot,
    streaming::Streaming,
    wind::Weather,
};

/// An instance of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct InstanceId(pub(crate) Key);

/// What is drawn: instances of meshes, each with materials and a transform, and lights.
#[derive(Debug)]
pub struct Scene {
    id: u64,
    pub(crate) pool: Pool,
    pub(crate) table: InstanceTable,
    pub(crate) meshes: Arena<MeshSlot>,
    /// The meshes that other threads are baking.
    pub(crate) baking: Vec<(Key, Bake)>,
    pub(crate) streaming: Streaming,
    pub(crate) atlas: Atlas,
    /// For each image, the textures that show it.
    pub(crate) image_users: HashMap<ImageId, u32>,
    pub(crate) materials: Arena<MaterialSlot>,
    /// The materials whose texels are not all uploaded.
    pub(crate) waiting_materials: HashSet<Key>,
    /// The shown instances with materials that are textured, masked and blended.
    pub(crate) feature_users: [i32; 3],
    pub(crate) shapes: Arena<ShapeSlot>,
    /// Each instance's shape.
    pub(crate) instances: Arena<Key>,
    pub(crate) names: Names,
    pub(crate) poses: OwnPoses,
    pub(crate) weather: Weather,
    pub(crate) lights: Arena<SceneLight>,
    pub(crate) extents: Mutex<Extents>,
    pub(crate) version: u64,
    pub(crate) material_version: u64,
    /// How many of the versions were only edits of lights and ids.
    pub(crate) surfaceless_edits: u64,
    pub(crate) detailed_meshes: u32,
    pub(crate) deforming_meshes: u32,
    most_instances: u64,
    pub(crate) clusters: u64,
    pub(crate) upload_budget: u64,
    pub(crate) last_upload: Uploaded,
    /// How many times its changes have been taken.
    pub(crate) uploads: u64,
}

pub(crate) const STALE_INSTANCE: SceneError = SceneError::Stale("instance");

impl Scene {
    /// An empty scene, for a device that binds buffers of at most `limit` bytes.
    pub fn new(limit: u64) -> Self {
        Self::with_texture_layers(limit, driftengine_material::MOST_LAYERS)
    }

    /// Like [`Scene::new`], with images refused beyond `layers` layers of 66 MiB.
    pub fn with_texture_layers(limit: u64, layers: u32) -> Self {
        static SCENES: AtomicU64 = AtomicU64::new(0);
        Self {
            id: SCENES.fetch_add(1, Ordering::Relaxed),
            pool: Pool::new(limit),
            table: InstanceTable::default(),
            meshes: Arena::default(),
            atlas: Atlas::new(layers),
            image_users: HashMap::new(),
            materials: Arena::default(),
            feature_users: [0; 3],
            shapes: Arena::default(),
            instances: Arena::default(),
            names: Names::default(),
            poses: OwnPoses::default(),
            weather: Weather::default(),
            lights: Arena::default(),
            extents: Mutex::default(),
            version: 0,
            material_version: 0,
            surfaceless_edits: 0,
            most_instances: (limit / size_of::<Instance>() as u64).min(1 << 24),
            clusters: 0,
            detailed_meshes: 0,
            deforming_meshes: 0,
            baking: Vec::new(),
            streaming: Streaming::default(),
            waiting_materials: HashSet::new(),
            upload_budget: DEFAULT_UPLOAD_BUDGET,
            last_upload: Uploaded::default(),
            uploads: 0,
        }
    }

    /// A number that no other scene has. Versions can be compared only within one scene.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// A number that rises with every edit, and when something that was loading can be drawn.
    /// Setting the same transform, pose, light or wind again is no edit.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Like [`Scene::version`], but lights and ids do not count.
    pub fn surface_version(&self) -> u64 {
        self.version - self.surfaceless_edits
    }

    /// A number that rises whenever a material is changed, or an image that one shows.
    pub fn material_version(&self) -> u64 {
        self.material_version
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
        let key = self.hold_shape(mesh, materials)?;
        self.count_shown(key, 1);
        record.shape |= self.shapes[key].blocks.start;
        let instance = self.instances.insert(key);
        self.table.insert(instance.index, record);
        self.names.reset(instance.index, self.version);
        self.invalidate_extent(instance.index);
        self.version += 1;
        Ok(InstanceId(instance))
    }

    /// Moves an instance.
    #[inline]
    pub fn set_transform(
        &mut self,
        instance: InstanceId,
        transform: DAffine3,
    ) -> Result<(), SceneError> {
        // `ok_or` would make and drop an error on each of a frame's many calls.
        let Some(placed) = Instance::new(&transform, 0) else { return Err(SceneError::Transform) };
        self.shape_of(instance)?;
        self.move_slot(instance.0.index, placed);
        Ok(())
    }

    #[inline]
    pub(crate) fn move_slot(&mut self, slot: u32, placed: Instance) {
        if self.table.set_place(slot, placed) {
            self.invalidate_extent(slot);
            self.version += 1;
        }
    }

    /// Gives an instance another mesh, with one of `materials` for each of its slots.
    pub fn set_mesh(
        &mut self,
        instance: InstanceId,
        mesh: MeshId,
        materials: &[MaterialId],
    ) -> Result<(), SceneError> {
        let old = self.shape_of(instance)?;
        let new = self.hold_shape(mesh, materials)?;
        let slot = self.edit(instance)?;
        self.instances[instance.0] = new;
        self.carry_pose(slot, old, Some(new));
        if self.table.is_visible(slot) {
            self.count_shown(old, -1);
            self.count_shown(new, 1);
            self.table.set_shape(slot, self.shape_address(slot, new));
            self.invalidate_extent(slot);
        }
        self.release_shape(old);
        Ok(())
    }

    /// Gives an instance one of `materials` for each of its mesh's slots.
    pub fn set_materials(
        &mut self,
        instance: InstanceId,
        materials: &[MaterialId],
    ) -> Result<(), SceneError> {
        self.set_mesh(instance, self.shapes[self.shape_of(instance)?].mesh, materials)
    }

    /// Shows or hides an instance. A hidden one is like an empty slot to the GPU, counts in no
    /// bounds, and has its edits uploaded when it is shown.
    pub fn set_visible(&mut self, instance: InstanceId, visible: bool) -> Result<(), SceneError> {
        if self.is_visible(instance)? != visible {
            let (slot, shape) = (self.edit(instance)?, self.instances[instance.0]);
            let address = if visible { self.shape_address(slot, shape) } else { NO_SHAPE };
            self.table.set_shape(slot, address);
            self.count_shown(shape, if visible { 1 } else { -1 });
            self.invalidate_extent(slot);
        }
        Ok(())
    }

    /// Whether an instance is shown, as it is at first.
    pub fn is_visible(&self, instance: InstanceId) -> Result<bool, SceneError> {
        self.shape_of(instance).map(|_| self.table.is_visible(instance.0.index))
    }

    /// Sets the number that the id view shows for an instance. Ids start distinct, from 1.
    pub fn set_id(&mut self, instance: InstanceId, id: u32) -> Result<(), SceneError> {
        self.shape_of(instance)?;
        self.table.look_mut(instance.0.index).id = id;
        self.count_surfaceless_edit();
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
        self.set_visible(instance, false)?;
        let slot = self.edit(instance)?;
        self.table.remove(slot);
        self.names.reset(slot, self.version);
        let shape = self.instances.remove(instance.0).ok_or(STALE_INSTANCE)?;
        self.carry_pose(slot, shape, None);
        self.release_shape(shape);
        Ok(())
    }

    pub(crate) fn count_surfaceless_edit(&mut self) {
        self.version += 1;
        self.surfaceless_edits += 1;
    }

    /// The slot of an instance that is about to change.
    #[inline]
    fn edit(&mut self, instance: InstanceId) -> Result<u32, SceneError> {
        self.shape_of(instance)?;
        self.version += 1;
        Ok(instance.0.index)
    }

    #[inline]
    pub(crate) fn shape_of(&self, instance: InstanceId) -> Result<Key, SceneError> {
        let Some(&shape) = self.instances.get(instance.0) else { return Err(STALE_INSTANCE) };
        Ok(shape)
    }
}

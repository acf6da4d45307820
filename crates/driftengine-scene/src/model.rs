//! Adding and removing a whole model at once.

use std::{
    collections::{HashMap, HashSet},
    hash::Hash,
    sync::Arc,
};

use driftengine_cluster::ClusterMesh;
use driftengine_model::{Image, Model, PosedInstance};

use crate::{
    ImageId, InstanceId, LightId, MaterialId, MeshId, Scene, SceneError,
    arena::Key,
    lights::STALE_LIGHT,
    materials::{STALE_IMAGE, STALE_MATERIAL},
    meshes::STALE_MESH,
    scene::STALE_INSTANCE,
};

/// What [`Scene::add_model`] added.
#[derive(Clone, Debug, Default)]
pub struct AddedModel {
    /// One for each of the model's meshes.
    pub meshes: Vec<MeshId>,
    /// One for each of its images.
    pub images: Vec<ImageId>,
    /// One for each of its materials.
    pub materials: Vec<MaterialId>,
    /// One for each of [`Model::instances`].
    pub instances: Vec<InstanceId>,
    /// One for each of [`Model::placed_lights`].
    pub lights: Vec<LightId>,
    /// Triangles left out because they were degenerate or not finite.
    pub dropped_triangles: u64,
}

impl Scene {
    /// Bakes a model's meshes and makes its mips on all cores, and adds all of it but its cameras.
    pub fn add_model(&mut self, model: &Model) -> Result<AddedModel, SceneError> {
        self.add_model_with(model, |_| ())
    }

    /// Like [`Scene::add_model`], and tells `progress`, from any thread, the share that is baked.
    pub fn add_model_with(
        &mut self,
        model: &Model,
        progress: impl Fn(f64) + Sync,
    ) -> Result<AddedModel, SceneError> {
        model.validate()?;
        let baked = ClusterMesh::bake_all(&model.meshes, progress)?;
        let add_mesh = |scene: &mut Self, mesh: ClusterMesh| {
            let dropped = mesh.dropped_triangles();
            Ok((scene.add_mesh(mesh)?, dropped))
        };
        self.add_parts(model, baked, add_mesh, model.images.iter().cloned())
    }

    /// Adds all or none of a valid model, with other meshes and images than its own. `add_mesh`
    /// also gives the triangles that were dropped.
    pub(crate) fn add_parts<M>(
        &mut self,
        model: &Model,
        meshes: impl IntoIterator<Item = M>,
        add_mesh: impl Fn(&mut Self, M) -> Result<(MeshId, u64), SceneError>,
        images: impl Iterator<Item = Arc<Image>>,
    ) -> Result<AddedModel, SceneError> {
        let mut added = AddedModel::default();
        let add_all = || {
            for mesh in meshes {
                let (mesh, dropped) = add_mesh(self, mesh)?;
                added.meshes.push(mesh);
                added.dropped_triangles += dropped;
            }
            for image in images {
                added.images.push(self.add_image(image)?);
            }
            self.add_rest(model, &mut added)
        };
        match add_all() {
            Ok(()) => Ok(added),
            Err(error) => self.remove_model(added).and(Err(error)),
        }
    }

    /// Removes all that [`Scene::add_model`] added, or nothing if a part is gone or is used by
    /// something else.
    pub fn remove_model(&mut self, added: AddedModel) -> Result<(), SceneError> {
        self.check_removal(&added)?;
        added.instances.into_iter().try_for_each(|instance| self.remove_instance(instance))?;
        added.meshes.into_iter().try_for_each(|mesh| self.remove_mesh(mesh))?;
        added.materials.into_iter().try_for_each(|material| self.remove_material(material))?;
        added.images.into_iter().try_for_each(|image| self.remove_image(image))?;
        added.lights.into_iter().try_for_each(|light| self.remove_light(light))
    }

    /// Checks that removing all of `added` would succeed.
    fn check_removal(&self, added: &AddedModel) -> Result<(), SceneError> {
        // The users that each shape loses.
        let mut leaving = HashMap::<Key, u32>::new();
        for instance in distinct(&added.instances) {
            let shape = instance.and_then(|instance| self.instances.get(instance.0));
            *leaving.entry(*shape.ok_or(STALE_INSTANCE)?).or_default() += 1;
        }
        let freed = |key: &Key| leaving.get(key) == Some(&self.shapes[*key].users);
        for mesh in distinct(&added.meshes) {
            let slot = mesh.and_then(|mesh| self.meshes.get(mesh.0)).ok_or(STALE_MESH)?;
            if !slot.shapes.values().all(freed) {
                return Err(SceneError::InUse("mesh"));
            }
        }
        let mut unshown = HashMap::<ImageId, u32>::new();
        for material in distinct(&added.materials) {
            let material = material.ok_or(STALE_MATERIAL)?;
            let slot = self.materials.get(material.0).ok_or(STALE_MATERIAL)?;
            slot.images().for_each(|image| *unshown.entry(image).or_default() += 1);
            if !slot.shapes.iter().all(freed) {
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

    /// Adds what uses the meshes and images.
    fn add_rest(&mut self, model: &Model, added: &mut AddedModel) -> Result<(), SceneError> {
        let textured: Vec<_> =
            model.materials.iter().map(|of| of.map_images(|&image| added.images[image])).collect();
        self.atlas.prepare(&textured)?;
        for material in &textured {
            added.materials.push(self.add_material(material)?);
        }
        let handles = |indices: &[usize]| indices.iter().map(|&at| added.materials[at]).collect();
        let materials: Vec<Vec<_>> =
            model.meshes.iter().map(|mesh| handles(&mesh.materials)).collect();
        let names: Vec<Arc<str>> = model.nodes.iter().map(|node| node.name[..].into()).collect();
        let rest = model.pose(None);
        for PosedInstance { node, mesh, transform, joints, morph_weights } in rest.instances {
            let instance = self.add_instance(added.meshes[mesh], &materials[mesh], transform)?;
            added.instances.push(instance);
            self.set_pose(instance, &joints, &morph_weights)?;
            self.set_name(instance, names[node].clone())?;
        }
        for placed in rest.lights {
            added.lights.push(self.add_light(&placed.light, placed.transform)?);
        }
        Ok(())
    }
}

/// The handles, with `None` for a repeat: it is stale once the first is removed.
fn distinct<T: Copy + Eq + Hash>(handles: &[T]) -> impl Iterator<Item = Option<T>> {
    let mut seen = HashSet::new();
    handles.iter().map(move |&handle| seen.insert(handle).then_some(handle))
}

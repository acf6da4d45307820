//! Random edits, against a scene built afresh.

use std::collections::HashMap;

use driftengine_model::Material;
use driftengine_scene::{CpuScene, ImageId, InstanceId, MaterialId, MeshId, Scene};
use glam::{DAffine3, DVec3};
use proptest::{prelude::*, sample::Index};

use crate::{LIMIT, PAGED, arrays, at, drawn, mesh};

#[derive(Clone, Debug)]
pub enum Edit {
    AddMesh(usize),
    AddMaterial { roughness: f32, two_sided: bool },
    AddInstance(Index, [Index; 2], DAffine3),
    Move(Index, DAffine3),
    RemoveMesh(Index),
    RemoveMaterial(Index),
    RemoveInstance(Index),
    Sync,
}

pub fn edits(count: usize) -> impl Strategy<Value = Vec<Edit>> {
    let index = any::<Index>;
    let transform = || {
        (-1e7..1e7, -2.0..2.0)
            .prop_map(|(x, scale): (f64, f64)| at(x) * DAffine3::from_scale(DVec3::splat(scale)))
    };
    let material = (0.0..1.0f32, any::<bool>())
        .prop_map(|(roughness, two_sided)| Edit::AddMaterial { roughness, two_sided });
    let edit = prop_oneof![
        3 => (0..=PAGED).prop_map(Edit::AddMesh),
        3 => material,
        5 => (index(), [index(), index()], transform()).prop_map(|(a, b, c)| Edit::AddInstance(a, b, c)),
        2 => (index(), transform()).prop_map(|(a, b)| Edit::Move(a, b)),
        3 => index().prop_map(Edit::RemoveMesh),
        3 => index().prop_map(Edit::RemoveMaterial),
        4 => index().prop_map(Edit::RemoveInstance),
        2 => Just(Edit::Sync),
    ];
    prop::collection::vec(edit, count / 2..count)
}

struct Placed {
    handle: InstanceId,
    id: u32,
    mesh: MeshId,
    materials: Vec<MaterialId>,
    transform: DAffine3,
}

/// A scene, beside plain lists of what should be in it.
pub struct Tracked {
    pub scene: Scene,
    meshes: Vec<(MeshId, usize)>,
    materials: Vec<(MaterialId, Material<ImageId>)>,
    instances: Vec<Placed>,
    last_id: u32,
}

impl Tracked {
    pub fn new() -> Self {
        let scene = Scene::new(LIMIT);
        Self { scene, meshes: Vec::new(), materials: Vec::new(), instances: Vec::new(), last_id: 0 }
    }

    /// Makes an edit, unless there is nothing to make it on.
    pub fn apply(&mut self, edit: &Edit) {
        let Self { scene, meshes, materials, instances, last_id } = self;
        match *edit {
            Edit::AddMesh(index) => meshes.push((scene.add_mesh(mesh(index)).unwrap(), index)),
            Edit::AddMaterial { roughness, two_sided } => {
                let material = Material { roughness, two_sided, ..Material::default() };
                materials.push((scene.add_material(&material).unwrap(), material))
            }
            Edit::AddInstance(which, slots, transform)
                if !meshes.is_empty() && !materials.is_empty() =>
            {
                let (handle, index) = *which.get(meshes);
                let slots = &slots[..mesh(index).material_slots() as usize];
                let (mesh, materials): (_, Vec<_>) =
                    (handle, slots.iter().map(|slot| slot.get(materials).0).collect());
                let handle = scene.add_instance(mesh, &materials, transform).unwrap();
                *last_id += 1;
                scene.set_id(handle, *last_id).unwrap();
                instances.push(Placed { handle, id: *last_id, mesh, materials, transform });
            }
            Edit::Move(which, transform) if !instances.is_empty() => {
                let placed = which.get_mut(instances);
                scene.set_transform(placed.handle, transform).unwrap();
                placed.transform = transform;
            }
            Edit::RemoveMesh(which) if !meshes.is_empty() => {
                let mesh = which.get(meshes).0;
                let used = instances.iter().any(|placed| placed.mesh == mesh);
                assert_eq!(scene.remove_mesh(mesh).is_err(), used);
                meshes.retain(|other| used || other.0 != mesh);
            }
            Edit::RemoveMaterial(which) if !materials.is_empty() => {
                let material = which.get(materials).0;
                let used = instances.iter().any(|placed| placed.materials.contains(&material));
                assert_eq!(scene.remove_material(material).is_err(), used);
                materials.retain(|other| used || other.0 != material);
            }
            Edit::RemoveInstance(which) if !instances.is_empty() => {
                scene
                    .remove_instance(instances.remove(which.index(instances.len())).handle)
                    .unwrap();
            }
            _ => {}
        }
    }

    fn afresh(&self) -> Scene {
        let mut scene = Scene::new(LIMIT);
        let meshes: HashMap<_, _> = self
            .meshes
            .iter()
            .map(|&(old, index)| (old, scene.add_mesh(mesh(index)).unwrap()))
            .collect();
        let materials: HashMap<_, _> =
            self.materials.iter().map(|(old, of)| (old, scene.add_material(of).unwrap())).collect();
        for placed in &self.instances {
            let slots: Vec<_> = placed.materials.iter().map(|old| materials[old]).collect();
            let instance =
                scene.add_instance(meshes[&placed.mesh], &slots, placed.transform).unwrap();
            scene.set_id(instance, placed.id).unwrap();
        }
        scene
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(100))]

    #[test]
    fn an_edited_scene_draws_what_a_fresh_one_does(edits in edits(150)) {
        let (mut tracked, mut synced) = (Tracked::new(), CpuScene::default());
        for edit in &edits {
            tracked.apply(edit);
            if matches!(edit, Edit::Sync) {
                // It is remembered, and must be forgotten where later edits fall.
                tracked.scene.bounds();
                synced.sync(&mut tracked.scene);
            }
        }
        synced.sync(&mut tracked.scene);
        let (mut fresh, scene) = (tracked.afresh(), &tracked.scene);
        prop_assert!(drawn(&synced) == drawn(&arrays(&mut fresh)));
        prop_assert_eq!(scene.geometry_bytes(), fresh.geometry_bytes());
        prop_assert_eq!(scene.totals().clusters, fresh.totals().clusters);
        prop_assert_eq!(scene.bounds(), fresh.bounds());
        prop_assert!((scene.typical_instance_radius() - fresh.typical_instance_radius()).abs() < 1e-6);
        prop_assert_eq!(scene.instance_count(), tracked.instances.len());
    }
}

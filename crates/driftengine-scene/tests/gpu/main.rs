//! The crate's tests. Only those of `parity` need a device.

mod changes;
mod deforming;
mod edits;
mod loading;
mod looks;
mod packing;
mod parity;
mod refusals;
#[cfg(feature = "bake")]
mod streaming;
mod uploads;

use std::sync::{Arc, LazyLock};

use driftengine_cluster::{
    ClusterMesh, ClusterRef,
    layout::{Cluster, GROUP_BLOCKS, Group},
};
use driftengine_cull::instance::{
    Instance, MATERIAL_ADDRESS, MIRRORED, NO_SHAPE, SHAPE_BLOCKS, Shape, TWO_SIDED,
};
use driftengine_material::record::MaterialRecord;
use driftengine_model::{Material, Mesh, shapes};
use driftengine_scene::{CpuScene, InstanceId, MaterialId, MeshId, Scene, records::InstanceLook};
use glam::{DAffine3, DVec3, Vec3};

const LIMIT: u64 = 128 << 20;

/// Indices into [`mesh`]'s list.
const CUBE: usize = 0;
const TWO_SLOTS: usize = 1;
const EMPTY: usize = 2;
const PAGED: usize = 3;

fn mesh(index: usize) -> Arc<ClusterMesh> {
    static MESHES: LazyLock<[Arc<ClusterMesh>; 4]> = LazyLock::new(|| {
        let mut sphere = shapes::sphere(2);
        sphere.material_slots = Some((0..320).map(|triangle| triangle / 160).collect());
        [shapes::cuboid(Vec3::ONE), sphere, Mesh::default(), shapes::torus_knot(400, 40)]
            .map(|mesh| Arc::new(ClusterMesh::bake(&mesh).unwrap()))
    });
    MESHES[index].clone()
}

fn at(x: impl Into<f64>) -> DAffine3 {
    DAffine3::from_translation(DVec3::X * x.into())
}

/// A scene with `count` instances of one cube.
struct Cubes {
    scene: Scene,
    mesh: MeshId,
    material: MaterialId,
    instances: Vec<InstanceId>,
}

impl Cubes {
    fn new(limit: u64, count: u32) -> Self {
        let mut scene = Scene::new(limit);
        let mesh = scene.add_mesh(mesh(CUBE)).unwrap();
        let material = scene.add_material(&Material::default()).unwrap();
        let instances =
            (0..count).map(|x| scene.add_instance(mesh, &[material], at(x)).unwrap()).collect();
        Self { scene, mesh, material, instances }
    }
}

/// The arrays of a scene whose changes have never been taken.
fn arrays(scene: &mut Scene) -> CpuScene {
    let mut arrays = CpuScene::default();
    arrays.sync(scene);
    arrays
}

/// What an instance draws, found by following addresses as the GPU does and then forgetting them.
#[derive(Debug, PartialEq)]
struct Drawn {
    id: u32,
    tint: [u16; 4],
    instance: Instance,
    shape: Shape,
    groups: Vec<Group>,
    clusters: Vec<(Decoded, MaterialRecord, bool)>,
}

/// A cluster's record, and its triangles' corners and normals.
type Decoded = (Cluster, Vec<[Vec3; 2]>);

fn decode(cluster: ClusterRef<'_>) -> Decoded {
    let corners = (0..cluster.header.triangles()).flat_map(|triangle| cluster.triangle(triangle));
    (
        cluster.header,
        corners.map(|vertex| [cluster.position(vertex), cluster.normal(vertex)]).collect(),
    )
}

fn shape_of(arrays: &CpuScene, instance: &Instance) -> (Shape, Vec<Group>) {
    let shape: Shape = arrays.data().load(instance.shape & !MIRRORED);
    let group = |index| arrays.data().load(shape.groups + index * GROUP_BLOCKS);
    (shape, (0..shape.group_count).map(group).collect())
}

/// Everything that is drawn, by rising id.
fn drawn(arrays: &CpuScene) -> Vec<Drawn> {
    let follow = |(instance, look): (&Instance, &InstanceLook)| {
        let (shape, groups) = shape_of(arrays, instance);
        let words =
            arrays.pool[((instance.shape & !MIRRORED) + SHAPE_BLOCKS) as usize..].as_flattened();
        let cluster = |address| {
            let cluster = ClusterRef::new(&arrays.pool, address);
            let word = words[cluster.header.material_slot() as usize];
            (decode(cluster), arrays.data().load(word & MATERIAL_ADDRESS), word >= TWO_SIDED)
        };
        Drawn {
            id: look.id,
            tint: look.tint,
            instance: Instance { shape: instance.shape & MIRRORED, ..*instance },
            shape: Shape { groups: 0, ..shape },
            clusters: groups.iter().flat_map(Group::cluster_addresses).map(cluster).collect(),
            groups: groups.iter().map(|group| Group { clusters: 0, ..*group }).collect(),
        }
    };
    let slots = arrays.instances.iter().zip(&arrays.looks);
    let mut drawn: Vec<_> =
        slots.filter(|slot| slot.0.shape & !MIRRORED != NO_SHAPE).map(follow).collect();
    drawn.sort_by_key(|drawn| drawn.id);
    drawn
}

//! A baked mesh in a pool of its own, with one pose record; and meshes and poses to try.

use driftengine_cluster::layout::{Block, Group};
use driftengine_cluster::{ClusterMesh, ClusterRef, Deformation, PosedBounds};
use driftengine_model::{Mesh, shapes};
use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3, Vec4};

use crate::cut::{self, Triangle};

/// Not zero, so that an address that ignores it is wrong.
const TABLES: usize = 7;

#[derive(Clone, Debug, Default)]
pub struct Pose {
    pub joints: Vec<Affine3A>,
    pub weights: Vec<f32>,
}

pub struct Rig {
    pub baked: ClusterMesh,
    pub pool: Vec<Block>,
    /// The address of the pose record.
    pub pose: u32,
    pages: Vec<u32>,
}

impl Rig {
    /// In the rest pose.
    pub fn new(mesh: &Mesh) -> Self {
        let baked = crate::bake(mesh);
        let deformation = baked.deformation().unwrap();
        let mut pool = [&[[u32::MAX; 4]; TABLES], deformation.tables()].concat();
        let pose = pool.len() as u32;
        pool.resize(pool.len() + deformation.pose_blocks(), [u32::MAX; 4]);
        let place = |page: &Vec<Block>| {
            pool.extend(page);
            (pool.len() - page.len()) as u32
        };
        let pages = baked.pages().iter().map(place).collect();
        pool.push([0; 4]);
        let mut rig = Self { baked, pool, pose, pages };
        rig.set_pose(&Pose::default());
        rig
    }

    pub fn deformation(&self) -> &Deformation {
        self.baked.deformation().unwrap()
    }

    pub fn set_pose(&mut self, Pose { joints, weights }: &Pose) -> PosedBounds {
        let deformation = self.baked.deformation().unwrap();
        let record = &mut self.pool[self.pose as usize..][..deformation.pose_blocks()];
        deformation.write_pose(TABLES as u32, joints, weights, record).unwrap()
    }

    pub fn set_vertices(&mut self, positions: &[Vec3], normals: Option<&[Vec3]>) -> PosedBounds {
        let tables = &mut self.pool[TABLES..self.pose as usize];
        self.baked.deformation().unwrap().write_vertices(positions, normals, tables).unwrap()
    }

    /// The address of every cluster at every level.
    pub fn addresses(&self) -> impl Iterator<Item = u32> {
        (0..self.baked.groups().len()).flat_map(|group| self.addresses_in(group))
    }

    /// Every vertex of those.
    pub fn vertices(&self) -> impl Iterator<Item = (ClusterRef<'_>, u32)> {
        let clusters = self.addresses().map(|address| ClusterRef::new(&self.pool, address));
        clusters.flat_map(|cluster| (0..cluster.header.vertices()).map(move |at| (cluster, at)))
    }

    /// A cut in the pose, with each vertex also moved by `wind` times its sway.
    pub fn cut(&self, wind: Vec3, too_coarse: impl Fn(&Group) -> bool) -> Vec<Triangle> {
        let clusters =
            |group| self.addresses_in(group).map(|address| ClusterRef::new(&self.pool, address));
        cut::select_from(&self.baked, too_coarse, clusters, |cluster| {
            let place = move |at| cluster.posed_position(at, self.pose) + wind * cluster.sway(at);
            (0..).zip(cut::decode(cluster)).map(move |(triangle, rest)| Triangle {
                positions: cluster.triangle(triangle).map(place),
                ..rest
            })
        })
    }

    pub fn assert_within(&self, bounds: PosedBounds) {
        for (cluster, vertex) in self.vertices() {
            let position = cluster.posed_position(vertex, self.pose);
            assert_eq!(position, position.clamp(bounds.min, bounds.max));
            assert!(position.distance(cluster.position(vertex)) <= bounds.reach);
        }
    }

    fn addresses_in(&self, group: usize) -> impl Iterator<Item = u32> {
        let page = self.pages[self.baked.group_pages()[group] as usize];
        self.baked.groups()[group].cluster_addresses().map(move |address| page + address)
    }
}

pub fn character(triangles: u32) -> Mesh {
    shapes::character(triangles).meshes.remove(0).mesh
}

/// The character with every attribute that shifts its rows, some vertices that have four joints,
/// and some that have none.
pub fn dressed_character() -> Mesh {
    let mut mesh = character(3000);
    let across = |normal: &Vec3| normal.any_orthonormal_vector().extend(-1.0);
    mesh.tangents = mesh.normals.as_ref().map(|normals| normals.iter().map(across).collect());
    mesh.uvs =
        [1.0, 3.0].map(|k| Some(mesh.positions.iter().map(|at| at.truncate() * k).collect()));
    mesh.roughness = Some(mesh.positions.iter().map(|at| at.x.abs()).collect());
    mesh.channels = Some(mesh.positions.iter().map(|at| Vec3::new(at.y - 1.0, 0.5, 1.0)).collect());
    for vertex in 100..200 {
        mesh.joints.as_mut().unwrap()[vertex] = [3, 0, 16, 9];
        let weights = Vec4::new(0.2, 5.0, 0.7, vertex as f32 * 0.002);
        mesh.weights.as_mut().unwrap()[vertex] = if vertex < 150 { weights } else { Vec4::ZERO };
    }
    mesh
}

pub fn walk(time: f64) -> Pose {
    let walker = shapes::character(250).pose(Some((0, time))).instances.remove(0);
    Pose { joints: walker.joints, weights: walker.morph_weights }
}

/// Joints of the character that are turned, scaled, mirrored and flung apart, each by itself.
pub fn wild(seed: u64) -> Pose {
    let mut rng = Rng::with_seed(seed);
    let mut vector = || Vec3::from([(); 3].map(|()| 2.0 * rng.f32() - 1.0));
    let (spread, shift) = ([0.0, 1.0, 10.0][seed as usize % 3], vector() * 20.0);
    let mut joint = || {
        let turn = Quat::from_scaled_axis(vector() * 3.0);
        Affine3A::from_scale_rotation_translation(vector() * 3.0, turn, shift + vector() * spread)
    };
    let joints = (0..17).map(|_| joint()).collect();
    Pose { joints, weights: (vector() * 4.0).truncate().to_array().into() }
}

/// The walk, and poses that test one thing each, and wild ones.
pub fn poses() -> Vec<Pose> {
    let mut stretched = walk(0.3);
    stretched.joints.iter_mut().for_each(|at| *at = Affine3A::from_scale(Vec3::splat(5.0)) * *at);
    let swollen = Pose { joints: Vec::new(), weights: vec![0.0, 12.0] };
    let walking = [0.0, 0.25, 0.45, 0.7].map(walk);
    walking
        .into_iter()
        .chain([Pose::default(), stretched, swollen])
        .chain((0..6).map(wild))
        .collect()
}

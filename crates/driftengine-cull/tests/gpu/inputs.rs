//! Generated scenes, cameras and depths.

use std::sync::{Arc, LazyLock};

use driftengine_cluster::ClusterMesh;
use driftengine_cull::{View, layout::Surfaces};
use driftengine_depth::{Camera, Projection};
use driftengine_model::{Alpha, Material, Mesh, shapes};
use driftengine_scene::{CpuScene, Scene};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3, dvec2, dvec3};

pub const FAR_AWAY: DVec3 = dvec3(1e7, -3e6, 5e6);

/// Indices into [`mesh`]'s list.
pub const KNOT: usize = 0;
pub const SPHERE: usize = 1;
pub const CUBE: usize = 5;
pub const EMPTY: usize = 6;

pub fn mesh(index: usize) -> &'static Arc<ClusterMesh> {
    static MESHES: LazyLock<[Arc<ClusterMesh>; EMPTY + 1]> = LazyLock::new(|| {
        let mut sphere = shapes::sphere(4);
        let triangles = sphere.indices.len() / 3;
        sphere.material_slots =
            Some((0..triangles).map(|at| u16::from(at * 2 < triangles)).collect());
        let (plane, cube) = (shapes::plane(Vec2::splat(2.0), 24), shapes::cuboid(Vec3::ONE));
        // Single clusters, of the two middle size classes.
        let (tile, ball) = (shapes::torus_knot(8, 3), shapes::sphere(0));
        [shapes::torus_knot(500, 50), sphere, plane, tile, ball, cube, Mesh::default()]
            .map(|mesh| Arc::new(ClusterMesh::bake(&mesh).unwrap()))
    });
    &MESHES[index]
}

#[derive(Clone, Copy, Debug)]
pub struct Placement {
    pub mesh: usize,
    pub transform: DAffine3,
    /// For each material slot.
    pub two_sided: [bool; 2],
    /// For each material slot.
    pub surfaces: [Surfaces; 2],
    /// Whether it is removed again, leaving a vacant slot.
    pub removed: bool,
}

impl Placement {
    pub fn new(mesh: usize, transform: DAffine3) -> Self {
        Self {
            mesh,
            transform,
            two_sided: [false; 2],
            surfaces: [Surfaces::Solid; 2],
            removed: false,
        }
    }
}

pub fn scene(copies: impl IntoIterator<Item = Placement>) -> CpuScene {
    let mut scene = Scene::new(128 << 20);
    let meshes: Vec<_> =
        (0..=EMPTY).map(|index| scene.add_mesh(mesh(index).clone()).unwrap()).collect();
    let materials = [false, true].map(|two_sided| {
        [Alpha::Opaque, Alpha::Mask(0.5), Alpha::Blend].map(|alpha| {
            scene.add_material(&Material { two_sided, alpha, ..Material::default() }).unwrap()
        })
    });
    let mut removed = Vec::new();
    for copy in copies {
        let materials = [0, 1]
            .map(|slot| materials[usize::from(copy.two_sided[slot])][copy.surfaces[slot] as usize]);
        let instance = scene.add_instance(meshes[copy.mesh], &materials, copy.transform).unwrap();
        removed.extend(copy.removed.then_some(instance));
    }
    removed.into_iter().for_each(|instance| scene.remove_instance(instance).unwrap());
    let mut arrays = CpuScene::default();
    arrays.sync(&mut scene);
    arrays
}

/// A point within `reach` of zero along each axis.
pub fn point(random: &mut Rng, reach: f64) -> DVec3 {
    (dvec3(random.f64(), random.f64(), random.f64()) * 2.0 - 1.0) * reach
}

pub fn rotation(random: &mut Rng) -> DQuat {
    DQuat::from_scaled_axis(point(random, 3.0))
}

/// Plain, mirrored and stretched scales.
pub const SCALES: [DVec3; 7] = [
    DVec3::ONE,
    DVec3::splat(2.5),
    dvec3(-1.0, 1.0, 1.0),
    dvec3(-1.0, -1.0, 1.0),
    DVec3::NEG_ONE,
    dvec3(50.0, 1.0, 1.0),
    dvec3(1.0, 1.0, 0.02),
];

/// Turned, with one of [`SCALES`], and now and then sheared.
pub fn transform(random: &mut Rng, position: DVec3) -> DAffine3 {
    let scale = SCALES[random.usize(..SCALES.len())];
    let inner = if random.u32(..4) == 0 { rotation(random) } else { DQuat::IDENTITY };
    DAffine3::from_scale_rotation_translation(scale, rotation(random), position)
        * DAffine3::from_quat(inner)
}

/// Perspective and orthographic, each centred and not, for things about `distance` away.
pub fn projections(distance: f64) -> [Projection; 4] {
    let (min, max, near) = (dvec2(-0.2, -0.5), dvec2(0.9, 0.3), distance / 100.0);
    [
        Projection::perspective(1.0, near),
        Projection::Orthographic { height: distance, near: 0.0, far: distance * 4.0 },
        Projection::perspective_off_centre(min * near, max * near, near, distance * 2.0).unwrap(),
        Projection::orthographic_off_centre(
            min * distance,
            max * distance,
            -distance,
            distance * 3.0,
        )
        .unwrap(),
    ]
}

/// A camera `distance` from `target` that looks roughly at it.
pub fn camera(random: &mut Rng, target: DVec3, distance: f64, projection: Projection) -> Camera {
    let eye = target + rotation(random) * DVec3::Z * distance;
    Camera::looking_at(eye, target + point(random, distance / 5.0), projection)
}

/// Tiles that are cleared, or lie between a third of `distance` from the camera and all of it.
pub fn tiled_depth(random: &mut Rng, camera: &Camera, view: &View, distance: f64) -> Vec<f32> {
    let depth = |_| {
        let ahead = camera.rotation * DVec3::NEG_Z * distance * (1.0 + 2.0 * random.f64()) / 3.0;
        let depth = view.screen_from_relative.project_point3(ahead.as_vec3()).z;
        if random.u32(..4) == 0 { 0.0 } else { depth }
    };
    let tiles: Vec<f32> = (0..9).map(depth).collect();
    let tile = |pixel: u32| UVec2::new(pixel % view.size.x, pixel / view.size.x) * 3 / view.size;
    (0..view.size.element_product()).map(tile).map(|at| tiles[(at.y * 3 + at.x) as usize]).collect()
}

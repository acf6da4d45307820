//! What is read is what was baked.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use driftengine_cluster::{ClusterMesh, ClusterRef, layout::Cluster};
use driftengine_file::{DriftFile, FileError, Options, PageSource, Progress, Reply, bake};
use driftengine_model::{Material, Mesh, Model, shapes};
use glam::{DAffine3, DVec3, Vec3};
use pollster::block_on;

use crate::{models::*, opened, written};

/// Its record, and each triangle with all that the shaders read of its corners, sorted.
fn contents(cluster: ClusterRef<'_>) -> (Cluster, Vec<String>) {
    let corner = |at| {
        let surface = (cluster.normal(at), cluster.color(at), cluster.uvs(at), cluster.tangent(at));
        (cluster.position(at), surface, cluster.details(at), cluster.row(at))
    };
    let triangle = |at| format!("{:?}", cluster.triangle(at).map(corner));
    let mut triangles: Vec<_> = (0..cluster.header.triangles()).map(triangle).collect();
    triangles.sort();
    (cluster.header, triangles)
}

fn of_mesh(mesh: Mesh) -> Model {
    Model::from_mesh("mesh", mesh, Material::default())
}

/// A closed surface with the roughness of a scan.
fn rock(subdivisions: u32) -> Mesh {
    let (sphere, mut random) = (shapes::sphere(subdivisions), fastrand::Rng::with_seed(1));
    let grain = 0.2 / (1 << subdivisions) as f32;
    let dent = |at: &Vec3| {
        let jitter = Vec3::new(random.f32(), random.f32(), random.f32()) * grain;
        at * (1.0 + 0.1 * (9.0 * at.x).sin() * (7.0 * at.y).cos()) + jitter
    };
    Mesh::new(sphere.positions.iter().map(dent).collect(), sphere.indices)
}

#[test]
fn every_level_of_every_mesh_comes_back_exactly() {
    let faceted = Mesh { flat_shaded: true, ..rock(3) };
    let meshes = [rock(4), faceted, laden_ring(30), shapes::cuboid(Vec3::splat(1e15))];
    for model in meshes.map(of_mesh).into_iter().chain([everything(), shapes::character(3000)]) {
        let file = opened(&model);
        for (index, entry) in model.meshes.iter().enumerate() {
            let baked = ClusterMesh::bake(&entry.mesh).unwrap();
            let read = block_on(file.read_mesh(index)).unwrap();
            assert_eq!((read.summary(), read.groups()), (baked.summary(), baked.groups()));
            assert_eq!(read.deformation(), baked.deformation());
            for group in 0..baked.groups().len() {
                assert!(read.clusters(group).map(contents).eq(baked.clusters(group).map(contents)));
            }
        }
    }
}

#[test]
fn a_mesh_that_was_read_gives_its_triangles_back() {
    let source = laden_ring(20);
    let model = of_mesh(source.clone());
    let mesh = block_on(opened(&model).read_mesh(0)).unwrap().to_mesh();
    mesh.validate().unwrap();
    let soup = |mesh: &Mesh| {
        let (uvs, slots) = (mesh.uvs[0].as_ref().unwrap(), mesh.material_slots.as_ref().unwrap());
        let cell = |at: u32| (uvs[at as usize] * 20.0).round().as_ivec2().to_array();
        let triangles = mesh.indices.as_chunks::<3>().0.iter().map(|corners| corners.map(cell));
        std::collections::BTreeSet::from_iter(triangles.zip(slots.clone()))
    };
    assert_eq!((mesh.triangle_count(), soup(&mesh)), (800, soup(&source)));
    let from_tube = |at: &Vec3| (at.with_y(0.0).length() - 1.0).hypot(at.y) - 0.3;
    assert!(mesh.positions.iter().all(|at| from_tube(at).abs() < 1e-5));
}

#[test]
fn the_scene_comes_back_with_its_counts_and_bounds() {
    for model in [everything(), shapes::character(2000), Model::default()] {
        let file = opened(&model);
        assert_eq!(bare(file.model()), bare(&model));
        assert_eq!((file.triangles(), file.model().bounds()), (model.triangles(), model.bounds()));
        for time in [0.0, 0.123, 0.31, 0.77, 5.0] {
            let pose = model.pose(Some((0, time)));
            assert_eq!(file.model().pose(Some((0, time))), pose);
            if let Some((near, exact)) = file.model().bounds_of(&pose).zip(model.bounds_of(&pose)) {
                let gap = (near.min - exact.min).abs().max((near.max - exact.max).abs());
                assert!(gap.max_element() < 2e-3, "{gap} at {time}");
            }
        }
        let last = model.meshes.len();
        assert!(matches!(block_on(file.read_mesh(last)), Err(FileError::NoMesh(_))));
    }
}

#[test]
fn a_crowd_too_large_for_tight_bounds_keeps_its_loose_ones() {
    let mut model = of_mesh(rock(4));
    let place = |at: u32| {
        DAffine3::from_translation(DVec3::X * f64::from(at)) * DAffine3::from_rotation_y(at.into())
    };
    model.nodes[0].instances = Some((0..9000).map(place).collect());
    assert_eq!(opened(&model).model().bounds(), model.bounds());
}

#[test]
fn a_rough_surface_takes_under_nine_bytes_a_triangle() {
    // A smaller mesh has a finer grid, and takes more.
    let model = of_mesh(rock(7));
    let bytes = bake(&model, &Options::default(), |_| {}).unwrap().len() as u64;
    assert!(bytes <= 9 * model.triangles(), "{bytes}");
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count_and_progress_reaches_its_end() {
    let mut model = everything();
    (model.meshes[0].mesh, model.images[0]) = (rock(5), photograph(300, 1000).into());
    let on = |threads| {
        let (pool, heard) =
            (rayon::ThreadPoolBuilder::new().num_threads(threads), Mutex::new(vec![]));
        let hear = |progress| heard.lock().unwrap().push(progress);
        let bytes = pool.build().unwrap().install(|| bake(&model, &Options::default(), hear));
        let heard = heard.into_inner().unwrap();
        assert!(
            heard.contains(&Progress::Baking(1.0)) && heard.contains(&Progress::Compressing(1.0))
        );
        bytes.unwrap()
    };
    assert!(on(1) == on(5));
}

/// Answers from other threads, the later reads first, and counts the bytes.
struct Remote {
    bytes: Arc<Vec<u8>>,
    ranges: Mutex<Vec<Range<u64>>>,
}

impl PageSource for Remote {
    fn length(&self) -> u64 {
        self.bytes.length()
    }

    fn read(&self, range: Range<u64>, reply: Reply) {
        self.ranges.lock().unwrap().push(range.clone());
        let (bytes, wait) = (self.bytes.clone(), 20 - 20 * range.start / self.length());
        std::thread::spawn(move || {
            std::thread::sleep(std::time::Duration::from_millis(wait));
            bytes.read(range, reply);
        });
    }
}

#[test]
fn a_first_picture_needs_three_small_reads_whatever_the_size() {
    for subdivisions in [4, 6] {
        let bytes = Arc::new(written(&of_mesh(rock(subdivisions))));
        let source = Arc::new(Remote { bytes, ranges: Mutex::default() });
        let file = block_on(DriftFile::open(source.clone())).unwrap();
        let coarse = block_on(file.read_coarse()).unwrap();
        let ranges = source.ranges.lock().unwrap().clone();
        assert_eq!(ranges.len(), 3);
        assert!(ranges.iter().map(|range| range.end - range.start).sum::<u64>() < 5000);
        assert!(!coarse.meshes()[0].is_whole());
        assert_eq!(block_on(file.read_mesh(0)).unwrap().summary(), coarse.meshes()[0].summary());
    }
}

#[test]
fn reading_every_mesh_reads_no_part_twice() {
    let mut model = of_mesh(rock(1));
    model.meshes = vec![model.meshes[0].clone(); 3];
    let source = Arc::new(Remote { bytes: Arc::new(written(&model)), ranges: Mutex::default() });
    let file = block_on(DriftFile::open(source.clone())).unwrap();
    (0..3).for_each(|mesh| drop(block_on(file.read_mesh(mesh)).unwrap()));
    let read: u64 = source.ranges.lock().unwrap().iter().map(|range| range.end - range.start).sum();
    assert_eq!(read, file.length());
}

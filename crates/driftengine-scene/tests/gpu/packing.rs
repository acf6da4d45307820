//! Many meshes in one pool.

use std::collections::HashSet;

use driftengine_cluster::layout::Group;
use driftengine_cull::instance::MIRRORED;
use driftengine_model::Material;
use driftengine_scene::{CpuScene, Scene};
use glam::{DAffine3, DVec3, Vec3, Vec4};

use crate::{
    CUBE, Cubes, EMPTY, LIMIT, PAGED, TWO_SLOTS, arrays, at, decode, drawn, mesh, shape_of,
};

#[test]
fn each_instance_finds_its_own_mesh_and_no_cluster_is_shared() {
    assert!(mesh(PAGED).pages().len() > 1);
    let order = [TWO_SLOTS, PAGED, EMPTY, CUBE, PAGED];
    let mut scene = Scene::new(LIMIT);
    let material = scene.add_material(&Material::default()).unwrap();
    for index in order {
        let mesh = scene.add_mesh(mesh(index)).unwrap();
        scene.add_instance(mesh, &[material; 2], DAffine3::IDENTITY).unwrap();
    }
    let arrays = arrays(&mut scene);
    let drawn = drawn(&arrays);
    assert_eq!(drawn.iter().map(|drawn| drawn.id).collect::<Vec<_>>(), [1, 2, 3, 4, 5]);
    for (drawn, baked) in drawn.iter().zip(order.map(mesh)) {
        let clusters = (0..baked.groups().len()).flat_map(|group| baked.clusters(group));
        assert!(drawn.clusters.iter().map(|cluster| cluster.0.clone()).eq(clusters.map(decode)));
        for [position, _] in drawn.clusters.iter().flat_map(|cluster| &cluster.0.1) {
            assert!((position - drawn.shape.box_center).abs().cmple(drawn.shape.half_extent).all());
        }
    }
    let empty = drawn[2].shape;
    assert_eq!((empty.group_count, empty.radius, empty.half_extent), (0, 0.0, Vec3::ZERO));

    let groups: Vec<_> = arrays.instances.iter().flat_map(|of| shape_of(&arrays, of).1).collect();
    let addresses: Vec<_> = groups.iter().flat_map(Group::cluster_addresses).collect();
    assert_eq!(addresses.iter().collect::<HashSet<_>>().len(), addresses.len());
    assert_eq!(scene.totals().clusters, addresses.len() as u64);
}

#[test]
fn each_slot_takes_its_material_with_its_factors_in_range() {
    let mut scene = Scene::new(LIMIT);
    let wild = Material {
        base_color: Vec4::new(2.0, -1.0, 0.5, 1.0),
        metalness: 3.0,
        roughness: -1.0,
        emissive: Vec3::new(-1.0, 40.0, 0.0),
        two_sided: true,
        ..Material::default()
    };
    let materials = [Material::default(), wild].map(|of| scene.add_material(&of).unwrap());
    let mesh = scene.add_mesh(mesh(TWO_SLOTS)).unwrap();
    scene.add_instance(mesh, &materials, DAffine3::IDENTITY).unwrap();
    let expected = [
        (Vec3::ONE, 0.0, 0.4277, Vec3::ZERO, false),
        (Vec3::new(1.0, 0.0, 0.5), 1.0, 0.0, Vec3::Y * 40.0, true),
    ];
    let mut slots = HashSet::new();
    for ((header, _), record, two_sided) in &drawn(&arrays(&mut scene))[0].clusters {
        let found =
            (record.base_color, record.metalness, record.roughness, record.emissive, *two_sided);
        assert_eq!(found, expected[header.material_slot() as usize]);
        slots.insert(header.material_slot());
    }
    assert_eq!(slots.len(), 2);
}

#[test]
fn instances_share_their_geometry_and_know_when_they_are_mirrored() {
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 1000);
    assert_eq!(scene.geometry_bytes(), Cubes::new(LIMIT, 1).scene.geometry_bytes());
    let mut arrays = arrays(&mut scene);
    let plain = arrays.instances[0].shape;
    for (scale, flag) in [(DVec3::NEG_ONE, MIRRORED), (DVec3::new(-1.0, -1.0, 1.0), 0)] {
        scene.set_transform(instances[0], DAffine3::from_scale(scale)).unwrap();
        arrays.sync(&mut scene);
        assert_eq!(arrays.instances[0].shape, plain | flag);
    }
}

#[test]
fn memory_returns_to_its_start_after_many_frames_of_churn() {
    let Cubes { mut scene, material, .. } = Cubes::new(LIMIT, 3);
    let (start, mut synced) = (scene.geometry_bytes(), CpuScene::default());
    let mut most = None;
    for frame in 0..2000 {
        let added: Vec<_> = (0..20)
            .map(|number| {
                let mesh = scene.add_mesh(mesh(number % PAGED)).unwrap();
                (mesh, scene.add_instance(mesh, &[material; 2], at(frame)).unwrap())
            })
            .collect();
        // On other frames they are removed before they are ever uploaded.
        if frame % 3 == 0 {
            synced.sync(&mut scene);
        }
        for (mesh, instance) in added {
            scene.remove_instance(instance).unwrap();
            scene.remove_mesh(mesh).unwrap();
        }
        let size = (synced.pool.len(), synced.instances.len());
        assert_eq!((scene.geometry_bytes(), size), (start, *most.get_or_insert(size)));
    }
    synced.sync(&mut scene);
    assert_eq!(drawn(&synced), drawn(&arrays(&mut Cubes::new(LIMIT, 3).scene)));
}

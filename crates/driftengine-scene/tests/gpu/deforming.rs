//! Poses, dynamic vertices and wind, as the twins read them.

use driftengine_cluster::{ClusterRef, layout::Group};
use driftengine_cull::instance::{MATERIAL_ADDRESS, SHAPE_BLOCKS};
use driftengine_model::{Light, LightKind, Material, shapes};
use driftengine_scene::{CpuScene, PoseError, Scene, SceneError, Uploaded, Wind};
use driftengine_testkit::deforming::{Kind, STRIDE};
use glam::{Affine3A, Vec3};

use crate::{Cubes, LIMIT, arrays, at, shape_of, uploads::ALLOCATIONS};

/// Every vertex of the first instance, at every level, as of the upload numbered `drawn`.
fn vertices(arrays: &CpuScene, drawn: u32) -> Vec<Vec3> {
    let stance = arrays.data().stance_of(&arrays.instances[0], drawn);
    let (_, groups) = shape_of(arrays, &arrays.instances[0]);
    let of_cluster = |address| {
        let cluster = ClusterRef::new(&arrays.pool, address);
        (0..cluster.header.vertices()).map(move |vertex| stance.position(&cluster, vertex))
    };
    groups.iter().flat_map(Group::cluster_addresses).flat_map(of_cluster).collect()
}

#[test]
fn a_deformation_set_while_uploading_arrives_and_is_bounded() {
    for kind in Kind::ALL {
        let [gradual, at_once] = [0, u64::MAX].map(|budget| {
            let (mut scene, mut arrays) = (Scene::new(LIMIT), CpuScene::default());
            scene.set_upload_budget(budget);
            let added = kind.add(&mut scene, Material::default(), &[at(0)]);
            let mut uploads = 0;
            while scene.is_loading() {
                kind.deform(&mut scene, &added, 12.0);
                arrays.sync(&mut scene);
                assert!(scene.last_upload().geometry <= scene.upload_budget());
                uploads += 1;
            }
            assert_eq!(uploads > 1, budget == 0, "{kind:?}");
            let (bounds, found) = (scene.bounds().unwrap(), vertices(&arrays, u32::MAX));
            for at in found.iter().map(|at| at.as_dvec3()) {
                // A box is kept as a centre and a size, each rounded to an `f32`.
                let outside = at.distance(at.clamp(bounds.min, bounds.max));
                assert!(
                    outside <= at.length() * f64::from(f32::EPSILON),
                    "{kind:?}: {at} {bounds:?}"
                );
            }
            assert!(found.iter().any(|at| at.x > 12.0 * STRIDE), "{kind:?}");
            found
        });
        assert!(gradual == at_once, "{kind:?}");
    }
}

#[test]
fn a_pose_survives_hiding_and_new_materials_and_the_last_one_is_kept() {
    let mut scene = Scene::new(LIMIT);
    let added = Kind::Skinned.add(&mut scene, Material::default(), &[at(0)]);
    let mut arrays = arrays(&mut scene);
    let (rest, upload, instance) = (vertices(&arrays, u32::MAX), arrays.upload, added.instances[0]);
    Kind::Skinned.deform(&mut scene, &added, 2.0);
    arrays.sync(&mut scene);
    let posed = vertices(&arrays, arrays.upload);
    assert!(posed != rest && vertices(&arrays, upload) == rest);

    let material = |arrays: &CpuScene| {
        arrays.pool[(arrays.instances[0].shape + SHAPE_BLOCKS) as usize][0] & MATERIAL_ADDRESS
    };
    let (old, new) = (material(&arrays), scene.add_material(&Material::default()).unwrap());
    scene.set_visible(instance, false).unwrap();
    scene.set_materials(instance, &[new]).unwrap();
    arrays.sync(&mut scene);
    scene.set_visible(instance, true).unwrap();
    arrays.sync(&mut scene);
    assert!(vertices(&arrays, u32::MAX) == posed && material(&arrays) != old);
}

#[test]
fn removal_gives_all_memory_back() {
    let mut scene = Scene::new(LIMIT);
    let empty = scene.geometry_bytes();
    for kind in Kind::ALL {
        let added = kind.add(&mut scene, Material::default(), &[at(0), at(1)]);
        kind.deform(&mut scene, &added, 1.0);
        assert!(scene.features().deforming);
        scene.remove_model(added).unwrap();
        assert_eq!((scene.geometry_bytes(), scene.features().deforming), (empty, false));
    }
}

#[test]
fn posing_allocates_nothing_once_warm() {
    let (mut scene, mut arrays) = (Scene::new(LIMIT), CpuScene::default());
    let added = Kind::Skinned.add(&mut scene, Material::default(), &[at(0); 1000]);
    let (joints, _) = Kind::Skinned.pose(1.0);
    let allocations = [(); 3].map(|()| {
        let before = ALLOCATIONS.get();
        added.instances.iter().for_each(|&of| scene.set_pose(of, &joints, &[]).unwrap());
        let made = ALLOCATIONS.get() - before;
        arrays.sync(&mut scene);
        made
    });
    assert!(allocations[0] > 0 && allocations[1..] == [0, 0], "{allocations:?}");
}

#[test]
fn what_does_not_suit_a_mesh_is_refused() {
    let Cubes { mut scene, mesh, material, instances } = Cubes::new(LIMIT, 1);
    let [skinned, dynamic] =
        [Kind::Skinned, Kind::Dynamic].map(|of| of.add(&mut scene, Material::default(), &[at(0)]));
    let baking = scene.add_mesh_later(Kind::Skinned.mesh()).unwrap();
    let waiting = scene.add_instance(baking, &[material], at(0)).unwrap();
    let (before, joint) = ((scene.version(), scene.geometry_bytes()), Affine3A::IDENTITY);
    let refusal = |result: Result<(), SceneError>| match result {
        Err(SceneError::Pose(error)) => error,
        other => panic!("{other:?}"),
    };

    assert!(matches!(scene.set_pose(instances[0], &[joint], &[]), Err(SceneError::Rigid)));
    assert!(matches!(scene.set_pose(waiting, &[joint; 2], &[]), Err(SceneError::Baking)));
    assert_eq!(refusal(scene.set_vertices(mesh, &[Vec3::X; 8], None)), PoseError::NotDynamic);
    for result in [
        scene.set_pose(skinned.instances[0], &[joint], &[]),
        scene.set_vertices(dynamic.meshes[0], &[Vec3::X], None),
        scene.set_model_pose(&Default::default(), &shapes::character(0).pose(None)),
    ] {
        assert!(matches!(refusal(result), PoseError::Count { .. }));
    }
    let broken = scene.set_pose(skinned.instances[0], &[joint, Affine3A::NAN], &[]);
    assert_eq!(refusal(broken), PoseError::NotFinite { what: "joint", index: 1 });
    let calm = Wind::default();
    for wind in [
        Wind { direction: Vec3::ZERO, ..calm },
        Wind { strength: -1.0, ..calm },
        Wind { wavelength: 0.0, ..calm },
        Wind { time: f64::NAN, ..calm },
    ] {
        assert!(matches!(scene.set_wind(wind), Err(SceneError::Wind)), "{wind:?}");
    }
    assert_eq!((scene.version(), scene.geometry_bytes()), before);
}

#[test]
fn a_mesh_can_be_deformed_once_its_baking_is_waited_for() {
    let Cubes { mut scene, material, .. } = Cubes::new(LIMIT, 0);
    let [skinned, dynamic] =
        [Kind::Skinned, Kind::Dynamic].map(|kind| scene.add_mesh_later(kind.mesh()).unwrap());
    let instance = scene.add_instance(skinned, &[material], at(0)).unwrap();
    scene.wait_for_baking();
    scene.set_pose(instance, &Kind::Skinned.pose(12.0).0, &[]).unwrap();
    scene.set_vertices(dynamic, &Kind::Dynamic.posed(1.0).positions, None).unwrap();
    assert!(scene.bounds().unwrap().max.x > f64::from(12.0 * STRIDE));
}

#[test]
fn a_paused_animation_changes_nothing() {
    for kind in [Kind::Skinned, Kind::Morphed, Kind::Swaying] {
        let (mut scene, light) = (Scene::new(LIMIT), Light::new(LightKind::Point, 1.0));
        let added = kind.add(&mut scene, Material::default(), &[at(0)]);
        let lamp = scene.add_light(&light, at(0)).unwrap();
        let mut arrays = arrays(&mut scene);
        for (time, changes) in [(1.0, true), (1.0, false), (0.0, true), (0.0, false)] {
            let before = scene.version();
            kind.deform(&mut scene, &added, time);
            assert_eq!(scene.version() > before, changes, "{kind:?}");
            scene.set_transform(added.instances[0], at(time)).unwrap();
            scene.set_light(lamp, &light, at(time)).unwrap();
            arrays.sync(&mut scene);
            assert_eq!(scene.version() > before, changes, "{kind:?}");
            assert_eq!(scene.last_upload() != Uploaded::default(), changes, "{kind:?}");
        }
    }
}

#[test]
fn an_upload_counts_poses_shapes_and_vertices() {
    // A pose has a header, and three blocks for a joint. A shared shape has one of materials.
    let vertices = Kind::Dynamic.mesh().positions.len() as u32;
    for (kind, blocks) in [(Kind::Skinned, 1 + 2 * 3), (Kind::Dynamic, vertices + 1)] {
        let mut scene = Scene::new(LIMIT);
        let added = kind.add(&mut scene, Material::default(), &[at(0)]);
        kind.deform(&mut scene, &added, 1.0);
        let mut arrays = arrays(&mut scene);
        kind.deform(&mut scene, &added, 2.0);
        arrays.sync(&mut scene);
        let records = 16 * u64::from(blocks + SHAPE_BLOCKS);
        assert_eq!(scene.last_upload(), Uploaded { records, ..Uploaded::default() }, "{kind:?}");
    }
}

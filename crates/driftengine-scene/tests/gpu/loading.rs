//! Meshes and texels that arrive over several uploads.

use driftengine_cluster::ClusterMesh;
use driftengine_model::{Image, Material, Mesh, Texture, shapes};
use driftengine_scene::{CpuScene, LEAST_UPLOAD_BUDGET, Scene, SceneError, Uploaded};

use crate::{CUBE, Cubes, LIMIT, PAGED, TWO_SLOTS, arrays, at, drawn, mesh};

/// The number of groups that each instance draws.
fn groups(arrays: &CpuScene) -> Vec<usize> {
    drawn(arrays).iter().map(|drawn| drawn.groups.len()).collect()
}

#[test]
fn a_scene_arrives_within_any_budget_as_it_does_in_one_go() {
    let build = || {
        let Cubes { mut scene, material, .. } = Cubes::new(LIMIT, 0);
        let image = Image::from_fn(4200, 37, |x, y| [x as u8, y as u8, (x >> 8) as u8, 255]);
        let emissive_texture = Some(Texture::new(scene.add_image(image).unwrap()));
        let textured = scene.add_material(&Material { emissive_texture, ..Material::default() });
        let meshes = [PAGED, CUBE].map(|index| scene.add_mesh(mesh(index)).unwrap());
        scene.add_instance(meshes[0], &[material], at(0)).unwrap();
        scene.add_instance(meshes[1], &[textured.unwrap()], at(9)).unwrap();
        (scene, meshes[0])
    };
    let (mut whole, _) = build();
    let expected = arrays(&mut whole);
    assert!(!whole.is_loading());
    for budget in [0, 100_001, 250_000] {
        let ((mut scene, paged), mut synced) = (build(), CpuScene::default());
        scene.set_upload_budget(budget);
        let (budget, mut uploads) = (budget.max(LEAST_UPLOAD_BUDGET), 0);
        while scene.is_loading() {
            assert_eq!(scene.bounds(), whole.bounds());
            let before = (scene.version(), groups(&synced).iter().sum::<usize>());
            synced.sync(&mut scene);
            uploads += 1;
            let Uploaded { geometry, texels, .. } = scene.last_upload();
            assert!(geometry + texels <= budget);
            let found = groups(&synced);
            let complete = [scene.is_ready(paged).unwrap(), synced.atlas == expected.atlas];
            let wanted = groups(&expected).into_iter().zip(complete);
            assert!(wanted.map(|(all, done)| all * usize::from(done)).eq(found.clone()));
            assert!(found.iter().sum::<usize>() == before.1 || scene.version() > before.0);
        }
        let bytes = whole.last_upload().geometry + whole.last_upload().texels;
        assert!((bytes / budget..2 * bytes / budget).contains(&uploads), "{uploads} uploads");
        assert!(synced == expected);
    }
}

#[test]
fn small_things_pass_a_large_mesh_which_can_be_removed_half_way() {
    let Cubes { mut scene, material, instances, .. } = Cubes::new(LIMIT, 1);
    scene.set_upload_budget(LEAST_UPLOAD_BUDGET);
    let large = scene.add_mesh(mesh(PAGED)).unwrap();
    let mut synced = arrays(&mut scene);
    let small = scene.add_mesh(mesh(TWO_SLOTS)).unwrap();
    scene.set_mesh(instances[0], small, &[material; 2]).unwrap();
    synced.sync(&mut scene);
    assert_eq!([large, small].map(|mesh| scene.is_ready(mesh).unwrap()), [false, true]);
    let before = drawn(&synced);
    assert!(!before[0].clusters.is_empty());

    // Its successor lies where it did.
    scene.remove_mesh(large).unwrap();
    assert!(!scene.is_loading() && scene.is_ready(large).is_err());
    let successor = scene.add_mesh(mesh(TWO_SLOTS)).unwrap();
    scene.set_mesh(instances[0], successor, &[material; 2]).unwrap();
    synced.sync(&mut scene);
    synced.sync(&mut scene);
    assert_eq!(drawn(&synced), before);
}

#[test]
fn a_mesh_baked_later_is_the_mesh_baked_now() {
    for source in [shapes::sphere(3), Mesh::default()] {
        let [mut now, mut later] = [0; 2].map(|_| Cubes::new(LIMIT, 1));
        let baked = now.scene.add_mesh(ClusterMesh::bake(&source).unwrap()).unwrap();
        let unbaked = later.scene.add_mesh_later(source.clone()).unwrap();
        now.scene.add_instance(baked, &[now.material], at(5)).unwrap();
        later.scene.add_instance(unbaked, &[later.material], at(5)).unwrap();
        let (now, later) = (&mut now.scene, &mut later.scene);
        let reach = source.positions.iter().map(|at| f64::from(at.x) + 5.0).reduce(f64::max);
        let cancelled = later.add_mesh_later(source).unwrap();
        later.remove_mesh(cancelled).unwrap();
        assert!(later.is_loading() && !later.is_ready(unbaked).unwrap());
        let reach = reach.unwrap_or(now.bounds().unwrap().max.x);
        assert!((later.bounds().unwrap().max.x - reach).abs() < 1e-6);

        later.wait_for_baking();
        assert_eq!(drawn(&arrays(later)), drawn(&arrays(now)));
        assert!(!later.is_loading() && later.is_ready(unbaked).unwrap());
        let facts = |of: &Scene| (of.bounds(), of.totals().clusters);
        assert_eq!(facts(later), facts(now));
    }
}

#[test]
fn a_baked_mesh_that_does_not_fit_fails_through_its_handle() {
    let Cubes { mut scene, material, .. } = Cubes::new(4096, 1);
    let start = (scene.bounds(), scene.geometry_bytes());
    let mesh = scene.add_mesh_later(shapes::sphere(4)).unwrap();
    let instance = scene.add_instance(mesh, &[material], at(5)).unwrap();
    assert_ne!(scene.bounds(), start.0);
    scene.wait_for_baking();
    assert!(matches!(scene.is_ready(mesh), Err(SceneError::Full(_))));
    assert_eq!(groups(&arrays(&mut scene)), [crate::mesh(CUBE).groups().len(), 0]);
    assert_eq!((scene.is_loading(), scene.bounds()), (false, start.0));
    scene.remove_instance(instance).unwrap();
    scene.remove_mesh(mesh).unwrap();
    assert_eq!(scene.geometry_bytes(), start.1);
}

#[test]
fn reserved_room_is_made_at_once_and_then_used() {
    let mut scene = Cubes::new(LIMIT, 1).scene;
    let (used, large) = (scene.geometry_bytes(), mesh(PAGED));
    scene.reserve_geometry(2 * large.bytes()).unwrap();
    assert!(matches!(scene.reserve_geometry(u64::MAX), Err(SceneError::Full(_))));
    assert_eq!(scene.geometry_bytes(), used);
    let mut synced = arrays(&mut scene);
    let length = synced.pool.len();
    scene.add_mesh(large).unwrap();
    synced.sync(&mut scene);
    assert_eq!(synced.pool.len(), length);
}

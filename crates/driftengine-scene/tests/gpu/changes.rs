//! Changing things through their handles.

use driftengine_cull::instance::{BLENDED, MATERIAL_ADDRESS, TWO_SIDED};
use driftengine_model::{Alpha, Image, Material, Texture};
use driftengine_scene::{LEAST_UPLOAD_BUDGET, SceneError, SceneFeatures, Uploaded};
use glam::Vec3;

use crate::{
    Cubes, LIMIT, arrays, at, drawn,
    looks::{base_color, material_word},
};

#[test]
fn instances_follow_their_material_and_its_image_in_the_next_upload() {
    let Cubes { mut scene, material, .. } = Cubes::new(LIMIT, 2);
    scene.set_upload_budget(LEAST_UPLOAD_BUDGET);
    let (start, mut arrays) = (scene.geometry_bytes(), arrays(&mut scene));
    let image = scene.add_image(Image::from_fn(300, 200, |_, _| [255, 0, 0, 255])).unwrap();
    let base_color_texture = Some(Texture::new(image));
    let glass = Material {
        base_color_texture,
        alpha: Alpha::Blend,
        two_sided: true,
        ..Material::default()
    };
    scene.set_material(material, &glass).unwrap();
    arrays.sync(&mut scene);
    assert_eq!(material_word(&arrays, 1) & !MATERIAL_ADDRESS, BLENDED | TWO_SIDED);
    assert_eq!((base_color(&arrays, 1), scene.last_upload().instances), (Vec3::X, 0));
    assert!(scene.features().blended && scene.features().textured);

    scene.set_image(image, Image::from_fn(513, 70, |_, _| [0, 0, 255, 255])).unwrap();
    arrays.sync(&mut scene);
    assert_eq!((base_color(&arrays, 1), scene.is_loading()), (Vec3::Z, false));
    assert!(matches!(scene.remove_image(image), Err(SceneError::InUse("image"))));

    scene.set_material(material, &Material::default()).unwrap();
    scene.remove_image(image).unwrap();
    assert_eq!((scene.geometry_bytes(), scene.texture_bytes()), (start, 0));
    assert_eq!(scene.features(), SceneFeatures::default());
}

#[test]
fn a_hidden_instance_counts_for_nothing() {
    let Cubes { mut scene, instances, .. } = Cubes::new(LIMIT, 2);
    let glass =
        scene.add_material(&Material { alpha: Alpha::Blend, ..Material::default() }).unwrap();
    scene.set_materials(instances[1], &[glass]).unwrap();
    let mut synced = arrays(&mut scene);
    scene.bounds();
    scene.set_visible(instances[1], false).unwrap();
    synced.sync(&mut scene);
    let mut alone = Cubes::new(LIMIT, 1).scene;
    assert_eq!(drawn(&synced), drawn(&arrays(&mut alone)));
    assert_eq!((scene.bounds(), scene.features()), (alone.bounds(), alone.features()));
    assert_eq!(scene.totals().clusters, alone.totals().clusters);

    scene.set_transform(instances[1], at(5)).unwrap();
    scene.set_id(instances[1], 9).unwrap();
    synced.sync(&mut scene);
    assert_eq!(scene.last_upload(), Uploaded::default());
    scene.set_visible(instances[1], true).unwrap();
    synced.sync(&mut scene);
    assert_eq!(drawn(&synced)[1].id, 9);
    assert!((scene.bounds().unwrap().max.x - alone.bounds().unwrap().max.x - 5.0).abs() < 1e-6);
    assert_eq!(synced.previous_instance(1, 0).x_axis.w, 5.0, "it appears without moving");

    // Hiding everything and then showing some is no reason to lose their motion.
    scene.set_visible(instances[1], false).unwrap();
    scene.set_transform(instances[1], at(6)).unwrap();
    scene.set_visible(instances[1], true).unwrap();
    synced.sync(&mut scene);
    let places = [synced.previous_instance(1, 0), synced.instances[1]].map(|of| of.x_axis.w);
    assert_eq!(places, [5.0, 6.0]);
}

//! Images, materials, tints, lights and motion.

use driftengine_cull::instance::{BLENDED, MASKED, MATERIAL_ADDRESS, SHAPE_BLOCKS, TWO_SIDED};
use driftengine_material::SurfacePoint;
use driftengine_model::{Alpha, Image, Light, LightKind, Material, Model, Node, Texture, shapes};
use driftengine_scene::{CpuScene, Scene, SceneFeatures};
use glam::{BVec3, DAffine3, DVec3, Vec3, Vec4};

use crate::{CUBE, Cubes, EMPTY, LIMIT, arrays, at, mesh};

/// A green cube and a lamp.
pub fn textured_model() -> Model {
    let base_color_texture = Some(Texture::new(1));
    let material = Material { base_color_texture, ..Material::default() };
    let mut model = Model::from_mesh("cube", shapes::cuboid(Vec3::ONE), material);
    model.images = [[255, 0, 0, 255], [0, 255, 0, 255]]
        .map(|texel| Image::from_fn(5, 3, |_, _| texel).into())
        .into();
    model.lights.push(Light::new(LightKind::Point, 3.0));
    model.nodes.push(Node { light: Some(0), transform: at(2), ..Node::default() });
    model
}

pub fn material_word(arrays: &CpuScene, slot: usize) -> u32 {
    arrays.pool[(arrays.instances[slot].shape + SHAPE_BLOCKS) as usize][0]
}

pub fn base_color(arrays: &CpuScene, slot: usize) -> Vec3 {
    let word = material_word(arrays, slot) & MATERIAL_ADDRESS;
    arrays.materials().material_surface(word, &SurfacePoint::default()).base_color
}

#[test]
fn a_model_brings_its_images_and_lights_and_takes_them_away() {
    let mut scene = Scene::new(LIMIT);
    let added = scene.add_model(&textured_model()).unwrap();
    let arrays = arrays(&mut scene);
    assert_eq!(base_color(&arrays, 0), Vec3::Y);
    let lights: Vec<_> = scene.lights().map(|(id, light)| (id, light.position)).collect();
    assert_eq!(lights, [(added.lights[0], DVec3::X * 2.0)]);
    assert!(scene.texture_bytes() > 0);
    scene.remove_model(added).unwrap();
    assert_eq!((scene.texture_bytes(), scene.geometry_bytes(), scene.lights().count()), (0, 0, 0));
}

#[test]
fn words_and_features_follow_the_materials_in_use() {
    let Cubes { mut scene, mesh, .. } = Cubes::new(LIMIT, 0);
    let texture = Some(Texture::new(scene.add_image(Image::from_fn(1, 1, |_, _| [0; 4])).unwrap()));
    let (plain, mut arrays) = (Material::default(), CpuScene::default());
    for (material, flags) in [
        (Material { alpha: Alpha::Mask(f32::NAN), normal_texture: texture, ..plain }, 0),
        (Material { alpha: Alpha::Mask(0.5), two_sided: true, ..plain }, MASKED | TWO_SIDED),
        (Material { alpha: Alpha::Blend, ..plain }, BLENDED),
        (Material { alpha: Alpha::Mask(0.5), transmission: 1.0, ..plain }, MASKED | BLENDED),
    ] {
        let id = scene.add_material(&material).unwrap();
        assert_eq!(scene.features(), SceneFeatures::default());
        let instances = [0, 1].map(|x| scene.add_instance(mesh, &[id], at(x)).unwrap());
        arrays.sync(&mut scene);
        assert_eq!(material_word(&arrays, 0) & !MATERIAL_ADDRESS, flags);
        let (masked, blended) = (flags & MASKED != 0, flags & BLENDED != 0);
        for instance in instances {
            assert_eq!(
                scene.features(),
                SceneFeatures {
                    textured: flags == 0,
                    masked,
                    blended,
                    detailed: false,
                    deforming: false
                }
            );
            scene.remove_instance(instance).unwrap();
        }
    }
}

#[test]
fn a_tint_is_kept_in_range_and_not_inherited() {
    let Cubes { mut scene, mesh, material, instances } = Cubes::new(LIMIT, 2);
    scene.set_tint(instances[1], Vec4::new(0.25, -1.0, 1e9, 2.0)).unwrap();
    let mut arrays = arrays(&mut scene);
    assert_eq!(arrays.looks[0].tint(), Vec4::ONE);
    assert_eq!(arrays.looks[1].tint(), Vec4::new(0.25, 0.0, 65504.0, 1.0));
    scene.remove_instance(instances[1]).unwrap();
    scene.add_instance(mesh, &[material], at(0)).unwrap();
    arrays.sync(&mut scene);
    assert_eq!(arrays.looks[1].tint(), Vec4::ONE);
}

#[test]
fn a_light_shines_down_its_z_at_any_scale() {
    let (mut scene, light) = (Scene::new(LIMIT), Light::new(LightKind::Directional, 1.0));
    let id = scene.add_light(&light, DAffine3::IDENTITY).unwrap();
    let turned = at(1e9 + 0.25) * DAffine3::from_rotation_x(-std::f64::consts::FRAC_PI_2);
    for (scale, direction) in [(1e-9, Vec3::NEG_Y), (-50.0, Vec3::Y), (0.0, Vec3::NEG_Z)] {
        scene.set_light(id, &light, turned * DAffine3::from_scale(DVec3::splat(scale))).unwrap();
        let (_, placed) = scene.lights().next().unwrap();
        assert!(placed.direction.abs_diff_eq(direction, 1e-6));
        assert_eq!(placed.position.x, 1e9 + 0.25);
    }
}

#[test]
fn a_viewport_finds_where_instances_were_when_it_last_drew() {
    let Cubes { mut scene, mesh, material, instances } = Cubes::new(LIMIT, 3);
    scene.set_transform(instances[0], at(4)).unwrap();
    let mut arrays = arrays(&mut scene);
    scene.set_transform(instances[0], at(4)).unwrap();
    scene.set_tint(instances[0], Vec4::ZERO).unwrap();
    arrays.sync(&mut scene);
    assert!(arrays.previous_instances.is_empty(), "nothing that was drawn has moved");

    let first = arrays.upload;
    for x in [5, 6] {
        scene.set_transform(instances[1], at(x)).unwrap();
        scene.set_transform(instances[2], at(x)).unwrap();
    }
    scene.remove_instance(instances[2]).unwrap();
    let new = scene.add_instance(mesh, &[material], at(0)).unwrap();
    scene.set_transform(new, at(7)).unwrap();
    arrays.sync(&mut scene);
    let second = arrays.upload;
    let places =
        |arrays: &CpuScene, drawn| [0, 1, 2].map(|at| arrays.previous_instance(at, drawn).x_axis.w);
    assert_eq!(places(&arrays, first), [4.0, 1.0, 7.0]);
    assert_eq!(places(&arrays, second), [4.0, 6.0, 7.0]);

    // Another viewport's upload comes between.
    scene.set_transform(instances[0], at(3)).unwrap();
    arrays.sync(&mut scene);
    arrays.sync(&mut scene);
    assert_eq!(places(&arrays, first), [4.0, 1.0, 7.0]);
    assert_eq!(places(&arrays, second), [4.0, 6.0, 7.0]);
    assert_eq!(places(&arrays, arrays.upload), [3.0, 6.0, 7.0]);
}

#[test]
fn bounds_grow_and_shrink_with_the_instances() {
    let Cubes { mut scene, material, instances, .. } = Cubes::new(LIMIT, 5000);
    let empty = scene.add_mesh(mesh(EMPTY)).unwrap();
    scene.add_instance(empty, &[material], at(-99)).unwrap();
    let (low, high) = (mesh(CUBE).bounds().min.as_dvec3(), mesh(CUBE).bounds().max.as_dvec3());
    let check = |scene: &Scene, placed: &[DAffine3], least_scale: f64| {
        let is_high = |corner: u8| BVec3::from([1, 2, 4].map(|axis| corner & axis != 0));
        let corners = (0..8).map(|corner| DVec3::select(is_high(corner), high, low));
        let points = corners.flat_map(|at| placed.iter().map(move |of| of.transform_point3(at)));
        let bounds = scene.bounds().unwrap();
        assert!(bounds.min.abs_diff_eq(points.clone().reduce(DVec3::min).unwrap(), 1e-5));
        assert!(bounds.max.abs_diff_eq(points.reduce(DVec3::max).unwrap(), 1e-5));
        let radius = least_scale * low.distance(high) / 2.0;
        assert!((f64::from(scene.typical_instance_radius()) / radius).log2().abs() <= 0.5);
    };
    check(&scene, &[at(0), at(4999)], 1.0);
    let turned = at(1e9) * DAffine3::from_rotation_z(0.7);
    scene.set_transform(instances[4500], turned).unwrap();
    check(&scene, &[at(0), turned], 1.0);
    instances[2..].iter().for_each(|&instance| scene.remove_instance(instance).unwrap());
    check(&scene, &[at(0), at(1)], 1.0);
    let mirrored = DAffine3::from_scale(DVec3::splat(-5.0));
    scene.set_transform(instances[0], mirrored).unwrap();
    check(&scene, &[mirrored], 1.0);
    instances[..2].iter().for_each(|&instance| scene.remove_instance(instance).unwrap());
    assert_eq!((scene.bounds(), scene.typical_instance_radius()), (None, 0.0));
}

#[test]
fn every_edit_changes_the_version_and_an_upload_does_not() {
    let (mut scene, light) = (Scene::new(LIMIT), Light::new(LightKind::Point, 1.0));
    macro_rules! edit {
        ($method:ident $arguments:tt) => {{
            let before = scene.version();
            let result = scene.$method $arguments.unwrap();
            assert_ne!(scene.version(), before, stringify!($method));
            result
        }};
    }
    let mesh = edit!(add_mesh(mesh(CUBE)));
    let image = edit!(add_image(Image::from_fn(1, 1, |_, _| [0; 4])));
    let material = edit!(add_material(&Material::default()));
    let instance = edit!(add_instance(mesh, &[material], at(0)));
    let lamp = edit!(add_light(&light, at(0)));
    edit!(set_transform(instance, at(1)));
    edit!(set_id(instance, 7));
    edit!(set_tint(instance, Vec4::ZERO));
    edit!(set_light(lamp, &light, at(1)));
    edit!(remove_light(lamp));
    edit!(remove_instance(instance));
    edit!(remove_material(material));
    edit!(remove_image(image));
    edit!(remove_mesh(mesh));
    let before = scene.version();
    arrays(&mut scene);
    assert_eq!(scene.version(), before);
}

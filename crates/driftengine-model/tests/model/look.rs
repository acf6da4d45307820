use driftengine_model::{
    Alpha, HdrImage, Image, Light, LightError, LightKind, Material, Model, Node, Texture, shapes,
};
use glam::{DAffine3, DVec3, Vec3};

fn cube(material: Material) -> Model {
    Model::from_mesh("cube", shapes::cuboid(Vec3::ONE), material)
}

#[test]
fn renaming_images_reaches_every_texture_and_changes_nothing_else() {
    let texture = |image| Some(Texture { uv_set: 1, ..Texture::new(image) });
    let material: Material = Material {
        base_color_texture: texture(0),
        metallic_roughness_texture: texture(1),
        normal_texture: texture(2),
        occlusion_texture: texture(3),
        emissive_texture: texture(4),
        specular_texture: texture(5),
        specular_color_texture: texture(6),
        ..Material::default()
    };
    let renamed = material.map_images(|&image| image as i8 - 7);
    assert!(renamed.textures().map(|texture| texture.image).eq(-7..0));
    assert_eq!(renamed.map_images(|&image| (image + 7) as usize), material);
    assert_eq!(material.filter_map_images(|_| None::<usize>), Material::default());
}

#[test]
fn only_a_positive_cutoff_is_a_test() {
    let cutoffs = [0.5, 0.0, -1.0, f32::NAN].map(|cutoff| Alpha::Mask(cutoff).cutoff());
    assert_eq!(cutoffs, [Some(0.5), None, None, None]);
}

#[test]
fn textures_and_images_are_validated() {
    let message = |uv_set, images: Vec<Image>| {
        let images = images.into_iter().map(Into::into).collect();
        let normal_texture = Some(Texture { uv_set, ..Texture::new(0) });
        let model = Model { images, ..cube(Material { normal_texture, ..Material::default() }) };
        model.validate().err().map(|error| error.to_string()).unwrap_or_default()
    };
    let image = || Image::from_fn(3, 2, |_, _| [0; 4]);
    assert_eq!(message(1, vec![image()]), "");
    assert_eq!(message(0, vec![]), "material 0 refers to image 0, which does not exist");
    assert_eq!(message(2, vec![image()]), "material 0 refers to UV set 2, which does not exist");
    assert!(message(0, vec![Image { height: 3, ..image() }]).ends_with("should have length 36"));
    assert!(message(0, vec![Image { width: 0, ..image() }]).contains("it is 0x2"));
    let sky = |width| HdrImage { width, height: 1, texels: vec![[0.0; 3]; width as usize] };
    assert!(sky(16384).validate().is_ok() && sky(16385).validate().is_err());
}

#[test]
fn lights_are_validated_and_placed() {
    let point = Light::new(LightKind::Point, 1.0);
    let spot = |inner, outer| Light::new(LightKind::Spot { inner, outer }, 1.0);
    assert_eq!(Light { intensity: f32::NAN, ..point }.validate(), Err(LightError::Brightness));
    assert_eq!(Light { color: Vec3::NEG_X, ..point }.validate(), Err(LightError::Brightness));
    assert_eq!(Light { range: Some(0.0), ..point }.validate(), Err(LightError::Range(0.0)));
    for (inner, outer) in [(0.5, 0.4), (0.0, 0.0), (-0.1, 1.0), (0.0, 1.6), (f32::NAN, 1.0)] {
        assert!(spot(inner, outer).validate().is_err(), "{inner} {outer}");
    }

    let mut model = Model { lights: vec![spot(0.5, 0.5)], ..cube(Material::default()) };
    model.nodes[0].transform = DAffine3::from_translation(DVec3::X);
    model.nodes.extend([0, 1].map(|at| Node {
        parent: Some(0),
        light: Some(at),
        ..Node::default()
    }));
    let [placed] = model.placed_lights()[..] else { panic!("one light") };
    assert_eq!((placed.node, placed.transform.translation), (1, DVec3::X));
    assert!(model.validate().unwrap_err().to_string().starts_with("node 2 refers to light 1"));
}

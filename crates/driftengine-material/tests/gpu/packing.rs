//! Room in the atlas, and refusals.

use std::sync::Arc;

use driftengine_material::{Atlas, LAYER_SIDE, MaterialError};
use driftengine_model::{Image, Material, Texture};
use glam::{Affine2, UVec3, Vec2};

use crate::{Table, assert_near, noise, square};

#[test]
fn images_that_come_and_go_never_disturb_each_other() {
    let (mut table, mut random) = (Table::default(), fastrand::Rng::with_seed(1));
    let mut live = Vec::new();
    for code in (0..=255).cycle().take(1500) {
        let image = Image::from_fn(random.u32(1..200), random.u32(1..200), |_, _| [code; 4]);
        let texture = table.texture(image);
        live.push((texture.image, table.add_probe(texture), code));
        if live.len() > 60 {
            let (image, ..) = live.swap_remove(random.usize(..live.len()));
            table.atlas.remove_image(image).unwrap();
        }
        let (_, probe, code) = live[random.usize(..live.len())];
        for level in 0..10 {
            assert_near(
                table.red(probe, square(Vec2::ZERO, 0.5f32.powi(level))),
                code.into(),
                1e-3,
            );
        }
    }
    assert_eq!(table.atlas.size().z, 1, "without reuse they need two layers");
    live.into_iter().for_each(|(image, ..)| table.atlas.remove_image(image).unwrap());
    assert_eq!((table.atlas.used_bytes(), table.atlas.size()), (0, UVec3::ONE));
}

#[test]
fn a_full_atlas_refuses_and_recovers() {
    let mut atlas = Atlas::new(1);
    let image = Arc::new(Image { width: 1024, height: 1024, rgba: vec![0; 4 << 20] });
    let images: Vec<_> = (0..16).map(|_| atlas.add_image(image.clone()).unwrap()).collect();
    assert!(atlas.size().max_element() <= LAYER_SIDE);
    let used = atlas.used_bytes();
    let full = |width, height| MaterialError::AtlasFull { width, height, layers: 1 };
    assert_eq!(atlas.add_image(image.clone()), Err(full(1024, 1024)));
    let material =
        Material { normal_texture: Some(Texture::new(images[0])), ..Material::default() };
    assert_eq!(atlas.encode(&material), Err(full(512, 512)));
    // Its first tiles fit along the layer's edge, and are given back.
    assert_eq!(atlas.add_image(noise(16384, 30, 0)), Err(full(16384, 30)));
    assert_eq!(atlas.used_bytes(), used);
    atlas.remove_image(images[5]).unwrap();
    atlas.encode(&material).unwrap();
}

#[test]
fn bad_input_is_refused() {
    let mut atlas = Atlas::default();
    for (width, height, bytes) in [(0, 1, 0), (16385, 1, 65540), (2, 2, 15)] {
        let refused = atlas.add_image(Image { width, height, rgba: vec![0; bytes] });
        assert!(matches!(refused, Err(MaterialError::Image(_))));
    }
    let texture = Texture::new(atlas.add_image(noise(2, 2, 0)).unwrap());
    let with = |texture| Material { emissive_texture: Some(texture), ..Material::default() };
    let transform = Affine2::from_angle(f32::NAN);
    assert_eq!(
        atlas.encode(&with(Texture { transform, ..texture })),
        Err(MaterialError::NotFinite)
    );
    assert_eq!(atlas.encode(&with(Texture { uv_set: 2, ..texture })), Err(MaterialError::UvSet(2)));
    let glass = Material { ior: f32::INFINITY, ..Material::default() };
    assert_eq!(atlas.encode(&glass), Err(MaterialError::NotFinite));
    atlas.remove_image(texture.image).unwrap();
    atlas.add_image(noise(2, 2, 0)).unwrap();
    assert_eq!(atlas.encode(&with(texture)), Err(MaterialError::StaleImage));
    assert_eq!(atlas.remove_image(texture.image), Err(MaterialError::StaleImage));
}

#[test]
fn the_texture_is_not_much_larger_than_what_it_holds() {
    for (side, count) in [(16, 1), (64, 300), (256, 3), (300, 40), (1024, 5), (1024, 30)] {
        let (mut table, image) = (Table::default(), noise(side, side, 0));
        for _ in 0..count {
            let texture = table.texture(image.clone());
            table.add_probe(texture);
        }
        let (size, used) = (table.atlas.size(), table.atlas.used_bytes());
        assert!(
            4 * size.as_u64vec3().element_product() <= 2 * used,
            "{count} of {side} take {size}"
        );
    }
}

//! Making mips, and encoding materials.

use std::sync::Arc;

use criterion::{Criterion, criterion_group, criterion_main};
use driftengine_material::Atlas;
use driftengine_model::{Alpha, Image, Material, Texture};

fn add_images(criterion: &mut Criterion) {
    for (name, side, count) in [("one 2048", 2048, 1), ("a thousand 64", 64, 1000)] {
        let image =
            Arc::new(Image::from_fn(side, side, |x, y| [x, y, x ^ y, x * y].map(|c| c as u8)));
        let add = || {
            let mut atlas = Atlas::default();
            let material = |_| Material {
                base_color_texture: Some(Texture::new(atlas.add_image(image.clone()).unwrap())),
                alpha: Alpha::Mask(0.5),
                ..Material::default()
            };
            let materials: Vec<_> = (0..count).map(material).collect();
            atlas.prepare(&materials).unwrap();
            materials.iter().map(|material| atlas.encode(material).unwrap().len()).sum::<usize>()
        };
        criterion.bench_function(&format!("cut-out textures/{name}"), |bench| bench.iter(add));
    }
}

criterion_group!(benches, add_images);
criterion_main!(benches);

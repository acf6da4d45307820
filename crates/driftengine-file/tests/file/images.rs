//! Texels.

use driftengine_file::{DriftFile, FileError, Options, bake};
use driftengine_model::{Image, Model};
use pollster::block_on;

use crate::{
    models::{likeness, photograph},
    opened,
};

/// The image as it is read back, and the file's length.
fn stored(image: &Image, exact_images: bool) -> (Image, usize) {
    let model = Model { images: vec![image.clone().into()], ..Model::default() };
    let bytes = bake(&model, &Options { exact_images, ..Options::default() }, |_| {}).unwrap();
    let (length, file) = (bytes.len(), block_on(DriftFile::open(bytes)).unwrap());
    (block_on(file.read_image(0)).unwrap(), length)
}

#[test]
fn a_photograph_of_any_shape_takes_a_byte_a_texel_and_stays_close() {
    for (width, height) in [(601, 459), (16_384, 4), (4, 3001)] {
        let mut image = photograph(width, height);
        // Half of it fades out.
        image.rgba.chunks_mut(4).skip((width * height / 2) as usize).for_each(|of| of[3] = of[2]);
        let (read, length) = stored(&image, false);
        assert!(length < image.texels().len() + 4096, "{length}");
        assert!((36.0..f64::INFINITY).contains(&likeness(&read, &image)));
        assert!(stored(&image, true).0 == image);
    }
}

#[test]
fn palettes_noise_and_flat_colours_are_kept_exactly() {
    let mut random = fastrand::Rng::with_seed(2);
    let noise = Image::from_fn(130, 67, |_, _| random.u32(..).to_le_bytes());
    let flat = Image::from_fn(200, 200, |x, _| [1, 2 + (x / 50) as u8, 4, 255]);
    for image in [photograph(64, 64), photograph(1, 1), noise, flat] {
        assert!(stored(&image, false).0 == image, "{image:?}");
    }
}

#[test]
fn a_large_image_has_a_preview_of_its_mean_colours() {
    let halves =
        Image::from_fn(3001, 7, |x, y| [x as u8 % 2 * 200, u8::from(x > 1499) * 9, y as u8, 4]);
    let file = opened(&Model {
        images: vec![photograph(64, 64).into(), halves.into()],
        ..Model::default()
    });
    assert_eq!([0, 1, 2].map(|image| file.has_preview(image)), [false, true, false]);
    let preview = block_on(file.read_coarse()).unwrap().images()[1].clone();
    let means = Image::from_fn(32, 7, |x, y| [100, u8::from(x > 15) * 9, y as u8, 4]);
    assert!(likeness(&preview, &means) > 50.0);
    assert!(matches!(block_on(file.read_image(2)), Err(FileError::NoImage(2))));
}

/// A mask with a cutoff of 1 would make a hole of any texel that is not.
#[test]
fn an_opaque_image_stays_opaque() {
    let mut image = photograph(300, 200);
    image.rgba.chunks_mut(4).for_each(|texel| texel[3] = u8::MAX);
    let read = stored(&image, false).0;
    assert!(read != image);
    assert_eq!(read.texels().iter().filter(|texel| texel[3] < u8::MAX).count(), 0);
}

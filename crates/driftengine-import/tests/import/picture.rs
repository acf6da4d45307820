//! Builds image files, and folders that hold them.

use std::fs;
use std::io::Cursor;

use driftengine_import::Imported;
use driftengine_model::Image;
use image::{DynamicImage, ImageFormat, RgbaImage};

pub fn flat(texel: [u8; 4]) -> Image {
    Image::from_fn(4, 2, |_, _| texel)
}

/// Every texel differs, and none is opaque.
pub fn ramp() -> Image {
    Image::from_fn(4, 2, |x, y| [x as u8 * 60, y as u8 * 200, 7, 100 + x as u8])
}

pub fn encode(image: &Image, format: ImageFormat) -> Vec<u8> {
    let image = RgbaImage::from_raw(image.width, image.height, image.rgba.clone()).unwrap();
    let mut file = Cursor::new(Vec::new());
    DynamicImage::from(image).write_to(&mut file, format).unwrap();
    file.into_inner()
}

pub fn png(image: &Image) -> Vec<u8> {
    encode(image, ImageFormat::Png)
}

/// A KTX2 file that claims this size, and holds one UASTC block of one colour.
pub fn ktx2(width: u32, height: u32, texel: [u8; 4]) -> Vec<u8> {
    let header = [0, 1, width, height, 0, 0, 1, 1, 0];
    let index = [104, 44, 0, 0, 0, 0, 0, 0];
    let level = [160, 0, 16, 0, 16, 0];
    let descriptor = [44, 0, 2 | 40 << 16, 166 | 1 << 8 | 2 << 16, 0x303, 16, 0, 0x37f << 16];
    let words = [&header[..], &index, &level, &descriptor, &[0, 0, u32::MAX, 0, 0, 0]].concat();
    let solid_block = 0x17 | u128::from(u32::from_le_bytes(texel)) << 5;
    let words = words.into_iter().flat_map(u32::to_le_bytes);
    (*b"\xabKTX 20\xbb\r\n\x1a\n")
        .into_iter()
        .chain(words)
        .chain(solid_block.to_le_bytes())
        .collect()
}

/// Writes the files to a new folder, and imports the first.
pub fn import_folder(files: &[(&str, &[u8])]) -> Imported {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }
    driftengine_import::load(folder.path().join(files[0].0)).unwrap()
}

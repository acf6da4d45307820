//! An RGB picture that takes other pictures and text.

use std::{fs, io::Cursor, path::Path};

use font8x8::legacy::BASIC_LEGACY;
use png::ColorType::{Rgb, Rgba};

use crate::Result;

/// The side of a character, in pixels.
pub const GLYPH: usize = 8;

pub type Color = [u8; 3];

#[derive(Debug, PartialEq)]
pub struct Canvas {
    width: usize,
    pixels: Vec<Color>,
}

impl Canvas {
    pub fn new([width, height]: [usize; 2], color: Color) -> Self {
        Self { width, pixels: vec![color; width * height] }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let mut reader = png::Decoder::new(Cursor::new(fs::read(path)?)).read_info()?;
        let (channels @ (Rgb | Rgba), png::BitDepth::Eight) = reader.output_color_type() else {
            return Err(format!("{} is not 8-bit colour", path.display()).into());
        };
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or_default()];
        let width = reader.next_frame(&mut bytes)?.width as usize;
        let pixels = bytes.chunks(channels.samples()).map(|pixel| [pixel[0], pixel[1], pixel[2]]);
        Ok(Self { width, pixels: pixels.collect() })
    }

    /// The mean difference of a channel, which is infinite between different sizes.
    pub fn difference(&self, other: &Self) -> f64 {
        let (ours, theirs) = (self.pixels.as_flattened(), other.pixels.as_flattened());
        if (self.width, ours.len()) != (other.width, theirs.len()) {
            return f64::INFINITY;
        }
        ours.iter().zip(theirs).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
            / ours.len() as f64
    }

    pub fn write(&self, path: &Path) -> Result {
        let (mut file, height) = (Vec::new(), self.pixels.len() / self.width);
        let mut encoder = png::Encoder::new(&mut file, self.width.try_into()?, height.try_into()?);
        encoder.set_color(Rgb);
        encoder.write_header()?.write_image_data(self.pixels.as_flattened())?;
        fs::write(path, file).map_err(|error| format!("{}: {error}", path.display()).into())
    }

    /// Copies in a picture that fits with its top left at `x` and `y`.
    pub fn paste(&mut self, picture: &Self, [x, y]: [usize; 2]) {
        let rows = self.pixels.chunks_mut(self.width).skip(y);
        for (row, source) in rows.zip(picture.pixels.chunks(picture.width)) {
            row[x..][..source.len()].copy_from_slice(source);
        }
    }

    /// Writes from `top` down, wrapping at the right edge and stopping at the bottom. What is not
    /// ASCII becomes a question mark.
    pub fn print(&mut self, text: &str, top: usize, color: Color) {
        let columns = self.width / GLYPH;
        for (index, character) in text.chars().enumerate() {
            let glyph = BASIC_LEGACY[if character.is_ascii() { character } else { '?' } as usize];
            let (left, top) = (index % columns * GLYPH, top + index / columns * (GLYPH + 2));
            for (row, bits) in self.pixels.chunks_mut(self.width).skip(top).zip(glyph) {
                (0..GLYPH).filter(|x| bits >> x & 1 == 1).for_each(|x| row[left + x] = color);
            }
        }
    }
}

#[test]
fn text_wraps_is_cut_off_and_survives_a_file() {
    let mut label = Canvas::new([GLYPH, 2 * GLYPH + 2], [0; 3]);
    label.print(" _❤ and more than fits", 0, [255; 3]);
    let mut sheet = Canvas::new([20, 30], [0; 3]);
    sheet.paste(&label, [3, 5]);
    let lit = (0..600).filter(|&at| sheet.pixels[at] != [0; 3]).map(|at| (at % 20, at / 20));
    assert!(lit.eq((3..11).map(|x| (x, 22))), "only the underscore should show");

    let file = tempfile::NamedTempFile::new().unwrap();
    sheet.write(file.path()).unwrap();
    assert_eq!(Canvas::read(file.path()).unwrap(), sheet);
}

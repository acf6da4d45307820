//! Images in glTF's layout, made from those that other conventions store.

use driftengine_model::Image;
use glam::Vec3;
use rayon::prelude::*;

/// In a height map, white stands this share of the image's width above black.
const BUMP_DEPTH: f32 = 1.0 / 256.0;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
    Grey,
}

impl Channel {
    pub fn of(self, [red, green, blue, alpha]: [u8; 4]) -> u8 {
        match self {
            Self::Red => red,
            Self::Green => green,
            Self::Blue => blue,
            Self::Alpha => alpha,
            Self::Grey => ((u16::from(red) + u16::from(green) + u16::from(blue)) / 3) as u8,
        }
    }
}

/// One value for each texel: a channel of an image, through a table.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Plane {
    image: usize,
    channel: Channel,
    table: Box<[u8; 256]>,
}

impl Plane {
    pub fn new(image: usize, channel: Channel) -> Self {
        Self { image, channel, table: Box::new(std::array::from_fn(|value| value as u8)) }
    }

    /// `curve` takes and gives values from 0 to 1.
    pub fn map(self, curve: impl Fn(f32) -> f32) -> Self {
        let table = self.table.map(|value| to_byte(curve(f32::from(value) / 255.0)));
        Self { table: Box::new(table), ..self }
    }

    /// The value at a texel of a grid of `size` that covers the image.
    fn at(&self, images: &[Image], (x, y): (u32, u32), size: (u32, u32)) -> u8 {
        let image = &images[self.image];
        let scale = |at: u32, from: u32, to: u32| match from == to {
            true => at,
            false => (2 * at + 1) * to / (2 * from),
        };
        let (x, y) = (scale(x, size.0, image.width), scale(y, size.1, image.height));
        self.table[usize::from(self.channel.of(image.texels()[(y * image.width + x) as usize]))]
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(crate) enum Recipe {
    /// Red, green, blue and alpha. A channel with no plane is 1.
    Pack([Option<Plane>; 4]),
    /// The normals of a repeating height map.
    Normals(Plane),
}

impl Recipe {
    pub fn metallic_roughness(metalness: Option<Plane>, roughness: Option<Plane>) -> Self {
        Self::Pack([None, roughness, metalness, None])
    }

    /// Large enough that no plane loses detail.
    pub(super) fn size(&self, images: &[Image]) -> (u32, u32) {
        let planes: Vec<_> = match self {
            Self::Pack(planes) => planes.iter().flatten().collect(),
            Self::Normals(heights) => vec![heights],
        };
        let images = planes.into_iter().map(|plane| &images[plane.image]);
        images.fold((1, 1), |size, image| (size.0.max(image.width), size.1.max(image.height)))
    }

    pub(super) fn make(&self, images: &[Image]) -> Image {
        let size @ (width, height) = self.size(images);
        let texel = |x, y| match self {
            Self::Pack(planes) => planes
                .each_ref()
                .map(|plane| plane.as_ref().map_or(255, |plane| plane.at(images, (x, y), size))),
            Self::Normals(heights) => {
                let level = |x, y| f32::from(heights.at(images, (x % width, y % height), size));
                let rise = BUMP_DEPTH * width as f32 / (2.0 * 255.0);
                let leftwards = (level(x + width - 1, y) - level(x + 1, y)) * rise;
                let downwards = (level(x, y + 1) - level(x, y + height - 1)) * rise;
                let normal = Vec3::new(leftwards, downwards, 1.0).normalize();
                (normal * 0.5 + 0.5).extend(1.0).to_array().map(to_byte)
            }
        };
        let mut rgba = vec![0; width as usize * height as usize * 4];
        rgba.par_chunks_mut(width as usize * 4).zip(0..height).for_each(|(row, y)| {
            row.as_chunks_mut().0.iter_mut().zip(0..).for_each(|(out, x)| *out = texel(x, y));
        });
        Image { width, height, rgba }
    }
}

fn to_byte(value: f32) -> u8 {
    (value * 255.0).round() as u8
}

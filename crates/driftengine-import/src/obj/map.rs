//! An MTL statement that names a texture.

use driftengine_model::{Sampler, Texture, Wrap};
use glam::{Affine2, Vec2};

use crate::error::{Cause, malformed};
use crate::images::Channel;
use crate::text::{self, Words};

pub(super) struct Map {
    pub file: String,
    /// `-imfchan`
    pub channel: Option<Channel>,
    /// `-bm`
    pub bump_scale: f32,
    scale: Vec2,
    offset: Vec2,
    wrap: Wrap,
}

impl Map {
    /// Options come before or after the file's name, which may hold spaces.
    pub fn parse(mut words: Words) -> Result<Self, Cause> {
        let line = words.0;
        let mut map = Self {
            file: String::new(),
            channel: None,
            bump_scale: 1.0,
            scale: Vec2::ONE,
            offset: Vec2::ZERO,
            wrap: Wrap::Repeat,
        };
        let mut name = None;
        loop {
            // A word starts after any backslashes, but a name includes them.
            let start = text::start_of(words.0, line);
            let Some(word) = words.next() else { break };
            if !map.set_option(&word.to_ascii_lowercase(), &mut words) {
                name.get_or_insert(start..start).end = text::end_of(word, line);
            }
        }
        let name = name.ok_or_else(|| malformed!("a map names no file"))?;
        map.file = Words(&line[name]).name().trim_matches('"').into();
        Ok(map)
    }

    /// The image, placed as the options say.
    pub fn texture(&self, image: usize) -> Texture {
        // The options count v upwards, and the mesh's v has been flipped.
        let offset = Vec2::new(self.offset.x, 1.0 - self.scale.y - self.offset.y);
        Texture {
            sampler: Sampler { wrap: [self.wrap; 2], nearest: false },
            transform: Affine2::from_scale_angle_translation(self.scale, 0.0, offset),
            ..Texture::new(image)
        }
    }

    /// Takes an option's arguments, or returns false if the word is not an option.
    fn set_option(&mut self, word: &[u8], words: &mut Words) -> bool {
        match word {
            b"-s" => self.scale = Vec2::from_slice(&numbers::<3>(words, 1.0)),
            b"-o" => self.offset = Vec2::from_slice(&numbers::<3>(words, 0.0)),
            b"-bm" => [self.bump_scale] = numbers(words, 1.0),
            b"-t" => _ = numbers::<3>(words, 0.0),
            b"-mm" => _ = numbers::<2>(words, 0.0),
            b"-clamp" => {
                let on = words.next().is_some_and(|word| word.eq_ignore_ascii_case(b"on"));
                self.wrap = if on { Wrap::Clamp } else { Wrap::Repeat };
            }
            b"-imfchan" => {
                self.channel = Some(match words.next() {
                    Some(b"r") => Channel::Red,
                    Some(b"g") => Channel::Green,
                    Some(b"b") => Channel::Blue,
                    Some(b"m") => Channel::Alpha,
                    _ => Channel::Grey,
                });
            }
            b"-blendu" | b"-blendv" | b"-boost" | b"-cc" | b"-colorspace" | b"-texres"
            | b"-type" => _ = words.next(),
            _ => return false,
        }
        true
    }
}

/// Up to `N` numbers, with `default` for those that are not there.
fn numbers<const N: usize>(words: &mut Words, default: f32) -> [f32; N] {
    [(); N].map(|()| {
        let mut rest = words.clone();
        let Ok(value) = rest.number() else { return default };
        *words = rest;
        Some(value as f32).filter(|value| value.abs() < 1e30).unwrap_or(default)
    })
}

//! A model's images: each is decoded once, and one that cannot be is only a warning.

mod decode;
mod recipe;

use std::collections::HashMap;
use std::sync::Arc;

use driftengine_model::{Image, Model};
use rayon::prelude::*;

use crate::companion::Source;
use crate::context::Context;
use crate::distinct::Distinct;
use crate::error::Cause;
pub(crate) use decode::unreadable;
pub(crate) use recipe::{Channel, Plane, Recipe};

/// The most texels in one model's images: 8 GiB. A plain image shrinks a thousandfold as a PNG, so
/// the size of the files is no guide.
const MAX_TEXELS: u64 = 1 << 31;

/// What a warning calls an image, and where it was found.
pub(crate) type Request<'a> = (String, Result<Source<'a>, Cause>);

#[derive(Default)]
pub(crate) struct Images {
    images: Vec<Image>,
    made: HashMap<Recipe, usize>,
    texels: u64,
}

impl std::ops::Index<usize> for Images {
    type Output = Image;

    fn index(&self, index: usize) -> &Image {
        &self.images[index]
    }
}

impl Images {
    /// Decodes in parallel, and returns the number of each image that could be read.
    pub fn load(&mut self, requests: Vec<Request>, context: &mut Context) -> Vec<Option<usize>> {
        let mut sources = Distinct::new();
        let requests: Vec<_> = (requests.into_iter())
            .map(|(name, source)| (name, source.map(|source| sources.number(source))))
            .collect();
        let files: Vec<_> = sources.into_values().into_par_iter().map(Source::read).collect();
        let mut contents = Distinct::new();
        let files: Vec<_> =
            files.iter().map(|file| file.as_deref().map(|file| contents.number(file))).collect();
        let images = self.decode_all(contents.into_values());

        let report = |(name, source): &(String, Result<usize, Cause>)| {
            let file = source.as_ref().and_then(|&source| files[source]);
            let image = file.and_then(|file| images[file].as_ref().copied());
            let warn = |cause: &Cause| {
                let reason = match cause {
                    Cause::Companion { error, .. } => error.to_string(),
                    other => other.to_string(),
                };
                context.warn(format!("the texture {name} is left out: {reason}"));
            };
            image.map_err(warn).ok()
        };
        requests.iter().map(report).collect()
    }

    /// The number of an image that is made from loaded ones.
    pub fn make(&mut self, recipe: Recipe, context: &mut Context) -> Option<usize> {
        if let Some(&image) = self.made.get(&recipe) {
            return Some(image);
        }
        let (width, height) = recipe.size(&self.images);
        if let Err(cause) = self.reserve(width as usize * height as usize) {
            context.warn(format!("a texture is left out: {cause}"));
            return None;
        }
        let image = self.push(recipe.make(&self.images));
        self.made.insert(recipe, image);
        Some(image)
    }

    /// Moves the images that the model's materials use into it, and renumbers them.
    pub fn give_to(self, model: &mut Model) {
        let mut used = Distinct::new();
        for material in &mut model.materials {
            *material = material.map_images(|&image| used.number(image));
        }
        let images: Vec<_> = self.images.into_iter().map(Arc::new).collect();
        model.images = used.into_values().into_iter().map(|at| images[at].clone()).collect();
    }

    fn decode_all(&mut self, files: Vec<&[u8]>) -> Vec<Result<usize, Cause>> {
        let admit = |file| self.reserve(decode::measure(file)?).map(|()| file);
        let admitted: Vec<_> = files.into_iter().map(admit).collect();
        let images = admitted.into_par_iter().with_max_len(1).map(|file| decode::decode(file?));
        let images: Vec<_> = images.collect();
        images.into_iter().map(|image| Ok(self.push(image?))).collect()
    }

    fn reserve(&mut self, texels: usize) -> Result<(), Cause> {
        let texels = texels as u64;
        if self.texels + texels > MAX_TEXELS {
            let limit = MAX_TEXELS >> 28;
            return Err(Cause::Unsupported(format!("the model's images pass {limit} GiB")));
        }
        self.texels += texels;
        Ok(())
    }

    fn push(&mut self, image: Image) -> usize {
        self.images.push(image);
        self.images.len() - 1
    }
}

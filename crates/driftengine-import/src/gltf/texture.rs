//! Textures, samplers and images.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use driftengine_model::Wrap;
use glam::{Affine2, Vec2};
use serde::Deserialize;

use super::data::Data;
use super::schema::{Document, item};
use super::uri::Uri;
use crate::companion::{Finder, Source};
use crate::context::Context;
use crate::error::{Cause, malformed};
use crate::images::{Images, Request};

/// A material's use of a texture.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct TextureInfo {
    pub index: usize,
    #[serde(default)]
    tex_coord: usize,
    /// Of a normal texture.
    pub scale: Option<f32>,
    /// Of an occlusion texture.
    pub strength: Option<f32>,
    #[serde(default)]
    extensions: InfoExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct InfoExtensions {
    #[serde(rename = "KHR_texture_transform")]
    transform: Transform,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Transform {
    offset: [f32; 2],
    rotation: f32,
    scale: Option<[f32; 2]>,
    tex_coord: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Texture {
    sampler: Option<usize>,
    source: Option<usize>,
    extensions: TextureExtensions,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextureExtensions {
    #[serde(rename = "EXT_texture_webp")]
    webp: Alternative,
    #[serde(rename = "KHR_texture_basisu")]
    basisu: Alternative,
}

#[derive(Default, Deserialize)]
struct Alternative {
    source: Option<usize>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Sampler {
    mag_filter: Option<u32>,
    wrap_s: Option<u32>,
    wrap_t: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Image {
    name: Option<String>,
    uri: Option<Uri>,
    buffer_view: Option<usize>,
}

impl TextureInfo {
    /// The `n` of the attribute `TEXCOORD_n`.
    pub fn tex_coord(&self) -> usize {
        self.extensions.transform.tex_coord.unwrap_or(self.tex_coord)
    }

    pub fn transform(&self) -> Affine2 {
        let Transform { offset, rotation, scale, .. } = self.extensions.transform;
        // The angle is counter-clockwise in the image, where v runs down.
        let scale = scale.map_or(Vec2::ONE, Vec2::from);
        let transform = Affine2::from_scale_angle_translation(scale, -rotation, offset.into());
        if transform.is_finite() { transform } else { Affine2::IDENTITY }
    }
}

impl Texture {
    /// Its images, best first.
    fn sources(&self) -> impl Iterator<Item = usize> {
        let TextureExtensions { webp, basisu } = &self.extensions;
        let basisu = basisu.source.filter(|_| cfg!(feature = "ktx2"));
        [webp.source, basisu, self.source].into_iter().flatten()
    }

    fn sampler(&self, document: &Document) -> driftengine_model::Sampler {
        const NEAREST: u32 = 9728;
        const CLAMP_TO_EDGE: u32 = 33071;
        const MIRRORED_REPEAT: u32 = 33648;
        let sampler = self.sampler.and_then(|index| document.samplers.get(index));
        sampler.map_or_else(Default::default, |sampler| driftengine_model::Sampler {
            wrap: [sampler.wrap_s, sampler.wrap_t].map(|code| match code {
                Some(CLAMP_TO_EDGE) => Wrap::Clamp,
                Some(MIRRORED_REPEAT) => Wrap::Mirror,
                _ => Wrap::Repeat,
            }),
            nearest: sampler.mag_filter == Some(NEAREST),
        })
    }
}

/// By the file's number for a texture, its sampler and its image among the [`Images`].
pub(super) type Textures = BTreeMap<usize, (driftengine_model::Sampler, usize)>;

/// Loads the `wanted` textures. One whose best image cannot be read falls back on its next.
pub(super) fn load(
    data: &Data,
    wanted: BTreeSet<usize>,
    images: &mut Images,
    context: &mut Context,
) -> Textures {
    let document = data.document;
    let mut pending = Vec::new();
    for index in wanted {
        match document.textures.get(index).filter(|texture| texture.sources().next().is_some()) {
            Some(texture) => pending.push((index, texture)),
            None => context.warn(format!("texture {index} is left out: it has no image to read")),
        }
    }
    let mut textures = Textures::new();
    for choice in 0..3 {
        let source = |texture: &Texture| texture.sources().nth(choice);
        let sources: BTreeSet<_> = pending.iter().filter_map(|(_, at)| source(at)).collect();
        let requests = sources.iter().map(|&image| request(data, image, &context.finder)).collect();
        let loaded: BTreeMap<_, _> = sources.iter().zip(images.load(requests, context)).collect();
        pending.retain(|&(index, texture)| {
            let image = source(texture).and_then(|source| loaded[&source]);
            textures.extend(image.map(|image| (index, (texture.sampler(document), image))));
            image.is_none()
        });
    }
    textures
}

fn request<'a>(data: &'a Data, index: usize, finder: &Finder) -> Request<'a> {
    let image = item(&data.document.images, index, "image");
    let name = image.as_ref().ok().and_then(|image| {
        let file = image.uri.as_ref().and_then(Uri::file_name).map(Cow::into_owned);
        file.or_else(|| image.name.clone()).filter(|name| !name.is_empty())
    });
    let locate = |image: &Image| match (&image.uri, image.buffer_view) {
        (_, Some(view)) => Ok(Source::Memory(data.view(view)?.into())),
        (Some(uri), None) => uri.locate(|name| finder.search(name)),
        (None, None) => Err::<_, Cause>(malformed!("it has neither a URI nor a buffer view")),
    };
    let name = name.map_or_else(|| format!("in image {index}"), |name| format!("`{name}`"));
    (name, image.and_then(locate))
}

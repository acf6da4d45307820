//! glTF's materials as the model's, with the attributes that each needs from a primitive.

use std::collections::BTreeSet;

use driftengine_model::{Alpha, Image, Material, Texture};
use glam::{Vec3, Vec4};

use super::data::Data;
use super::material::{self, SpecularGlossiness};
use super::texture::{self, TextureInfo, Textures};
use crate::context::Context;
use crate::images::{Channel, Images, Plane, Recipe};

/// An index of refraction whose F0 is 0.996, which leaves the specular colour to set F0 alone.
const MIRROR_IOR: f32 = 1000.0;

pub(super) struct Look {
    pub material: Material,
    /// For each UV set that the material uses, the `n` of the attribute `TEXCOORD_n` that fills it.
    pub tex_coords: [Option<usize>; 2],
}

/// One for each of the document's materials, then glTF's default. Only those in `used` get their
/// textures.
pub(super) fn read(
    data: &Data,
    used: &BTreeSet<usize>,
    images: &mut Images,
    context: &mut Context,
) -> Vec<Look> {
    let materials = &data.document.materials;
    let wanted = (used.iter().filter_map(|&index| materials.get(index)))
        .flat_map(|material| material.textures().chain(material.transmission_texture()));
    let textures = texture::load(data, wanted.map(|info| info.index).collect(), images, context);
    let (default, none) = (material::Material::default(), Textures::new());
    let convert = |(index, source)| {
        let textures = if used.contains(&index) { &textures } else { &none };
        let tex_coords = assign_uv_sets(source, textures, context);
        let material = Converter { source, textures, tex_coords }.material(images, context);
        Look { material, tex_coords }
    };
    materials.iter().chain([&default]).enumerate().map(convert).collect()
}

/// Sets 0 and 1 keep their numbers where they can, and higher ones take a place that is free.
fn assign_uv_sets(
    source: &material::Material,
    textures: &Textures,
    context: &mut Context,
) -> [Option<usize>; 2] {
    let mut sets = [None; 2];
    let loaded = source.textures().filter(|info| textures.contains_key(&info.index));
    for wanted in loaded.map(TextureInfo::tex_coord) {
        match sets.iter_mut().find(|set| set.is_none_or(|set| set == wanted)) {
            Some(set) => *set = Some(wanted),
            None => context.leave_out("textures on a material's third UV set"),
        }
    }
    if sets[0] == Some(1) || sets[1] == Some(0) {
        sets.reverse();
    }
    sets
}

struct Converter<'a> {
    source: &'a material::Material,
    textures: &'a Textures,
    tex_coords: [Option<usize>; 2],
}

impl Converter<'_> {
    fn material(&self, images: &mut Images, context: &mut Context) -> Material {
        let Self { source, .. } = self;
        let (factor, texture) = source.base_color();
        let plain = Material {
            base_color: factor.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE),
            base_color_texture: self.texture(texture),
            alpha: match source.alpha_mode.as_deref() {
                Some("MASK") => Alpha::Mask(source.alpha_cutoff.unwrap_or(0.5).min(f32::MAX)),
                Some("BLEND") => Alpha::Blend,
                _ => Alpha::Opaque,
            },
            two_sided: source.double_sided,
            ..Material::default()
        };
        // The rest of an unlit material is only for readers that lack the extension.
        if source.extensions.unlit.is_some() {
            return Material { unlit: true, ..plain };
        }
        let reflection = match &source.extensions.specular_glossiness {
            Some(old) => self.specular_glossiness(old, plain, images, context),
            None => self.metallic_roughness(plain),
        };
        let emissive_texture = self.texture(&source.emissive_texture);
        // An emissive texture is mostly black under a white factor, so without it the factor would
        // light up the whole surface.
        let strength = match (&source.emissive_texture, emissive_texture) {
            (Some(_), None) => 0.0,
            _ => source.extensions.emission.emissive_strength.unwrap_or(1.0),
        };
        let normal_scale = source.normal_texture.as_ref().and_then(|info| info.scale);
        Material {
            normal_texture: self.texture(&source.normal_texture),
            normal_scale: normal_scale.filter(|scale| scale.is_finite()).unwrap_or(1.0),
            occlusion_texture: self.texture(&source.occlusion_texture),
            occlusion_strength: unit(source.occlusion_texture.as_ref().and_then(|at| at.strength)),
            emissive: non_negative(Vec3::from(source.emissive_factor) * strength),
            emissive_texture,
            transmission: self.transmission(images, context),
            ..reflection
        }
    }

    fn metallic_roughness(&self, plain: Material) -> Material {
        let pbr = &self.source.pbr_metallic_roughness;
        let material::Extensions { specular, refraction, .. } = &self.source.extensions;
        let metallic_roughness_texture = self.texture(&pbr.metallic_roughness_texture);
        // The factor under a texture is usually 1, which alone would make everything metal.
        let lost = pbr.metallic_roughness_texture.is_some() && metallic_roughness_texture.is_none();
        Material {
            metalness: if lost { 0.0 } else { unit(pbr.metallic_factor) },
            roughness: unit(pbr.roughness_factor),
            metallic_roughness_texture,
            specular: unit(specular.specular_factor),
            specular_texture: self.texture(&specular.specular_texture),
            specular_color: non_negative(specular.specular_color_factor.unwrap_or([1.0; 3]).into()),
            specular_color_texture: self.texture(&specular.specular_color_texture),
            ior: match refraction.ior.unwrap_or(1.5) {
                // The extension's way of writing infinity.
                0.0 => MIRROR_IOR,
                ior => ior.clamp(1.0, MIRROR_IOR),
            },
            ..plain
        }
    }

    /// A dielectric whose F0 is the specular colour is the same model, so metalness need not be
    /// guessed.
    fn specular_glossiness(
        &self,
        old: &SpecularGlossiness,
        plain: Material,
        images: &mut Images,
        context: &mut Context,
    ) -> Material {
        let glossiness = unit(old.glossiness_factor);
        let texture = self.texture(&old.specular_glossiness_texture);
        // The factors of a lost texture are white and glossy, which would make a mirror.
        if old.specular_glossiness_texture.is_some() && texture.is_none() {
            return plain;
        }
        let roughness_texture = texture.and_then(|texture| {
            let plane = Plane::new(texture.image, Channel::Alpha).map(|at| 1.0 - at * glossiness);
            let image = images.make(Recipe::metallic_roughness(None, Some(plane)), context)?;
            Some(texture.with_image(image))
        });
        Material {
            roughness: if roughness_texture.is_some() { 1.0 } else { 1.0 - glossiness },
            metallic_roughness_texture: roughness_texture,
            specular_color: non_negative(old.specular_factor.unwrap_or([1.0; 3]).into()),
            specular_color_texture: texture,
            ior: MIRROR_IOR,
            ..plain
        }
    }

    /// A material has one transmission, so a texture counts as its mean.
    fn transmission(&self, images: &Images, context: &mut Context) -> f32 {
        let factor = unit(Some(self.source.extensions.transmission.transmission_factor));
        let texture = self.source.transmission_texture();
        let Some(&(_, image)) = texture.and_then(|info| self.textures.get(&info.index)) else {
            return factor;
        };
        context.warn("transmission textures are replaced by their means");
        factor * mean_red(&images[image])
    }

    fn texture(&self, info: &Option<TextureInfo>) -> Option<Texture> {
        let info = info.as_ref()?;
        let &(sampler, image) = self.textures.get(&info.index)?;
        let uv_set = self.tex_coords.iter().position(|&set| set == Some(info.tex_coord()))?;
        Some(Texture { image, sampler, uv_set: uv_set as u8, transform: info.transform() })
    }
}

fn mean_red(image: &Image) -> f32 {
    let sum: u64 = image.texels().iter().map(|texel| u64::from(texel[0])).sum();
    sum as f32 / (255.0 * image.texels().len() as f32)
}

fn unit(factor: Option<f32>) -> f32 {
    factor.unwrap_or(1.0).clamp(0.0, 1.0)
}

fn non_negative(color: Vec3) -> Vec3 {
    if color.is_finite() { color.max(Vec3::ZERO) } else { Vec3::ZERO }
}

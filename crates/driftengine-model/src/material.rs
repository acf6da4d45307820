//! How a surface reflects light.

use glam::{Vec3, Vec4};

use crate::Texture;

/// A glTF metallic-roughness material. Colours are linear, and a texture multiplies its factor.
///
/// `I` names an image: an index into [`Model::images`](crate::Model::images), or a renderer's
/// handle. [`Material::map_images`] turns one kind into the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material<I = usize> {
    /// Colour and opacity, multiplied by the vertex colour.
    pub base_color: Vec4,
    /// sRGB colour, and linear opacity.
    pub base_color_texture: Option<Texture<I>>,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// Perceptual roughness, from 0 to 1.
    pub roughness: f32,
    /// Linear, with roughness in green and metalness in blue.
    pub metallic_roughness_texture: Option<Texture<I>>,
    /// A linear tangent-space normal. Red is along +u, and green is up the image, along -v.
    pub normal_texture: Option<Texture<I>>,
    /// Multiplies the x and y of the normal texture.
    pub normal_scale: f32,
    /// Linear, with the share of ambient light that arrives in red.
    pub occlusion_texture: Option<Texture<I>>,
    /// From 0, which ignores the occlusion texture, to 1.
    pub occlusion_strength: f32,
    /// Radiance that the surface emits.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_texture: Option<Texture<I>>,
    /// What opacity does.
    pub alpha: Alpha,
    /// Whether back faces are drawn.
    pub two_sided: bool,
    /// Whether the base colour is shown as it is, with no lighting.
    pub unlit: bool,
    /// The strength of a dielectric's reflection at every angle, from 0 to 1.
    pub specular: f32,
    /// Linear, with the strength in alpha.
    pub specular_texture: Option<Texture<I>>,
    /// Tints a dielectric's reflection head on. It may exceed 1.
    pub specular_color: Vec3,
    /// sRGB.
    pub specular_color_texture: Option<Texture<I>>,
    /// The index of refraction, at least 1. A dielectric's F0 is
    /// `specular * min(specular_color * ((ior - 1) / (ior + 1))², 1)`.
    pub ior: f32,
    /// The share of the light that a dielectric lets through instead of scattering, from 0 to 1.
    pub transmission: f32,
    /// How much of the environment a dielectric reflects, from 0 to 1. A metal reflects even at 0.
    pub reflectivity: f32,
    /// Cycles of a mesh's grain and relief in one of its units.
    pub pattern_scale: f32,
}

/// What a surface's opacity does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Alpha {
    /// Nothing.
    #[default]
    Opaque,
    /// The surface is there where its opacity is at least this cutoff. A cutoff that is zero,
    /// negative or NaN means no test.
    Mask(f32),
    /// The surface is laid over what is behind it.
    Blend,
}

impl Alpha {
    /// The cutoff, if there is a test to make.
    pub fn cutoff(self) -> Option<f32> {
        match self {
            Self::Mask(cutoff) if cutoff > 0.0 => Some(cutoff),
            _ => None,
        }
    }
}

impl<I> Default for Material<I> {
    fn default() -> Self {
        Self {
            base_color: Vec4::ONE,
            base_color_texture: None,
            metalness: 0.0,
            roughness: 0.4277,
            metallic_roughness_texture: None,
            normal_texture: None,
            normal_scale: 1.0,
            occlusion_texture: None,
            occlusion_strength: 1.0,
            emissive: Vec3::ZERO,
            emissive_texture: None,
            alpha: Alpha::Opaque,
            two_sided: false,
            unlit: false,
            specular: 1.0,
            specular_texture: None,
            specular_color: Vec3::ONE,
            specular_color_texture: None,
            ior: 1.5,
            transmission: 0.0,
            reflectivity: 1.0,
            pattern_scale: 16.0,
        }
    }
}

impl<I> Material<I> {
    /// The textures that it has, in the order of their fields.
    pub fn textures(&self) -> impl Iterator<Item = &Texture<I>> {
        [
            &self.base_color_texture,
            &self.metallic_roughness_texture,
            &self.normal_texture,
            &self.occlusion_texture,
            &self.emissive_texture,
            &self.specular_texture,
            &self.specular_color_texture,
        ]
        .into_iter()
        .flatten()
    }

    /// The same material, with each image named as `rename` says.
    pub fn map_images<J>(&self, mut rename: impl FnMut(&I) -> J) -> Material<J> {
        self.filter_map_images(|image| Some(rename(image)))
    }

    /// Like [`Material::map_images`], but a texture whose image gets no name is taken away.
    pub fn filter_map_images<J>(&self, mut rename: impl FnMut(&I) -> Option<J>) -> Material<J> {
        let mut convert = |texture: &Option<Texture<I>>| {
            let texture = texture.as_ref()?;
            Some(texture.with_image(rename(&texture.image)?))
        };
        Material {
            base_color: self.base_color,
            base_color_texture: convert(&self.base_color_texture),
            metalness: self.metalness,
            roughness: self.roughness,
            metallic_roughness_texture: convert(&self.metallic_roughness_texture),
            normal_texture: convert(&self.normal_texture),
            normal_scale: self.normal_scale,
            occlusion_texture: convert(&self.occlusion_texture),
            occlusion_strength: self.occlusion_strength,
            emissive: self.emissive,
            emissive_texture: convert(&self.emissive_texture),
            alpha: self.alpha,
            two_sided: self.two_sided,
            unlit: self.unlit,
            specular: self.specular,
            specular_texture: convert(&self.specular_texture),
            specular_color: self.specular_color,
            specular_color_texture: convert(&self.specular_color_texture),
            ior: self.ior,
            transmission: self.transmission,
            reflectivity: self.reflectivity,
            pattern_scale: self.pattern_scale,
        }
    }
}

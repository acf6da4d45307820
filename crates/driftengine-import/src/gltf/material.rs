//! A material's JSON.

use serde::Deserialize;

use super::texture::TextureInfo;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pub pbr_metallic_roughness: MetallicRoughness,
    pub normal_texture: Option<TextureInfo>,
    pub occlusion_texture: Option<TextureInfo>,
    pub emissive_factor: [f32; 3],
    pub emissive_texture: Option<TextureInfo>,
    pub alpha_mode: Option<String>,
    pub alpha_cutoff: Option<f32>,
    pub double_sided: bool,
    pub extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct MetallicRoughness {
    pub base_color_factor: Option<[f32; 4]>,
    pub base_color_texture: Option<TextureInfo>,
    pub metallic_factor: Option<f32>,
    pub roughness_factor: Option<f32>,
    pub metallic_roughness_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Extensions {
    #[serde(rename = "KHR_materials_emissive_strength")]
    pub emission: Emission,
    #[serde(rename = "KHR_materials_ior")]
    pub refraction: Refraction,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    pub specular_glossiness: Option<SpecularGlossiness>,
    #[serde(rename = "KHR_materials_specular")]
    pub specular: Specular,
    #[serde(rename = "KHR_materials_transmission")]
    pub transmission: Transmission,
    #[serde(rename = "KHR_materials_unlit")]
    pub unlit: Option<serde::de::IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Emission {
    pub emissive_strength: Option<f32>,
}

#[derive(Default, Deserialize)]
pub(super) struct Refraction {
    pub ior: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SpecularGlossiness {
    pub diffuse_factor: Option<[f32; 4]>,
    pub diffuse_texture: Option<TextureInfo>,
    pub specular_factor: Option<[f32; 3]>,
    pub glossiness_factor: Option<f32>,
    pub specular_glossiness_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Specular {
    pub specular_factor: Option<f32>,
    pub specular_texture: Option<TextureInfo>,
    pub specular_color_factor: Option<[f32; 3]>,
    pub specular_color_texture: Option<TextureInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Transmission {
    pub transmission_factor: f32,
    pub transmission_texture: Option<TextureInfo>,
}

impl Material {
    /// The factor and the texture.
    pub fn base_color(&self) -> (Option<[f32; 4]>, &Option<TextureInfo>) {
        let pbr = &self.pbr_metallic_roughness;
        match &self.extensions.specular_glossiness {
            Some(old) => (old.diffuse_factor, &old.diffuse_texture),
            None => (pbr.base_color_factor, &pbr.base_color_texture),
        }
    }

    /// The textures that are sampled, the most important first.
    pub fn textures(&self) -> impl Iterator<Item = &TextureInfo> {
        let Extensions { specular_glossiness, specular, unlit, .. } = &self.extensions;
        let [finish, strength, tint] = match specular_glossiness {
            Some(old) => [&old.specular_glossiness_texture, &None, &None],
            None => [
                &self.pbr_metallic_roughness.metallic_roughness_texture,
                &specular.specular_texture,
                &specular.specular_color_texture,
            ],
        };
        let Self { normal_texture, emissive_texture, occlusion_texture, .. } = self;
        let lit = [normal_texture, finish, emissive_texture, occlusion_texture, strength, tint];
        let lit = lit.into_iter().filter(|_| unlit.is_none());
        [self.base_color().1].into_iter().chain(lit).flatten()
    }

    /// It is read, but not sampled.
    pub fn transmission_texture(&self) -> Option<&TextureInfo> {
        let Extensions { transmission, unlit, .. } = &self.extensions;
        transmission.transmission_texture.as_ref().filter(|_| unlit.is_none())
    }
}

//! A material's JSON and its factors.

use glam::{Vec3, Vec4};
use serde::Deserialize;
use serde::de::IgnoredAny;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Material {
    pbr_metallic_roughness: MetallicRoughness,
    emissive_factor: [f32; 3],
    emissive_texture: Option<IgnoredAny>,
    alpha_mode: Option<String>,
    double_sided: bool,
    extensions: Extensions,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct MetallicRoughness {
    base_color_factor: Option<[f32; 4]>,
    metallic_factor: Option<f32>,
    roughness_factor: Option<f32>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Extensions {
    #[serde(rename = "KHR_materials_emissive_strength")]
    emission: Emission,
    #[serde(rename = "KHR_materials_pbrSpecularGlossiness")]
    specular_glossiness: Option<SpecularGlossiness>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Emission {
    emissive_strength: Option<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SpecularGlossiness {
    diffuse_factor: Option<[f32; 4]>,
    glossiness_factor: Option<f32>,
}

impl Material {
    pub fn is_opaque(&self) -> bool {
        matches!(self.alpha_mode.as_deref(), None | Some("OPAQUE"))
    }

    pub fn factors(&self) -> driftengine_model::Material {
        let unit = |factor: Option<f32>| factor.unwrap_or(1.0).clamp(0.0, 1.0);
        let pbr = &self.pbr_metallic_roughness;
        let (color, metalness, roughness) = match &self.extensions.specular_glossiness {
            Some(old) => (old.diffuse_factor, 0.0, 1.0 - unit(old.glossiness_factor)),
            None => (pbr.base_color_factor, unit(pbr.metallic_factor), unit(pbr.roughness_factor)),
        };
        // An emissive texture is mostly black under a white factor, so the factor alone would
        // light up the whole surface.
        let strength = match self.emissive_texture {
            Some(_) => 0.0,
            None => self.extensions.emission.emissive_strength.unwrap_or(1.0),
        };
        let emissive = Vec3::from(self.emissive_factor) * strength;
        driftengine_model::Material {
            base_color: color.map_or(Vec4::ONE, Vec4::from).clamp(Vec4::ZERO, Vec4::ONE),
            metalness,
            roughness,
            emissive: if emissive.is_finite() { emissive.max(Vec3::ZERO) } else { Vec3::ZERO },
            two_sided: self.double_sided,
            ..Default::default()
        }
    }
}

//! The light on a surface. The twin of `shade/lights.wgsl`, but it tries every light.

use driftengine_cull::view::to_screen;
use driftengine_gi::upsample::Receiving;
use driftengine_lighting::{
    Reflectance,
    punctual::LIGHT_DIRECTIONAL,
    weights::{environment_weights, lobe_direction},
};
use driftengine_post::tone::lift_toe;
use glam::{Vec2, Vec3};

use crate::{CpuShade, Show, surface::Surface};

/// What a surface adds to its pixel, and what it lets through of the light from behind.
pub(crate) struct Lit {
    pub(crate) radiance: Vec3,
    pub(crate) passes: Vec3,
}

impl CpuShade<'_> {
    /// `layered` is whether the pixel has blended surfaces.
    fn surrounding_light(&self, pixel: Vec2, surface: &Surface, layered: bool) -> [Vec3; 2] {
        let Surface { material, receiver, unbumped, to_eye, .. } = *surface;
        let (bumped, roughness, position) = (material.normal, material.roughness, receiver.point);
        let lobe = lobe_direction(bumped, to_eye, roughness);
        let sky = [self.environment.diffuse(bumped), self.environment.specular(lobe, roughness)];
        let Some(gi) = self.gi else { return sky };
        let width =
            self.shading.pixel_size * to_screen(&self.view.screen_from_relative, position).w;
        let (face, lobe) = (receiver.normal, lobe.normalize());
        let receiving =
            Receiving { pixel, position, face, normal: unbumped, bumped, lobe, roughness, width };
        gi.gathered().light(&receiving, sky, layered)
    }

    pub(crate) fn light_surface(&self, pixel: Vec2, surface: &Surface, layered: bool) -> Lit {
        let Surface { material, receiver, to_eye, sun_share, .. } = *surface;
        let own_share = f32::from(self.shading.show != Show::Indirect as u32);
        if material.unlit {
            let passes = Vec3::splat(1.0 - material.alpha);
            let (plain, white) = (material.base_color, self.shading.unlit_white);
            let color = if white > 0.0 { lift_toe(plain) * white } else { plain };
            return Lit { radiance: color * (material.alpha * own_share), passes };
        }
        let reflectance = Reflectance {
            base_color: material.base_color,
            metalness: material.metalness,
            dielectric_f0: material.f0 / material.specular.max(1e-6),
            roughness: material.roughness,
            specular: material.specular,
            reflectivity: material.reflectivity,
        };
        let mut weights = environment_weights(&reflectance, material.normal, to_eye);
        // Transmission sends straight on the light that would have been scattered back.
        let transmitted = weights.diffuse * material.transmission;
        weights.diffuse -= transmitted;

        let direct = self.lights.iter().map(|light| {
            let arriving = light.incoming(receiver.point);
            let share = if light.kind == LIGHT_DIRECTIONAL { sun_share } else { 1.0 };
            let reflected = weights.reflected(material.normal, to_eye, arriving.to_light);
            let radiance = arriving.irradiance * share * reflected;
            let maps = self.shadows.filter(|_| radiance.max_element() > 0.0);
            radiance * maps.map_or(1.0, |maps| maps.shadow(light, arriving.to_light, &receiver))
        });
        let [diffuse, specular] = self.surrounding_light(pixel, surface, layered);
        let indirect =
            (weights.diffuse * diffuse + weights.specular * specular) * material.occlusion;
        Lit {
            radiance: (indirect + (direct.sum::<Vec3>() + material.emissive) * own_share)
                * material.alpha,
            passes: Vec3::ONE.lerp(transmitted, material.alpha),
        }
    }
}

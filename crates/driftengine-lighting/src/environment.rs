//! Light from a filtered environment. The twin of `lighting/environment.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Mat3, Quat, UVec2, Vec2, Vec3};

use crate::{
    Panorama, Reflectance, ReflectionWeights,
    cube::Cube,
    environment_weights,
    filter::filter,
    panorama::{panorama_uv, wrapped},
    texel::{bilinear, unpack_rgb9e5},
    weights::lobe_direction,
};

/// What may change from frame to frame without filtering again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnvironmentSettings {
    /// Multiplies the radiance. Negative, infinite or NaN counts as 0.
    pub intensity: f32,
    /// Turns the environment in the world. Zero, infinite or NaN counts as no turn.
    pub rotation: Quat,
}

impl Default for EnvironmentSettings {
    fn default() -> Self {
        Self { intensity: 1.0, rotation: Quat::IDENTITY }
    }
}

/// What the shader knows of an environment besides its textures.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct EnvironmentUniform {
    /// Columns, each padded to four.
    pub map_from_world: [[f32; 4]; 3],
    /// The radiance of a texel of 1.
    pub gain: f32,
    /// The level for a roughness of 1.
    pub last_level: f32,
    padding: [u32; 2],
}

impl EnvironmentUniform {
    pub(crate) fn new(settings: EnvironmentSettings, unit: f32, levels: u32) -> Self {
        let rotation = glam::Vec4::from(settings.rotation).try_normalize();
        let matrix = Mat3::from_quat(rotation.map_or(Quat::IDENTITY, Quat::from_vec4)).transpose();
        let gain = settings.intensity * unit;
        Self {
            map_from_world: matrix.to_cols_array_2d().map(|[x, y, z]| [x, y, z, 0.0]),
            gain: if gain.is_finite() { gain.max(0.0) } else { 0.0 },
            last_level: (levels - 1) as f32,
            padding: [0; 2],
        }
    }

    fn turn(&self, direction: Vec3) -> Vec3 {
        Mat3::from_cols_array_2d(&self.map_from_world.map(|[x, y, z, _]| [x, y, z])) * direction
    }
}

/// The radiance that a surface reflects from an environment, in its two parts.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EnvironmentLight {
    /// From beneath the surface.
    pub diffuse: Vec3,
    /// From its facets.
    pub specular: Vec3,
}

/// A filtered environment on the CPU. Each lookup is `environment_` and its name in WGSL.
#[derive(Clone, Debug)]
pub struct Environment {
    uniform: EnvironmentUniform,
    unit: f32,
    specular_map: Vec<Cube>,
    diffuse_map: Cube,
    panorama: (UVec2, Vec<u32>),
}

impl Environment {
    /// Filters `panorama`, on one thread.
    pub fn new(panorama: &Panorama) -> Self {
        let (specular_map, diffuse_map) = filter(panorama);
        let (unit, levels) = (panorama.unit(), specular_map.len() as u32);
        let uniform = EnvironmentUniform::new(EnvironmentSettings::default(), unit, levels);
        Self { uniform, unit, specular_map, diffuse_map, panorama: panorama.background(u32::MAX) }
    }

    /// No light from anywhere.
    pub fn black() -> Self {
        let black = Cube::from_fn(1, |_| Vec3::ZERO);
        Self {
            uniform: EnvironmentUniform::new(EnvironmentSettings::default(), 0.0, 1),
            unit: 0.0,
            specular_map: vec![black.clone()],
            diffuse_map: black,
            panorama: (UVec2::ONE, vec![0]),
        }
    }

    /// Sets the intensity and rotation.
    pub fn set(&mut self, settings: EnvironmentSettings) {
        self.uniform = EnvironmentUniform::new(settings, self.unit, self.specular_map.len() as u32);
    }

    /// The prefiltered levels, from a mirror to a roughness of 1, in [`Panorama::unit`]s.
    pub fn specular_map(&self) -> &[Cube] {
        &self.specular_map
    }

    /// Irradiance over π, in [`Panorama::unit`]s.
    pub fn diffuse_map(&self) -> &Cube {
        &self.diffuse_map
    }

    /// Irradiance over π: the radiance of a white Lambertian surface.
    pub fn diffuse(&self, normal: Vec3) -> Vec3 {
        self.diffuse_map.sample(self.uniform.turn(normal)) * self.uniform.gain
    }

    /// The GGX-weighted mean of the radiance about a direction of any length.
    pub fn specular(&self, direction: Vec3, roughness: f32) -> Vec3 {
        let turned = self.uniform.turn(direction);
        let level = ((0.25 + 2.0 * roughness).sqrt() - 0.5) * self.uniform.last_level;
        let [sharper, rougher] = [level.floor(), level.ceil()]
            .map(|level| &self.specular_map[level.min(self.uniform.last_level) as usize]);
        sharper.sample(turned).lerp(rougher.sample(turned), level.fract()) * self.uniform.gain
    }

    /// [`Environment::light`], for weights that are already known.
    pub fn light_weighted(
        &self,
        weights: &ReflectionWeights,
        normal: Vec3,
        to_eye: Vec3,
    ) -> EnvironmentLight {
        let direction = lobe_direction(normal, to_eye, weights.roughness);
        EnvironmentLight {
            diffuse: weights.diffuse * self.diffuse(normal),
            specular: weights.specular * self.specular(direction, weights.roughness),
        }
    }

    /// Radiance towards the eye. Both directions have unit length.
    pub fn light(&self, surface: &Reflectance, normal: Vec3, to_eye: Vec3) -> EnvironmentLight {
        self.light_weighted(&environment_weights(surface, normal, to_eye), normal, to_eye)
    }

    /// The unfiltered radiance seen along a direction of any length.
    pub fn background(&self, direction: Vec3) -> Vec3 {
        let (size, texels) = &self.panorama;
        let uv = panorama_uv(self.uniform.turn(direction));
        let texel = |texel| unpack_rgb9e5(texels[wrapped(texel, *size)]);
        let sample = |uv: Vec2| bilinear(uv * size.as_vec2() - 0.5, texel);
        let mut seen = sample(uv);
        // Past the first or last row, the next texel is across the pole.
        let beyond = 0.5 - uv.y.min(1.0 - uv.y) * size.y as f32;
        if beyond > 0.0 {
            seen = seen.lerp(sample(uv + Vec2::X * 0.5), beyond);
        }
        seen * self.uniform.gain
    }
}

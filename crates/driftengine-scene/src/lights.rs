//! Adding, changing and removing lights.

use driftengine_depth::GridPosition;
use driftengine_lighting::{DEFAULT_SUN, LightError, PunctualLight};
use driftengine_model::{Light, LightKind};
use glam::{DAffine3, DVec3, Vec3};

use crate::{Scene, SceneError, arena::Key};

pub(crate) const STALE_LIGHT: SceneError = SceneError::Stale("light");

/// A light of a [`Scene`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LightId(pub(crate) Key);

/// A light in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneLight {
    /// Its kind and brightness.
    pub light: Light,
    /// Where it is.
    pub position: DVec3,
    /// The unit direction in which it shines.
    pub direction: Vec3,
}

impl SceneLight {
    /// A light at the origin of `transform`, shining down its -Z. Scale has no effect.
    pub fn new(light: &Light, transform: DAffine3) -> Result<Self, SceneError> {
        light.validate()?;
        if !transform.is_finite() || GridPosition::new(transform.translation).is_none() {
            return Err(SceneError::Transform);
        }
        let direction = (-transform.matrix3.z_axis).normalize_or(DVec3::NEG_Z).as_vec3();
        Ok(Self { light: *light, position: transform.translation, direction })
    }

    /// Its intensity in its strongest channel.
    pub fn brightness(&self) -> f32 {
        self.light.color.max_element() * self.light.intensity
    }

    /// Its record for a camera at `eye`, with no shadow map.
    pub fn punctual(&self, eye: DVec3) -> Result<PunctualLight, LightError> {
        let Light { kind, color, intensity, range, .. } = self.light;
        let (position, intensity) = ((self.position - eye).as_vec3(), color * intensity);
        match kind {
            LightKind::Directional => PunctualLight::directional(self.direction, intensity),
            LightKind::Point => PunctualLight::point(position, intensity, range),
            LightKind::Spot { inner, outer } => {
                PunctualLight::spot(position, self.direction, intensity, range, [inner, outer])
            }
        }
    }
}

/// Light from one direction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sun {
    /// The way that it travels.
    pub direction: Vec3,
    /// On a surface that faces it.
    pub irradiance: Vec3,
}

impl Default for Sun {
    /// The sun of the built-in sky.
    fn default() -> Self {
        Self { direction: DEFAULT_SUN.direction, irradiance: DEFAULT_SUN.intensity }
    }
}

impl From<Sun> for SceneLight {
    fn from(sun: Sun) -> Self {
        let light = Light { color: sun.irradiance, ..Light::new(LightKind::Directional, 1.0) };
        Self { light, position: DVec3::ZERO, direction: sun.direction.normalize_or(Vec3::NEG_Y) }
    }
}

impl Scene {
    /// Adds a light, placed as by [`SceneLight::new`].
    pub fn add_light(&mut self, light: &Light, transform: DAffine3) -> Result<LightId, SceneError> {
        let key = self.lights.insert(SceneLight::new(light, transform)?);
        self.count_surfaceless_edit();
        Ok(LightId(key))
    }

    /// Changes and moves a light.
    pub fn set_light(
        &mut self,
        id: LightId,
        light: &Light,
        transform: DAffine3,
    ) -> Result<(), SceneError> {
        self.replace_light(id, SceneLight::new(light, transform)?)
    }

    pub(crate) fn replace_light(&mut self, id: LightId, new: SceneLight) -> Result<(), SceneError> {
        let old = std::mem::replace(self.lights.get_mut(id.0).ok_or(STALE_LIGHT)?, new);
        if old != new {
            self.count_surfaceless_edit();
        }
        Ok(())
    }

    /// Removes a light.
    pub fn remove_light(&mut self, light: LightId) -> Result<(), SceneError> {
        self.lights.remove(light.0).ok_or(STALE_LIGHT)?;
        self.count_surfaceless_edit();
        Ok(())
    }

    /// Every light.
    pub fn lights(&self) -> impl Iterator<Item = (LightId, &SceneLight)> {
        self.lights.iter().map(|(key, light)| (LightId(key), light))
    }

    /// The lights that shine, or `otherwise` if none does.
    pub fn shining_lights(&self, otherwise: Option<Sun>) -> Vec<SceneLight> {
        let all = self.lights().map(|(_, &light)| light);
        let mut lights: Vec<_> = all.filter(|light| light.brightness() > 0.0).collect();
        lights.extend(otherwise.filter(|_| lights.is_empty()).map(SceneLight::from));
        lights
    }
}

//! Directional, point and spot lights in glTF's units. The twin of `lighting/punctual.wgsl`.

use std::f32::consts::FRAC_PI_2;

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec4, vec2};

/// The range of a light that has none. Its square is still finite.
pub const UNBOUNDED_RANGE: f32 = 1e18;
/// The [`PunctualLight::shadow_view`] that every light starts with.
pub const NO_SHADOW_VIEW: u32 = u32::MAX;
/// A [`PunctualLight::kind`].
pub const LIGHT_DIRECTIONAL: u32 = 0;
/// A [`PunctualLight::kind`].
pub const LIGHT_POINT: u32 = 1;
/// A [`PunctualLight::kind`].
pub const LIGHT_SPOT: u32 = 2;
/// Nearer than this, a light gets no brighter.
pub const LEAST_LIGHT_DISTANCE: f32 = 1e-6;
/// The most that stays finite at [`LEAST_LIGHT_DISTANCE`].
const GREATEST_INTENSITY: f32 = 1e26;

/// Why a light cannot be made.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum LightError {
    /// It is infinite or NaN.
    #[error("a light's position must be finite, and is {0}")]
    Position(Vec3),
    /// It is zero, infinite or NaN.
    #[error("a light's direction must be finite and not zero, and is {0}")]
    Direction(Vec3),
    /// It is negative, NaN or too great.
    #[error("a light's intensity must be from 0 to {GREATEST_INTENSITY:e}, and is {0}")]
    Intensity(Vec3),
    /// It is not above zero.
    #[error("a light's range must be above 0, and is {0}")]
    Range(f32),
    /// The inner and outer angles are out of order, or out of range.
    #[error("a spot light needs 0 <= inner <= outer <= π/2, and has angles of {0} and {1}")]
    Cone(f32, f32),
}

/// One light, as a shader reads it: 64 bytes.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
pub struct PunctualLight {
    /// In the same space as the points that it lights: relative to the camera, for precision.
    pub position: Vec3,
    /// Where its light ends, or [`UNBOUNDED_RANGE`].
    pub range: f32,
    /// The way that its light travels, of unit length.
    pub direction: Vec3,
    /// The cone's falloff is the square of `cosine * cone_scale + cone_offset`, within 0 to 1.
    pub cone_scale: f32,
    /// Colour times intensity: irradiance if it is directional, otherwise irradiance at 1 m.
    pub intensity: Vec3,
    /// See [`PunctualLight::cone_scale`].
    pub cone_offset: f32,
    /// [`LIGHT_DIRECTIONAL`], [`LIGHT_POINT`] or [`LIGHT_SPOT`].
    pub kind: u32,
    /// For the caller's shadows. Nothing here reads it.
    pub shadow_view: u32,
    /// Unused.
    pub padding: [u32; 2],
}

/// The light that arrives at a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Incoming {
    /// Of unit length.
    pub to_light: Vec3,
    /// On a surface that faces the light.
    pub irradiance: Vec3,
}

impl PunctualLight {
    /// [`PunctualLight::directional`], for values known to be good.
    pub(crate) const fn parallel(direction: Vec3, intensity: Vec3) -> Self {
        Self {
            position: Vec3::ZERO,
            range: UNBOUNDED_RANGE,
            direction,
            cone_scale: 0.0,
            intensity,
            cone_offset: 1.0,
            kind: LIGHT_DIRECTIONAL,
            shadow_view: NO_SHADOW_VIEW,
            padding: [0; 2],
        }
    }

    /// A sun whose light travels along `direction`, which may have any length.
    pub fn directional(direction: Vec3, irradiance: Vec3) -> Result<Self, LightError> {
        if !irradiance.to_array().iter().all(|part| (0.0..=GREATEST_INTENSITY).contains(part)) {
            return Err(LightError::Intensity(irradiance));
        }
        let direction = direction.try_normalize().ok_or(LightError::Direction(direction))?;
        Ok(Self::parallel(direction, irradiance))
    }

    /// A light that shines equally all round.
    pub fn point(position: Vec3, intensity: Vec3, range: Option<f32>) -> Result<Self, LightError> {
        let range = range.unwrap_or(UNBOUNDED_RANGE);
        if range.is_nan() || range <= 0.0 {
            return Err(LightError::Range(range));
        }
        if !position.is_finite() {
            return Err(LightError::Position(position));
        }
        let range = range.clamp(LEAST_LIGHT_DISTANCE, UNBOUNDED_RANGE);
        Ok(Self {
            position,
            range,
            kind: LIGHT_POINT,
            ..Self::directional(Vec3::NEG_Z, intensity)?
        })
    }

    /// A point light that fades from the `inner` to the `outer` angle, in radians from `direction`.
    pub fn spot(
        position: Vec3,
        direction: Vec3,
        intensity: Vec3,
        range: Option<f32>,
        [inner, outer]: [f32; 2],
    ) -> Result<Self, LightError> {
        // Files round a right angle upwards.
        if ![0.0, inner, outer, FRAC_PI_2 + 1e-3].is_sorted() {
            return Err(LightError::Cone(inner, outer));
        }
        let direction = Self::directional(direction, intensity)?.direction;
        let cone_scale = 1.0 / (inner.cos() - outer.cos()).max(1e-3);
        let cone_offset = -outer.cos().max(0.0) * cone_scale;
        let point = Self::point(position, intensity, range)?;
        Ok(Self { direction, cone_scale, cone_offset, kind: LIGHT_SPOT, ..point })
    }

    /// What arrives at `point`, under glTF's recommended range window and cone falloff.
    pub fn incoming(&self, point: Vec3) -> Incoming {
        if self.kind == LIGHT_DIRECTIONAL {
            return Incoming { to_light: -self.direction, irradiance: self.intensity };
        }
        let offset = self.position - point;
        let least = LEAST_LIGHT_DISTANCE * LEAST_LIGHT_DISTANCE;
        let squared = offset.length_squared().max(least);
        let to_light = if squared > least { offset / squared.sqrt() } else { -self.direction };
        let reach = (squared / (self.range * self.range)).min(1.0);
        let cone =
            (self.cone_offset - self.direction.dot(to_light) * self.cone_scale).clamp(0.0, 1.0);
        let irradiance = self.intensity * ((1.0 - reach * reach) * cone * cone / squared);
        Incoming { to_light, irradiance }
    }

    /// The centre and radius of the smallest sphere around all that it reaches. With no range, the
    /// radius is [`UNBOUNDED_RANGE`]. In WGSL it is `light_sphere`.
    pub fn sphere(&self) -> Vec4 {
        if self.kind != LIGHT_SPOT || self.range >= UNBOUNDED_RANGE {
            return self.position.extend(self.range);
        }
        let cosine = -self.cone_offset / self.cone_scale;
        // A narrow cone's sphere passes through its apex; a wide one's is centred within its rim.
        let along_and_radius = self.range
            * if cosine * cosine > 0.5 {
                Vec2::splat(0.5 / cosine)
            } else {
                vec2(cosine, (1.0 - cosine * cosine).sqrt())
            };
        (self.position + self.direction * along_and_radius.x).extend(along_and_radius.y)
    }
}

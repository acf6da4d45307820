//! Punctual lights, in glTF's units.

use std::f32::consts::FRAC_PI_2;

use glam::{DAffine3, Vec3};

/// A light at its node's origin that shines down the node's -Z. The node's scale changes neither
/// its intensity nor its range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Where its light goes.
    pub kind: LightKind,
    /// Linear. It multiplies the intensity.
    pub color: Vec3,
    /// Lux for a directional light, and candela for the others.
    pub intensity: f32,
    /// The distance at which a point or spot light has faded to nothing, if there is one.
    pub range: Option<f32>,
    /// Whether it asks for shadows.
    pub casts_shadows: bool,
}

/// Where a light's light goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// One way, from infinitely far.
    Directional,
    /// Every way.
    Point,
    /// Into a cone. The angles are radians from its axis, with `0 <= inner <= outer <= π/2`.
    Spot {
        /// Where it starts to fade.
        inner: f32,
        /// Where it ends, which is more than 0.
        outer: f32,
    },
}

/// A light in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedLight {
    /// The index of the node that holds it.
    pub node: usize,
    /// The light.
    pub light: Light,
    /// From the light to the world. It includes the scale of the node and its ancestors.
    pub transform: DAffine3,
}

/// Why a light is not well formed.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum LightError {
    /// The colour or the intensity is negative, or their product is not finite.
    #[error("its colour and intensity should be finite and not negative")]
    Brightness,
    /// The range is not a positive, finite number.
    #[error("its range is {0}, but should be positive and finite")]
    Range(f32),
    /// A spot light's angles are out of order or out of range.
    #[error("its cone angles are {inner} and {outer}, but should rise from 0 to at most π/2")]
    Cone {
        /// The inner angle.
        inner: f32,
        /// The outer angle.
        outer: f32,
    },
}

impl Light {
    /// A white light with no range, which casts shadows.
    pub fn new(kind: LightKind, intensity: f32) -> Self {
        Self { kind, color: Vec3::ONE, intensity, range: None, casts_shadows: true }
    }

    /// Checks that every number is in its range.
    pub fn validate(&self) -> Result<(), LightError> {
        let Self { kind, color, intensity, range, .. } = *self;
        if !(color * intensity).is_finite() || color.min_element().min(intensity) < 0.0 {
            return Err(LightError::Brightness);
        }
        if let Some(range) = range.filter(|&range| !range.is_finite() || range <= 0.0) {
            return Err(LightError::Range(range));
        }
        if let LightKind::Spot { inner, outer } = kind
            && !((0.0..=outer).contains(&inner) && outer > 0.0 && outer <= FRAC_PI_2)
        {
            return Err(LightError::Cone { inner, outer });
        }
        Ok(())
    }
}

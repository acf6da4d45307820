//! What the caller chooses.

use glam::Vec4;

/// The most that exposure can brighten, in stops. More could overflow.
const MAX_STOPS: f32 = 40.0;

/// How radiance is scaled for a display. Float targets are not exposed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exposure {
    /// By this multiplier.
    Manual(f32),
    /// By the rule in [`exposure`](crate::exposure).
    Automatic {
        /// Stops to add: 1 doubles the light.
        compensation: f32,
    },
}

impl Default for Exposure {
    fn default() -> Self {
        Self::Automatic { compensation: 0.0 }
    }
}

impl Exposure {
    /// The part that does not depend on the picture.
    pub fn multiplier(self) -> f32 {
        match self {
            Self::Manual(multiplier) => multiplier,
            Self::Automatic { compensation } => compensation.exp2(),
        }
    }
}

/// How a frame's samples become a picture.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// Whether frames are jittered and combined.
    pub anti_aliasing: bool,
    /// How radiance is scaled for a display.
    pub exposure: Exposure,
    /// Linear colour and straight opacity under the picture, neither exposed nor tone-mapped.
    pub background: Vec4,
    /// Seconds since the last frame, which pace automatic exposure.
    pub time_step: f32,
}

impl Default for Settings {
    fn default() -> Self {
        let exposure = Exposure::default();
        Self { anti_aliasing: true, exposure, background: Vec4::ZERO, time_step: 1.0 / 60.0 }
    }
}

/// A setting that is out of range or NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SettingsError {
    /// [`Settings::exposure`].
    #[error("exposure must multiply by at least 0 and add at most {MAX_STOPS} stops")]
    Exposure,
    /// [`Settings::background`].
    #[error("the background needs a finite colour that is not negative, and an opacity of 0 to 1")]
    Background,
    /// [`Settings::time_step`].
    #[error("the time step must be at least 0")]
    TimeStep,
}

impl Settings {
    /// Checks that every setting is in range.
    pub fn check(&self) -> Result<(), SettingsError> {
        let background = self.background;
        if !(0.0..=MAX_STOPS.exp2()).contains(&self.exposure.multiplier()) {
            Err(SettingsError::Exposure)
        } else if !background.is_finite() || background.min_element() < 0.0 || background.w > 1.0 {
            Err(SettingsError::Background)
        } else if !(0.0..).contains(&self.time_step) {
            Err(SettingsError::TimeStep)
        } else {
            Ok(())
        }
    }
}

//! Shades a visibility buffer in compute.
//!
//! One kernel finds each pixel's surfaces, solid and blended, culls the lights for its tile and
//! lights them. Whatever a scene does not use is compiled out. Others give the debug views,
//! depth and motion vectors, and the surfaces at which the GI gathers light.
//!
//! ```
//! use driftengine_model::{Light, LightKind};
//! use driftengine_scene::SceneLight;
//! use driftengine_shade::punctual::punctual_lights;
//! use glam::{DVec3, Vec3};
//!
//! let light = Light::new(LightKind::Point, 100.0);
//! let lamp = SceneLight { light, position: DVec3::new(1e7, 3.0, 0.0), direction: Vec3::NEG_Y };
//! let records = punctual_lights(&[lamp], DVec3::new(1e7, 1.0, 0.0), &[])?;
//! assert_eq!(records[0].incoming(Vec3::ZERO).irradiance, Vec3::splat(25.0));
//! # Ok::<(), driftengine_shade::punctual::LightsError>(())
//! ```

#[doc(hidden)]
pub mod field;
#[doc(hidden)]
pub mod guide;
pub mod identify;
#[doc(hidden)]
pub mod inspect;
pub mod layout;
pub mod level;
mod lights;
#[doc(hidden)]
pub mod motion;
mod own_light;
#[cfg(feature = "wgpu")]
mod pass;
pub mod punctual;
#[doc(hidden)]
pub mod shade;
#[doc(hidden)]
pub mod surface;

pub use layout::{Previous, Shading, Show};
pub use own_light::OwnLight;
#[cfg(feature = "wgpu")]
pub use pass::{Shade, ShadeInputs, ShadePass};
pub use shade::CpuShade;

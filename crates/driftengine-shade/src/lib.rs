//! Shades a visibility buffer in compute: materials under a sun, or a debug view.
//!
//! ```
//! use driftengine_shade::display::tone_map;
//! use glam::Vec3;
//!
//! assert!(tone_map(Vec3::new(50.0, 20.0, 1.0)).max_element() < 1.0);
//! ```

pub mod display;
mod look;
#[cfg(feature = "wgpu")]
mod pass;
pub mod shade;
pub mod surface;
#[cfg(feature = "wgpu")]
mod target;

pub use look::{Look, Shading, Show};
#[cfg(feature = "wgpu")]
pub use pass::{Shade, ShadeInputs, ShadePass};
#[cfg(feature = "wgpu")]
pub use target::TargetError;

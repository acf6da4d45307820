//! Physically based reflectance, in Rust and WGSL.
//!
//! ```
//! use driftengine_lighting::Reflectance;
//! use glam::Vec3;
//!
//! let copper = Reflectance { base_color: Vec3::new(0.95, 0.64, 0.54), metalness: 1.0, roughness: 0.3 };
//! let radiance = copper.reflected(Vec3::Z, Vec3::Z, Vec3::Z);
//! assert!(radiance.x > radiance.z);
//! ```

pub mod brdf;

pub use brdf::Reflectance;
pub use driftengine_shaders::shade::BRDF as BRDF_WGSL;

//! Physically based lighting, in Rust and WGSL: glTF's BRDF, image-based and punctual lights.
//!
//! A [`Panorama`] is filtered into an [`Environment`] on the CPU. With the default `wgpu` feature,
//! `EnvironmentPass` does the same on the GPU, for shaders that include [`ENVIRONMENT_WGSL`].
//!
//! ```
//! use driftengine_lighting::{DEFAULT_SUN, Environment, Panorama, Reflectance, environment_weights};
//! use driftengine_lighting::glam::Vec3;
//!
//! let copper = Reflectance::new(Vec3::new(0.95, 0.64, 0.54), 1.0, 0.3);
//! let (point, normal, to_eye) = (Vec3::ZERO, Vec3::Y, Vec3::new(0.0, 0.8, 0.6));
//! let weights = environment_weights(&copper, normal, to_eye);
//!
//! let sky = Environment::new(&Panorama::sky()).light_weighted(&weights, normal, to_eye);
//! let sun = DEFAULT_SUN.incoming(point);
//! let direct = weights.reflected(normal, to_eye, sun.to_light) * sun.irradiance;
//! let radiance = sky.diffuse + sky.specular + direct;
//! assert!(radiance.x > radiance.z);
//! ```

pub mod brdf;
pub mod cube;
pub mod environment;
pub mod filter;
#[cfg(feature = "wgpu")]
mod filtering;
#[cfg(feature = "wgpu")]
mod gpu;
mod panorama;
pub mod punctual;
mod sky;
mod split_sum;
mod sun;
#[cfg(feature = "wgpu")]
mod surroundings;
mod texel;
pub mod weights;

pub use brdf::Reflectance;
#[cfg(feature = "wgpu")]
pub use driftengine_pass::{self as pass, wgpu};
pub use driftengine_shaders::lighting::{
    BRDF as BRDF_WGSL, ENVIRONMENT as ENVIRONMENT_WGSL, PUNCTUAL as PUNCTUAL_WGSL,
};
pub use environment::{Environment, EnvironmentLight, EnvironmentSettings};
#[cfg(feature = "wgpu")]
pub use filtering::{EnvironmentPass, Filtering};
pub use glam;
#[cfg(feature = "wgpu")]
pub use gpu::GpuEnvironment;
pub use panorama::{Panorama, PanoramaError, panorama_direction, panorama_uv};
pub use punctual::{Incoming, LightError, PunctualLight};
pub use sky::DEFAULT_SUN;
pub use split_sum::{SPLIT_SUM_SIZE, integrated_split_sum, split_sum_table};
#[cfg(feature = "wgpu")]
pub use surroundings::Surroundings;
pub use weights::{ReflectionWeights, environment_weights};

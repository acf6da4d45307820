//! The programs of `driftengine-lighting`, and its functions for other shaders.

use crate::Program;

/// `Reflectance`, `reflected`, `reflection_weights` and `reflected_weighted`, with no bindings.
pub const BRDF: &str = concat!(wgsl!("lighting/brdf"), wgsl!("lighting/weights"));

/// All of [`BRDF`], then `environment_light`, `environment_weights` and `environment_background`.
/// It declares bindings 20 to 25 of group 0: a uniform, a sampler and four textures.
pub const ENVIRONMENT: &str =
    concat!(wgsl!("lighting/brdf"), wgsl!("lighting/weights"), wgsl!("lighting/environment"));

/// `PunctualLight`, `incoming` and `light_sphere`. It needs nothing else, and has no bindings.
pub const PUNCTUAL: &str = wgsl!("lighting/punctual");

/// Filters a panorama into cube maps.
pub const FILTER: Program =
    Program { name: "filter_environment", files: &[BRDF, wgsl!("lighting/filter")] };

pub(crate) const PROGRAMS: &[Program] = &[FILTER];

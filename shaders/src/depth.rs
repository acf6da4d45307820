//! The programs of `driftengine-depth`.

use crate::Program;

/// The occlusion test, to join to any shader.
///
/// It declares `pyramid` at group 0, binding 2, and
/// `fn pyramid_hides(low: vec2u, high: vec2u, nearest: f32) -> bool`. Its other names start with
/// `pyramid_`, `Pyramid` or `PYRAMID_`.
pub const PYRAMID: &str = concat!(wgsl!("depth/layout"), wgsl!("depth/pyramid"));

const REDUCE: &str = concat!(wgsl!("depth/layout"), wgsl!("depth/reduce"));

/// The first levels of a pyramid, from a texture.
pub const PYRAMID_FROM_TEXTURE: Program =
    Program { name: "pyramid_from_texture", files: &[REDUCE, wgsl!("depth/from_texture")] };

/// The first levels of a pyramid, from a buffer.
pub const PYRAMID_FROM_BUFFER: Program =
    Program { name: "pyramid_from_buffer", files: &[REDUCE, wgsl!("depth/from_buffer")] };

/// Further levels of a pyramid, from one of its own.
pub const PYRAMID_FROM_LEVEL: Program =
    Program { name: "pyramid_from_level", files: &[REDUCE, wgsl!("depth/from_level")] };

pub(crate) const PROGRAMS: &[Program] =
    &[PYRAMID_FROM_TEXTURE, PYRAMID_FROM_BUFFER, PYRAMID_FROM_LEVEL];

//! The programs of `driftengine-scene`.

use crate::Program;

/// Puts gathered changes in their places.
pub const PATCH: Program =
    Program { name: "scene_patch", files: &[wgsl!("scene/look"), wgsl!("scene/patch")] };

pub(crate) const PROGRAMS: &[Program] = &[PATCH];

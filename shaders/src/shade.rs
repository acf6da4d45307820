//! The programs of `driftengine-shade`, one for each format of the picture.

use crate::{
    Program,
    cull::{DECODE, INSTANCE, VIEW},
    lighting::{ENVIRONMENT, PUNCTUAL},
};

macro_rules! shade {
    ($format:literal) => {
        Program {
            name: "shade",
            files: &[
                DECODE,
                VIEW,
                INSTANCE,
                ENVIRONMENT,
                PUNCTUAL,
                crate::material::CUTOUT,
                crate::material::SURFACE,
                wgsl!("scene/records"),
                wgsl!("shade/surface"),
                wgsl!("shade/display"),
                wgsl!("shade/shade"),
                wgsl!($format),
            ],
        }
    };
}

/// Shades to `Rgba8Unorm`, for a screen.
pub const RGBA8: Program = shade!("shade/rgba8");
/// Shades to linear `Rgba16Float`.
pub const RGBA16: Program = shade!("shade/rgba16");
/// Shades to linear `Rgba32Float`.
pub const RGBA32: Program = shade!("shade/rgba32");

pub(crate) const PROGRAMS: &[Program] = &[RGBA8, RGBA16, RGBA32];

//! The programs of `driftengine-raster`. Wide ones use 64-bit atomics, and narrow ones do not.

use crate::{
    INDIRECT, Program,
    cull::{DECODE, ENTRY, INSTANCE, VIEW},
};

const LAYOUT: &str = wgsl!("raster/layout");
const WIDE: &str = wgsl!("raster/wide");
const NARROW: &str = wgsl!("raster/narrow");
const SMALL: &str = wgsl!("raster/small");
const LARGE: &str = wgsl!("raster/large");

/// Empties the visibility buffer.
pub const CLEAR: Program =
    Program { name: "raster", files: &[INDIRECT, VIEW, LAYOUT, wgsl!("raster/clear")] };

/// Draws small triangles and queues large ones.
pub const SMALL_WIDE: Program = Program {
    name: "raster",
    files: &[INDIRECT, DECODE, VIEW, INSTANCE, ENTRY, LAYOUT, SMALL, WIDE],
};

/// [`SMALL_WIDE`] for the portable tier.
pub const SMALL_NARROW: Program = Program {
    name: "raster",
    files: &[INDIRECT, DECODE, VIEW, INSTANCE, ENTRY, LAYOUT, SMALL, NARROW],
};

/// Draws the queued large triangles.
pub const LARGE_WIDE: Program =
    Program { name: "raster", files: &[INDIRECT, VIEW, LAYOUT, LARGE, WIDE] };

/// [`LARGE_WIDE`] for the portable tier.
pub const LARGE_NARROW: Program =
    Program { name: "raster", files: &[INDIRECT, VIEW, LAYOUT, LARGE, NARROW] };

pub(crate) const PROGRAMS: &[Program] =
    &[CLEAR, SMALL_WIDE, SMALL_NARROW, LARGE_WIDE, LARGE_NARROW];

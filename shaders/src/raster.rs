//! The programs of `driftengine-raster`.

use crate::{
    COVER, INDIRECT, Program,
    cull::{DECODE, ENTRY, INSTANCE, VIEW, VIEWS},
    material::CUTOUT,
};

pub(crate) const LOOKS: &str = concat!(wgsl!("scene/look"), wgsl!("scene/records"));
pub(crate) const INTERPOLATE: &str = wgsl!("raster/interpolate");
pub(crate) const FRAGMENT_LAYOUT: &str = wgsl!("raster/fragment_layout");
const LAYOUT: &str = wgsl!("raster/layout");

/// Empties a buffer of pixels.
pub const CLEAR: Program =
    Program { name: "raster", files: &[INDIRECT, VIEW, ENTRY, LAYOUT, wgsl!("raster/clear")] };

/// Copies their depths to a depth texture.
pub const ATTACHMENT: Program =
    Program { name: "depth_attachment", files: &[COVER, VIEW, wgsl!("raster/attachment")] };

/// The programs that draw one kind of surface into one kind of buffer.
#[derive(Clone, Copy, Debug)]
pub struct Rasterisers {
    /// Draws small triangles and queues large ones.
    pub small: Program,
    /// Draws the queued ones.
    pub large: Program,
}

macro_rules! rasterisers {
    ($name:literal, $large:expr, $($file:expr),+) => {
        Rasterisers {
            small: Program {
                name: $name,
                files: &[
                    INDIRECT, DECODE, INSTANCE, ENTRY, LAYOUT, $($file),+,
                    wgsl!("raster/vertex"), wgsl!("raster/queue"), wgsl!("raster/small"),
                    wgsl!("raster/clusters"),
                ],
            },
            large: Program {
                name: $name,
                files: &[INDIRECT, DECODE, INSTANCE, ENTRY, LAYOUT, $($file),+, $large],
            },
        }
    };
}

const TILES: &str = wgsl!("raster/large");
const EITHER: &str = concat!(wgsl!("raster/large"), wgsl!("raster/hardware"));
const SOLID: &str = wgsl!("raster/solid");
const STENCIL: &str = wgsl!("raster/cutout");
const ATOMIC_64: &str = wgsl!("raster/atomic64");
const ATOMIC_32: &str = wgsl!("raster/atomic32");
const DEPTHS: &str = wgsl!("raster/depths");

/// Solid surfaces into a visibility buffer, with 64-bit atomics.
pub const SOLID_64: Rasterisers = rasterisers!("raster", EITHER, VIEW, SOLID, ATOMIC_64);
/// [`SOLID_64`] for the portable tier.
pub const SOLID_32: Rasterisers = rasterisers!("raster", EITHER, VIEW, SOLID, ATOMIC_32);
/// Alpha-tested surfaces into a visibility buffer, with 64-bit atomics.
pub const CUTOUT_64: Rasterisers =
    rasterisers!("raster_cutout", EITHER, VIEW, CUTOUT, LOOKS, INTERPOLATE, STENCIL, ATOMIC_64);
/// [`CUTOUT_64`] for the portable tier.
pub const CUTOUT_32: Rasterisers =
    rasterisers!("raster_cutout", EITHER, VIEW, CUTOUT, LOOKS, INTERPOLATE, STENCIL, ATOMIC_32);
/// Blended surfaces into lists of fragments.
pub const BLENDED: Rasterisers = rasterisers!(
    "raster_blended",
    EITHER,
    VIEW,
    CUTOUT,
    LOOKS,
    INTERPOLATE,
    STENCIL,
    FRAGMENT_LAYOUT,
    wgsl!("raster/fragments")
);
/// Solid surfaces into many lights' depth maps.
pub const SOLID_DEPTHS: Rasterisers = rasterisers!("raster_depths", TILES, VIEWS, SOLID, DEPTHS);
/// Alpha-tested and blended surfaces into many lights' depth maps.
pub const CUTOUT_DEPTHS: Rasterisers =
    rasterisers!("raster_cutout_depths", TILES, VIEWS, CUTOUT, LOOKS, INTERPOLATE, STENCIL, DEPTHS);

pub(crate) fn programs() -> impl Iterator<Item = Program> {
    [SOLID_64, SOLID_32, CUTOUT_64, CUTOUT_32, BLENDED, SOLID_DEPTHS, CUTOUT_DEPTHS]
        .into_iter()
        .flat_map(|Rasterisers { small, large }| [small, large])
        .chain([CLEAR, ATTACHMENT])
}

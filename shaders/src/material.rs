//! The WGSL of `driftengine-material`, which other crates' programs include.

use crate::Program;

/// Material records, `material_cutout` and `cutout_alpha`. It needs `pool_block`, and binds
/// `atlas_linear` and `atlas_sampler`.
pub const CUTOUT: &str =
    concat!(wgsl!("material/record"), wgsl!("material/texture"), wgsl!("material/cutout"));

/// `material_surface`. It needs [`CUTOUT`], and binds `atlas_srgb` as well.
pub const SURFACE: &str = concat!(
    wgsl!("material/filter"),
    wgsl!("material/normal"),
    wgsl!("material/pattern"),
    wgsl!("material/surface"),
);

pub(crate) const PROGRAMS: &[Program] = &[];

//! Building one cascade on the CPU.

pub mod collect;
pub mod touch;
mod voxelize;

use driftengine_cull::ViewError;
use driftengine_scene::CpuScene;

use crate::{
    cascades::Placement,
    layout::{FIELD_VOXELS, FieldTriangle, Voxels},
    records::{BuildCounters, Building, Tally},
};

/// A triangle that is offered to a voxel's list.
struct Listing {
    voxel: usize,
    /// Among that voxel's narrow triangles, or its wide ones.
    rank: u32,
    narrow: bool,
    triangle: u32,
}

struct Builder<'a> {
    building: Building,
    voxels: &'a mut Voxels,
    triangles: &'a mut [FieldTriangle],
    counters: BuildCounters,
    tallies: Vec<Tally>,
    listings: Vec<Listing>,
}

/// Fills a slot's `voxels` and `triangles` from a scene.
///
/// # Panics
/// With room for fewer than [`FIELD_TRIANGLES`](crate::layout::FIELD_TRIANGLES).
pub fn build_cascade(
    scene: &CpuScene,
    placement: &Placement,
    voxels: &mut Voxels,
    triangles: &mut [FieldTriangle],
) -> Result<BuildCounters, ViewError> {
    let mut builder = Builder {
        building: placement.building(),
        voxels,
        triangles,
        counters: BuildCounters::default(),
        tallies: vec![Tally::default(); FIELD_VOXELS as usize],
        listings: Vec::new(),
    };
    builder.collect(scene, &placement.view()?);
    builder.voxelize();
    Ok(builder.counters)
}

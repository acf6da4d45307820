//! Builds the levels of detail: group, simplify with borders locked, split, repeat.

#[cfg(target_arch = "x86_64")]
mod avx;
mod coverage;
mod distance;
mod grouping;
mod islands;
mod lanes;
mod layer;
mod level;
mod look;
mod nearest;
mod outline;
mod parts;
mod pins;
mod plan;
mod quadric;
mod queue;
mod ring;
mod samples;
mod seams;
mod shading;
mod silhouette;
mod simplify;
mod stitch;
mod strain;
mod surface;

use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use super::encode::PackedGroup;
use super::motion::Motion;
use super::patch::Patch;
use super::progress::Progress;
use super::source::Source;
use crate::layout::MAX_GROUP_CLUSTERS;
use layer::Carried;
use level::{Level, Outcome};
use samples::Sample;

/// A part waits while its error is over this many times the median.
const FAR_AHEAD: f32 = 3.0;
/// The share of a bake's time that a round takes, over its share of the source's triangles.
const FIRST_PACE: f32 = 0.45;
const LATER_PACE: f32 = 0.62;

/// A cluster on its way up the graph.
struct Part {
    patch: Patch,
    /// Of the source that it stands for. Empty at full detail.
    samples: Vec<Sample>,
    /// For each vertex, how far it may lie from the source. Empty at full detail.
    strays: Vec<f32>,
    /// For each column. Empty at full detail.
    carried: Vec<Carried>,
}

impl Part {
    fn of_source(patch: Patch) -> Self {
        Self { patch, samples: Vec::new(), strays: Vec::new(), carried: Vec::new() }
    }

    fn is_source(&self) -> bool {
        self.strays.is_empty()
    }

    /// The group that it was made from.
    fn finer<'a>(&self, made: &'a [PackedGroup]) -> Option<&'a PackedGroup> {
        made.get(self.patch.finer_group as usize)
    }

    fn error(&self, made: &[PackedGroup]) -> f32 {
        self.finer(made).map_or(0.0, |finer| finer.error)
    }
}

/// The groups of every level, finer ones first.
pub(super) fn build(
    source: Source,
    motion: Option<&Arc<Motion>>,
    progress: &Progress,
) -> Vec<PackedGroup> {
    let (source_triangles, coverage) = (source.regions.total(), OnceLock::new());
    let (grid, mut made) = (source.grid, Vec::new());
    let coarsen = |level: &Level, groups: Vec<Vec<Part>>| -> Vec<Outcome> {
        let coarsen = |group: Vec<Part>| {
            let share = triangles(&group) as f32 / source_triangles as f32;
            let outcome = level.coarsen(group);
            progress.advance(share * if level.share < 1.0 { LATER_PACE } else { FIRST_PACE });
            outcome
        };
        groups.into_par_iter().with_max_len(1).map(coarsen).collect()
    };

    // The first round goes region by region, so the mesh is never unpacked all at once.
    let of_region = |region: usize| {
        let parts = source.patches(region).into_iter().map(Part::of_source).collect();
        let (marks, coverage) = (&source.marks, &coverage);
        let groups = grouping::group(parts, &[], marks);
        let is_whole = groups.len() == 1 && source.regions.count() == 1;
        coarsen(&Level { grid, motion, made: &[], marks, coverage, share: 1.0, is_whole }, groups)
    };
    let regions = (0..source.regions.count()).into_par_iter().with_max_len(1);
    let mut outcomes: Vec<Outcome> = regions.flat_map_iter(of_region).collect();
    let mut marks = source.into_marks();
    marks.open_borders();

    let (mut before, mut parts) = (source_triangles, Vec::new());
    while !parts.is_empty() || outcomes.iter().any(|one| matches!(one, Outcome::Coarser(..))) {
        for outcome in outcomes {
            match outcome {
                Outcome::Coarser(group, mut coarse) => {
                    coarse.iter_mut().for_each(|part| part.patch.finer_group = made.len() as u32);
                    parts.append(&mut coarse);
                    made.push(group);
                }
                Outcome::Stuck(mut group) => parts.append(&mut group),
            }
        }
        let left = triangles(&parts);
        let going_well = left < before - before / 16;
        let waiting = if going_well { take_coarsest(&mut parts, &made) } else { Vec::new() };
        let groups = grouping::group(parts, &waiting, &marks);
        let level = Level {
            grid,
            motion,
            made: &made,
            marks: &marks,
            coverage: &coverage,
            share: left as f32 / source_triangles as f32,
            is_whole: groups.len() == 1 && waiting.is_empty(),
        };
        (outcomes, parts, before) = (coarsen(&level, groups), waiting, left);
    }
    // No group could be simplified, so they are the roots.
    let root = |outcome: &Outcome| match outcome {
        Outcome::Stuck(group) => Some(level::pack(group, &[], &made, grid)),
        Outcome::Coarser(..) => None,
    };
    let roots: Vec<_> = outcomes.par_iter().filter_map(root).collect();
    made.extend(roots);
    made
}

/// Takes out the parts that are far ahead of the rest. A group's error is at least that of its
/// coarsest part, so one plain wall would keep all the fine ornaments beside it at full detail.
fn take_coarsest(parts: &mut Vec<Part>, made: &[PackedGroup]) -> Vec<Part> {
    if parts.len() <= MAX_GROUP_CLUSTERS as usize {
        return Vec::new();
    }
    let mut errors: Vec<f32> = parts.iter().map(|part| part.error(made)).collect();
    let median = *errors.select_nth_unstable_by(parts.len() / 2, f32::total_cmp).1;
    parts.extract_if(.., |part| part.error(made) > FAR_AHEAD * median).collect()
}

fn triangles(parts: &[Part]) -> usize {
    parts.iter().map(|part| part.patch.triangles.len()).sum()
}

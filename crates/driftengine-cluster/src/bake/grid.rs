//! The power-of-two grid that all of a mesh's vertices lie on.
//!
//! Everything after quantising works in grid steps, so a mesh's scale cannot overflow the maths,
//! and scaling it by a power of two changes nothing but the step.

use glam::{DVec3, IVec3, Vec3};
use rayon::prelude::*;

use super::patch::TASK;
use crate::layout::MAX_STEPS;

/// Rounding moves a vertex by at most √3/2 steps, which must be 1/16,000 of the size or less.
const FEWEST_STEPS_ACROSS: f64 = 13_857.0;
const MOST_STEPS_ACROSS: f64 = (1 << 22) as f64;
/// Below this many triangles memory matters less, and the grid grows finer.
const LARGE_MESH: f64 = 600_000.0;
const STEPS_IN_SHORT_EDGE: f64 = 8.0;
const SAMPLED_TRIANGLES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(super) struct Grid {
    /// In mesh units.
    pub step: f32,
    /// The longest side of the mesh's box, in steps.
    pub size: f32,
}

impl Grid {
    /// The grid for those of so many `triangles` that have `corners`, all of which are finite,
    /// and how many do.
    pub fn fit(
        triangles: usize,
        corners: impl Fn(u32) -> Option<[Vec3; 3]> + Sync,
    ) -> (Self, usize) {
        let (min, max, count) = (0..triangles as u32)
            .into_par_iter()
            .with_min_len(TASK)
            .filter_map(&corners)
            .map(|[a, b, c]| (a.min(b).min(c), a.max(b).max(c), 1usize))
            .reduce(|| (Vec3::MAX, Vec3::MIN, 0), |a, b| (a.0.min(b.0), a.1.max(b.1), a.2 + b.2));
        if count == 0 {
            return (Self { step: 1.0, size: 0.0 }, 0);
        }
        let size = (max.as_dvec3() - min.as_dvec3()).max_element();

        // The first usable triangle of each stretch, so that no pattern of bad ones hides them all.
        let stride = count.div_ceil(SAMPLED_TRIANGLES);
        let sample = (0..triangles).step_by(stride).filter_map(|first| {
            (first as u32..triangles.min(first + stride) as u32).find_map(&corners)
        });
        let for_edges = short_edge(sample) / STEPS_IN_SHORT_EDGE;
        let smallness = (LARGE_MESH / count as f64).max(1.0);
        let for_size = size / (FEWEST_STEPS_ACROSS * smallness * smallness);
        let wanted = power_of_two_below(for_size.min(for_edges).max(size / MOST_STEPS_ACROSS));

        // The spacing of `f32` values at the farthest coordinate: any finer would not fit.
        let farthest = f64::from(min.abs().max(max.abs()).max_element());
        let finest = power_of_two_below(farthest) * 2.0 / f64::from(MAX_STEPS);
        let step = wanted.max(finest).max(f64::from(4.0 * f32::MIN_POSITIVE));
        (Self { step: step as f32, size: (size / step) as f32 }, count)
    }

    /// A position in steps, not yet rounded.
    pub fn in_steps(self, position: Vec3) -> Vec3 {
        position * self.step.recip()
    }

    #[inline]
    pub fn quantize(self, position: Vec3) -> IVec3 {
        nearest_step(self.in_steps(position).as_dvec3())
    }
}

#[inline]
fn nearest_step(steps: DVec3) -> IVec3 {
    let rounded = (steps + DVec3::splat(0.5).copysign(steps)).as_ivec3();
    rounded.clamp(IVec3::splat(-MAX_STEPS), IVec3::splat(MAX_STEPS))
}

/// The length that a tenth of the edges fall below. Scans always have a few far shorter ones.
fn short_edge(triangles: impl Iterator<Item = [Vec3; 3]>) -> f64 {
    let mut lengths: Vec<f64> = triangles
        .map(|corners| corners.map(Vec3::as_dvec3))
        .flat_map(|[a, b, c]| [a.distance(b), b.distance(c), c.distance(a)])
        .collect();
    let tenth = lengths.len() / 10;
    *lengths.select_nth_unstable_by(tenth, f64::total_cmp).1
}

pub(super) fn power_of_two_below(value: f64) -> f64 {
    f64::from_bits(value.to_bits() & f64::INFINITY.to_bits())
}

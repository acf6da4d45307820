//! Collapses edges, cheapest first, and lets none through that the witnesses object to.

use super::distance::area_vector;
use super::islands::Islands;
use super::look::Look;
use super::outline::Outline;
use super::quadric::Quadric;
use super::queue::Queue;
use super::ring::{Collapse, Ring};
use super::stitch::Stitches;
use super::surface::{NONE, Surface, on_grid};

/// An estimate's square is made of the mean squared distance to the old faces, and of the contrast
/// that is blurred away times its area. Both run above the true error on purpose: the means then
/// set the order, which is what the picture depends on, and few measurements fail.
const SHAPE_WEIGHT: f32 = 20.0;
const LOOK_WEIGHT: f32 = 0.3;
/// What rounding to the grid adds to a squared distance.
const ROUNDING_VARIANCE: f32 = 0.1;
/// What a point's squared strain adds to the mean over its faces.
const SLIP_WEIGHT: f32 = 0.03;
/// Measuring costs the square of a ring's size, so larger rings wait for their neighbours.
const LARGE_RING: usize = 32;

/// Once half the work is done the tolerance may grow this much more. What is left by then is held
/// by the locked border, or is far coarser than the rest, and is better left to a later level.
const LATE_GROWTH: f32 = 4.0;

/// Where to stop. Errors are in steps.
pub(super) struct Goal {
    /// The faces to leave.
    pub target: usize,
    /// The faces at which most of the work is done.
    pub halfway: usize,
    /// The faces to leave if that costs no more than `free_error`.
    pub fewest: usize,
    pub free_error: f32,
    /// The error that the surface already has.
    pub inherited: f32,
}

pub(super) fn simplify(surface: &mut Surface, goal: Goal) {
    let Goal { target, halfway, fewest, free_error, inherited } = goal;

    let mut islands = Islands::find(surface);
    let mut simplifier = Simplifier::new(surface);
    let (mut tolerance, mut limit) = (free_error, f32::INFINITY);
    loop {
        let stop = if tolerance > free_error { target } else { fewest };
        if simplifier.surface.face_count <= stop {
            break;
        }
        let next = simplifier.queue.next_key();
        if next.is_some_and(|key| key <= tolerance) {
            simplifier.try_next(tolerance);
            continue;
        }
        islands.thin(simplifier.surface, tolerance, stop);
        if simplifier.surface.face_count <= halfway {
            limit = limit.min(LATE_GROWTH * tolerance.max(inherited));
        }
        match [next, islands.next_tolerance()].into_iter().flatten().reduce(f32::min) {
            Some(next) if next <= limit && simplifier.surface.face_count > stop => tolerance = next,
            _ => break,
        }
    }
    islands.restore_areas(surface, tolerance);
}

/// What a point stands for of the surface that this level began with.
#[derive(Clone, Copy)]
struct Region {
    quadric: Quadric,
    look: Look,
    area: f32,

    /// The collapse that last changed it.
    changed: u32,
}

#[derive(Clone, Copy)]
struct Candidate {
    collapse: Collapse,
    /// The number of collapses done when it was planned.
    planned: u32,
}

struct Simplifier<'a> {
    surface: &'a mut Surface,
    regions: Vec<Region>,
    outline: Outline,
    queue: Queue<Candidate>,
    ring: Ring,
    stitches: Stitches,
    collapses: u32,
    /// For each point, the last point whose edge to it was planned, and when.
    visits: Vec<(u32, u32)>,
}

impl<'a> Simplifier<'a> {
    fn new(surface: &'a mut Surface) -> Self {
        let empty = Region { quadric: Quadric::ZERO, look: Look::default(), area: 0.0, changed: 0 };
        let mut regions = vec![empty; surface.points.len()];
        for (index, face) in surface.faces.iter().enumerate() {
            let (normal, area) = area_vector(surface.triangle(index)).normalize_and_length();
            let share = area / 3.0;
            let plane = Quadric::plane(normal, share);
            for (point, look) in face.points.into_iter().zip(surface.looks(index)) {
                let region = &mut regions[point as usize];
                region.quadric += plane;
                region.look += look * share;
                region.area += share;
            }
        }
        for region in &mut regions {
            region.area = region.area.max(1e-3);
            region.look = region.look * region.area.recip();
        }
        let outline = Outline::find(surface, |corner| {
            let ends = [
                surface.faces[corner.face()].points[corner.index()],
                surface.neighbours(corner)[0],
            ];
            let edge = surface.position(ends[1]) - surface.position(ends[0]);
            let across =
                edge.cross(area_vector(surface.triangle(corner.face()))).normalize_or_zero();
            let weight = (0.5 * edge.length_squared()).min(4.0 * surface.area(corner.face()));
            ends.into_iter()
                .for_each(|end| regions[end as usize].quadric += Quadric::plane(across, weight));
        });

        let visits = vec![(NONE, 0); surface.points.len()];
        let (queue, ring, stitches) = (Queue::new(), Ring::default(), Stitches::default());
        let mut simplifier =
            Self { surface, regions, outline, queue, ring, stitches, collapses: 0, visits };
        for point in 0..simplifier.regions.len() as u32 {
            simplifier.plan_edges(point, point);
        }
        simplifier
    }

    /// Queues the edges from `point` to neighbours numbered `least` or more.
    fn plan_edges(&mut self, point: u32, least: u32) {
        let visit = (point, self.collapses);
        for corner in self.surface.corners(point) {
            for other in self.surface.neighbours(corner) {
                if other >= least
                    && std::mem::replace(&mut self.visits[other as usize], visit) != visit
                    && let Some((cost, collapse)) = self.plan(point, other)
                {
                    self.queue.push(cost, Candidate { collapse, planned: self.collapses });
                }
            }
        }
    }

    /// The best place for an edge's ends to meet, and an estimate of the error in steps.
    fn plan(&self, a: u32, b: u32) -> Option<(f32, Collapse)> {
        let locked = |point: u32| self.surface.points[point as usize].locked;
        let (kept, removed) = if locked(b) { (b, a) } else { (a, b) };
        if locked(removed) {
            return None;
        }
        let (first, second) = (&self.regions[kept as usize], &self.regions[removed as usize]);
        let start = self.surface.position(kept);
        let half = (self.surface.position(removed) - start) * 0.5;
        let mut quadric = first.quadric.about(half);
        quadric += second.quadric.about(-half);

        let parting = self.surface.parting(kept, removed);
        let mut best = (quadric.at(-half), -half);
        if !locked(kept) {
            // An end is preferred when it is as good: it keeps flat faces and corners exact.
            let optimum = quadric.minimum();
            // A point moves like one of the ends, which is wrong for any place between them.
            let slip = parting.map_or(0.0, |parting| {
                let along = optimum.dot(half) / half.length_squared().max(0.25);
                (0.5 * (1.0 - along.abs()) * parting).powi(2)
            });
            let rounding = (ROUNDING_VARIANCE + SLIP_WEIGHT * slip) * (first.area + second.area);
            for other in [(quadric.at(half), half), (quadric.at(optimum) + rounding, optimum)] {
                best = if other.0 < best.0 { other } else { best };
            }
        }
        let shape = best.0.max(0.0) / (first.area + second.area);
        let blur = first.area * second.area / (first.area + second.area)
            * (first.look - second.look).contrast_squared();
        let cost = (SHAPE_WEIGHT * shape + LOOK_WEIGHT * blur).sqrt();
        let swaps = parting.is_some() && best.1.dot(half) > 0.0;
        let (kept, removed) = if swaps { (removed, kept) } else { (kept, removed) };
        Some((cost, Collapse { kept, removed, place: on_grid(start + (half + best.1)) }))
    }

    fn try_next(&mut self, tolerance: f32) {
        let Some(candidate @ Candidate { collapse, planned }) = self.queue.pop() else { return };
        let changed = |point: u32| self.regions[point as usize].changed > planned;
        if changed(collapse.kept) || changed(collapse.removed) {
            return;
        }
        let mut cost = self.ring.gather(self.surface, collapse);
        if !self.ring.is_collapsible() {
            return;
        }
        if self.ring.corners.len() > LARGE_RING {
            cost = cost.max(
                self.surface
                    .position(collapse.kept)
                    .distance(self.surface.position(collapse.removed)),
            );
        }
        if cost <= tolerance {
            cost = self.ring.measure(self.surface, &self.outline, collapse);
        }
        if cost <= tolerance {
            cost = self.stitches.measure(self.surface, &self.ring, collapse);
        }
        if cost <= tolerance {
            cost = self.surface.edge_strain(&self.ring, collapse);
        }
        if cost <= tolerance {
            self.surface.worst_edge_strain = self.surface.worst_edge_strain.max(cost);
            self.apply(collapse);
        } else {
            // It is measured again when its turn comes, since its ring may have changed by then.
            self.queue.push(cost, candidate);
        }
    }

    fn apply(&mut self, collapse: Collapse) {
        let Collapse { kept, removed, place } = collapse;
        self.collapses += 1;
        let (first, second) = (self.regions[kept as usize], self.regions[removed as usize]);
        let from = |point: u32| place - self.surface.position(point);
        let mut quadric = first.quadric.about(from(kept));
        quadric += second.quadric.about(from(removed));
        let area = first.area + second.area;
        self.regions[kept as usize] = Region {
            quadric,
            look: first.look * (first.area / area) + second.look * (second.area / area),
            area,

            changed: self.collapses,
        };
        self.regions[removed as usize].changed = self.collapses;
        self.stitches.apply(self.surface, &self.ring);
        self.ring.apply(self.surface, collapse);
        self.outline.merge(kept, removed);
        self.plan_edges(kept, 0);
    }
}

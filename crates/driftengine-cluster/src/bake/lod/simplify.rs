//! Collapses edges, cheapest first, and lets none through that the witnesses object to.

use super::islands::Islands;
use super::outline::Outline;
use super::plan::{Plan, Planner};
use super::queue::Queue;
use super::ring::{Collapse, Ring};
use super::stitch::Stitches;
use super::surface::Surface;
use crate::branchless::push_if;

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
    /// How many times over a measured distance counts against the tolerance.
    pub strictness: f32,
}

pub(super) fn simplify(surface: &mut Surface, goal: Goal) {
    let Goal { target, halfway, fewest, free_error, inherited, strictness } = goal;
    let mut islands = Islands::find(surface);
    let mut simplifier = Simplifier::new(surface, strictness);
    let (mut tolerance, mut limit) = (free_error, f32::INFINITY);
    loop {
        let stop = if tolerance > free_error { target } else { fewest };
        if simplifier.surface.face_count <= stop {
            break;
        }
        let next = simplifier.next_key();
        if next.is_some_and(|key| key <= tolerance) {
            simplifier.try_cheapest(tolerance, stop);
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

#[derive(Clone, Copy)]
struct Candidate {
    plan: Plan,
    /// The number of collapses done when it was planned.
    planned: u16,
}

struct Simplifier<'a> {
    surface: &'a mut Surface,
    strictness: f32,
    planner: Planner,
    outline: Outline,
    queue: Queue<Candidate>,
    /// Room for the candidates of one key.
    batch: Vec<Candidate>,
    ring: Ring,
    stitches: Stitches,
    collapses: u16,
    /// For each point, the collapse that last changed it, and the last that listed an edge to it.
    changed: Vec<u16>,
    visited: Vec<u16>,
    /// Edges that are planned together once a batch is done, each with the collapse that made it.
    new_edges: Vec<([u16; 2], u16)>,
    /// Room for those of them that are still there.
    unplanned: Vec<[u16; 2]>,
}

impl<'a> Simplifier<'a> {
    fn new(surface: &'a mut Surface, strictness: f32) -> Self {
        let mut planner = Planner::new(surface);
        let outline = Outline::find(surface, |corner| planner.hold_line(surface, corner));
        let (points, faces) = (surface.points.len(), surface.faces.len());

        let missed = outline.open_edges.iter().filter(|[from, to]| from > to).copied();
        let edges = surface.upward_edges().into_iter().chain(missed);
        let new_edges: Vec<_> = edges.map(|[from, to]| ([from as u16, to as u16], 0)).collect();
        Self {
            surface,
            strictness,
            planner,
            outline,
            queue: Queue::with_capacity(4 * faces),
            batch: Vec::new(),
            ring: Ring::default(),
            stitches: Stitches::default(),
            collapses: 0,
            changed: vec![0; points],
            visited: vec![0; points],
            unplanned: Vec::with_capacity(new_edges.len()),
            new_edges,
        }
    }

    /// A little more than the least estimate.
    fn next_key(&mut self) -> Option<f32> {
        let Self { surface, changed, unplanned, queue, .. } = self;
        unplanned.clear();
        for ([a, b], made) in self.new_edges.drain(..) {
            let locked = |point: u16| surface.points[usize::from(point)].locked;
            let ends = std::hint::select_unpredictable(locked(b), [b, a], [a, b]);
            push_if(unplanned, ends, !locked(ends[1]) & is_unchanged(changed, ends, made));
        }
        let planned = self.collapses;
        (self.planner)
            .plan(surface, unplanned, |cost, plan| queue.push(cost, Candidate { plan, planned }));
        queue.next_key()
    }

    /// Tries the candidates of the next key, until only `stop` faces are left.
    fn try_cheapest(&mut self, tolerance: f32, stop: usize) {
        let mut batch = std::mem::take(&mut self.batch);
        let is_current = |changed: &[u16], &Candidate { plan, planned }: &Candidate| {
            is_unchanged(changed, [plan.kept, plan.removed], planned)
        };
        self.queue.take(&mut batch, |candidate| is_current(&self.changed, candidate));
        for candidate in &batch {
            if self.surface.face_count > stop && is_current(&self.changed, candidate) {
                self.attempt(candidate, tolerance);
            }
        }
        self.batch = batch;
    }

    fn attempt(&mut self, candidate: &Candidate, tolerance: f32) {
        let collapse @ Collapse { kept, removed, .. } = candidate.plan.collapse(self.surface);
        self.ring.gather(self.surface, collapse);
        if !self.ring.is_collapsible() {
            return;
        }
        let mut cost = self.ring.price();
        if self.ring.corners.len() > LARGE_RING {
            cost = cost.max(self.surface.position(kept).distance(self.surface.position(removed)));
        }
        if cost <= tolerance {
            let distance = self.ring.measure(self.surface, &self.outline, collapse);
            // Up to a step is only rounding, which must not hold up a flat surface.
            cost = if distance > 1.0 { self.strictness * distance } else { distance };
        }
        if cost <= tolerance {
            cost = self.stitches.measure(self.surface, &self.ring, collapse);
        }
        if cost <= tolerance {
            cost = self.surface.edge_strain(&self.ring, collapse);
        }
        if cost <= tolerance {
            self.surface.worst_edge = self.surface.worst_edge.max(cost);
            self.apply(collapse);
        } else {
            // It is measured again when its turn comes, since its ring may have changed by then.
            self.queue.push(cost, *candidate);
        }
    }

    fn apply(&mut self, collapse: Collapse) {
        let Collapse { kept, removed, .. } = collapse;
        self.collapses += 1;
        self.changed[kept as usize] = self.collapses;
        self.changed[removed as usize] = self.collapses;
        self.planner.merge(self.surface, collapse);
        self.stitches.apply(self.surface, &self.ring);
        self.ring.apply(self.surface, collapse);
        self.outline.merge(kept, removed);
        for &other in self.ring.rim.as_flattened() {
            let visited = std::mem::replace(&mut self.visited[usize::from(other)], self.collapses);
            let edge = ([kept as u16, other], self.collapses);
            push_if(&mut self.new_edges, edge, visited != self.collapses);
        }
    }
}

/// Whether neither end of an edge has changed `since` some number of collapses.
#[inline]
fn is_unchanged(changed: &[u16], [a, b]: [u16; 2], since: u16) -> bool {
    changed[usize::from(a)].max(changed[usize::from(b)]) <= since
}

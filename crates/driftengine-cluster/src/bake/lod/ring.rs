//! Tries one collapse against the witnesses, and carries it out.

use std::hint::select_unpredictable;

use glam::Vec3A;

use super::distance::area_vector;
use super::lanes::{LANE_NUMBERS, LANES, Lanes, Triple, each, padded, widest};
use super::nearest::{Hit, Nearest};
use super::outline::Outline;
use super::surface::{Corner, Face, Holding, NONE, Surface};
use crate::branchless::{greatest, push_if};

/// A face that turns by more than about 66° is on its way to turning over.
const TURNED_COSINE: f32 = 0.4;
/// Steps of error for each step of the side of a square as large as the turned face, or as the
/// area lost. Prices, not bans, so that simplification never gets stuck.
const TURN_PRICE: f32 = 3.0;
const WASTE_PRICE: f32 = 0.2;

/// A face that turns right over counts as at least this share of its length squared.
const FOLD_SHARE: f32 = 0.02;
/// An edge is measured at one place, and against the last collapse only, so it may be farther out.
const BRIDGE_WEIGHT: f32 = 1.5;

/// Two points becoming one.
#[derive(Clone, Copy)]
pub(super) struct Collapse {
    pub kept: u32,
    pub removed: u32,
    pub place: Vec3A,
}

/// The faces around an edge, as a collapse would leave them.
#[derive(Default)]
pub(super) struct Ring {
    /// The corners at either end whose faces remain.
    pub corners: Vec<Corner>,
    /// The other two points of each of those faces.
    pub rim: Vec<[u16; 2]>,
    /// Those faces afterwards, each ending with the corner that moved.
    pub triangles: Vec<[Vec3A; 3]>,
    /// The faces on the edge, by their corner at the kept point.
    pub lost: Vec<Corner>,
    /// The faces that remain as they are now, and then those that are lost.
    before: Vec<[Vec3A; 3]>,
    nearest: Nearest,
    held: Vec<Holding>,
    /// For each of those witnesses, its new face.
    hits: Vec<Hit>,
    /// For the middle of each new edge, the nearest old face.
    gaps: Vec<Hit>,
    stray: f32,
    bridged: f32,
    distance: f32,
}

impl Ring {
    /// Finds the faces.
    pub fn gather(&mut self, surface: &Surface, Collapse { kept, removed, place }: Collapse) {
        self.corners.clear();
        self.lost.clear();
        let stays = |corner: Corner, other: u32| {
            let Face { points: [a, b, c], alive, .. } = surface.faces[corner.face()];
            let on_edge = (a == other) | (b == other) | (c == other);
            (alive & !on_edge, alive & on_edge)
        };
        for &corner in surface.fan(kept) {
            let (stays, is_lost) = stays(corner, removed);
            push_if(&mut self.corners, corner, stays);
            push_if(&mut self.lost, corner, is_lost);
        }
        let at_kept = self.corners.len();
        for &corner in surface.fan(removed) {
            push_if(&mut self.corners, corner, stays(corner, kept).0);
        }

        self.rim.clear();
        self.rim.extend(self.corners.iter().map(|&corner| {
            let [next, previous] = surface.neighbours(corner);
            [next as u16, previous as u16]
        }));
        self.triangles.clear();
        self.triangles.extend(self.rim.iter().map(|&[next, previous]| {
            [surface.position(next.into()), surface.position(previous.into()), place]
        }));
        let ends = [surface.position(kept), surface.position(removed)];
        let before =
            |(index, &[b, c, _]): (usize, &[Vec3A; 3])| [b, c, ends[usize::from(index >= at_kept)]];
        self.before.clear();
        self.before.extend(self.triangles.iter().enumerate().map(before));
        self.before.extend(self.lost.iter().map(|corner| surface.triangle(corner.face())));
    }

    /// A price in steps for what distance does not show: faces that turn over, and thin parts that
    /// waste away.
    pub fn price(&self) -> f32 {
        let [shrunk, turned] = widest!(|zero| self.changes(zero));
        let lost = self.before[self.corners.len()..].iter().map(|&face| area_vector(face).length());
        let area_lost = lost.sum::<f32>() + shrunk.iter().sum::<f32>();
        let turned = greatest(turned.into_iter());
        (TURN_PRICE * turned.sqrt()).max(WASTE_PRICE * area_lost.max(0.0).sqrt())
    }

    /// For each lane, the area that its faces lose, and that of the largest one that turns.
    #[inline(always)]
    fn changes<L: Lanes>(&self, zero: L) -> [[f32; LANES]; 2] {
        let (mut shrunk, mut turned) = (zero, zero);
        let mut numbers = zero.load(each(LANE_NUMBERS, |lane| lane as f32));
        let count = zero.splat(self.corners.len() as f32);
        let place = Triple::splat(zero, self.triangles[0][2]);
        for chunk in self.before[..self.corners.len()].chunks(LANES) {
            let [b, c, apex] = Triple::corners(zero, padded(chunk));
            let (to_b, to_c) = (b - place, c - place);
            let (before, after) = ((b - apex).cross(c - apex) * 0.5f32, to_b.cross(to_c) * 0.5f32);
            let (old, new) = (before.squared().sqrt(), after.squared().sqrt());
            let agreement = before.dot(after);
            // However thin it is now, later collapses could widen a folded face unnoticed.
            let folded = zero.if_less(agreement, zero, to_b.squared().max(to_c.squared()));
            let tilted = agreement.if_less(old * new * TURNED_COSINE, new, zero);
            turned = turned.max(numbers.if_less(count, tilted.max(folded * FOLD_SHARE), zero));
            shrunk = shrunk + numbers.if_less(count, old - new, zero);
            numbers = numbers + zero.splat(LANES as f32);
        }
        [shrunk.to_array(), turned.to_array()]
    }

    /// Whether the edge is still there, and is not all that is left of its surface.
    pub fn is_collapsible(&self) -> bool {
        !self.lost.is_empty() && !self.corners.is_empty()
    }

    /// How far the gathered faces and the source would lie from each other.
    pub fn measure(&mut self, surface: &Surface, outline: &Outline, collapse: Collapse) -> f32 {
        let Collapse { kept, removed, place } = collapse;
        self.nearest.prepare(&self.triangles);
        let faces = self.corners.iter().chain(&self.lost).map(|corner| corner.face());
        surface.list_witnesses(faces, &mut self.held);
        let witness = |held: &Holding| &surface.witnesses[held.witness as usize];
        self.nearest.to_each(&self.held, |held| witness(held).position, &mut self.hits);
        if surface.motion.is_some() {
            for (held, Hit { index, squared_distance }) in self.held.iter().zip(&mut self.hits) {
                let ([next, previous], number) = (self.rim[*index as usize], held.witness as usize);
                let (points, triangle) =
                    ([next.into(), previous.into(), kept], self.triangles[*index as usize]);
                *squared_distance = surface.strained(number, points, triangle, *squared_distance);
            }
        }
        let (mut farthest, mut closest, mut area) = (0, u64::MAX, 0.0);
        for (held, hit) in self.held.iter().zip(&self.hits) {
            // The bits of squares sort as they do.
            let to_place = witness(held).position.distance_squared(place).to_bits();
            closest = closest.min(u64::from(to_place) << 32 | u64::from(held.witness));
            farthest = farthest.max(hit.squared_distance.to_bits());
            area += witness(held).area;
        }
        let farthest = f32::from_bits(farthest).sqrt();

        // The other way round, the new point is near either a witness's share of the source or
        // the old faces.
        let spacing_squared = area / self.held.len().max(1) as f32;
        let closest = surface.witnesses.get(closest as u32 as usize);
        let by_witness = closest.map_or(f32::INFINITY, |witness| {
            let offset = place - witness.position;
            let beyond = (offset.length_squared() - spacing_squared).max(0.0).sqrt();
            witness.look.normal.dot(offset).abs().max(beyond)
        });
        self.bridged = self.bridge(place);
        self.stray = if outline.touches(kept) || outline.touches(removed) {
            outline.stray(surface, [kept, removed], place)
        } else if by_witness <= 0.5 * farthest {
            by_witness
        } else {
            let [a, b] = [kept, removed].map(|end| surface.points[end as usize].stray);
            by_witness.min(a.max(b) + self.nearest.to(place).1.sqrt())
        };
        self.distance = farthest.max(self.stray).max(BRIDGE_WEIGHT * self.bridged);
        self.distance
    }

    /// How far the middles of the new edges lie from the old faces, which it leaves prepared. An
    /// edge can cut across a valley or a ridge without leaving any witness behind.
    fn bridge(&mut self, place: Vec3A) -> f32 {
        self.nearest.prepare(&self.before);
        self.nearest.to_each(&self.triangles, |[end, ..]| end.midpoint(place), &mut self.gaps);
        greatest(self.gaps.iter().map(|hit| hit.squared_distance)).sqrt()
    }

    /// Carries out the collapse that was just measured.
    pub fn apply(&self, surface: &mut Surface, collapse: Collapse) {
        let Collapse { kept, removed, place } = collapse;
        for &corner in &self.lost {
            self.join_wedges(surface, corner, removed);
            surface.remove_face(corner.face());
        }
        for corner in &self.corners {
            let face = &mut surface.faces[corner.face()];
            (face.points[corner.index()], face.first_witness) = (kept, NONE);
            surface.wedges[face.wedges[corner.index()] as usize].point = kept;
        }
        for (held, hit) in self.held.iter().zip(&self.hits) {
            let face = self.corners[hit.index as usize].face();
            surface.hold(face, held.witness as usize, hit.squared_distance);
        }
        surface.set_corners(removed, &[]);
        surface.set_corners(kept, &self.corners);
        surface.worst_edge = surface.worst_edge.max(self.bridged);
        surface.worst_collapse = surface.worst_collapse.max(self.distance);
        let point = &mut surface.points[kept as usize];
        point.position = place;
        point.stray = if point.locked { point.stray.max(self.stray) } else { self.stray };
    }

    /// The two wedges that a lost face had along the edge become one. Others move unchanged, so
    /// a seam never stops a collapse.
    fn join_wedges(&self, surface: &mut Surface, lost: Corner, removed: u32) {
        let (face, index) = (&surface.faces[lost.face()], surface.index_of(lost.face(), removed));
        let (into, from) = (surface.wedge(lost), face.wedges[index]);
        if into == from {
            return;
        }
        let join = |wedge: &mut u32| *wedge = select_unpredictable(*wedge == from, into, *wedge);
        for corner in &self.corners {
            join(&mut surface.faces[corner.face()].wedges[corner.index()]);
        }
        for corner in &self.lost {
            surface.faces[corner.face()].wedges.iter_mut().for_each(join);
        }
    }
}

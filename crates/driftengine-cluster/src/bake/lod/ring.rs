//! Tries one collapse against the witnesses, and carries it out.

use glam::Vec3A;

use super::distance::{Nearest, area_vector};
use super::outline::Outline;
use super::surface::{Corner, NONE, Surface};

/// A face that turns by more than about 66° is on its way to turning over.
const TURNED_COSINE: f32 = 0.4;
/// Steps of error for each step of the side of a square as large as the turned face, or as the
/// area lost. Prices, not bans, so that simplification never gets stuck.
const TURN_PRICE: f32 = 3.0;
const WASTE_PRICE: f32 = 0.2;

/// A face that turns right over counts as at least this share of its length squared.
const FOLD_SHARE: f32 = 0.02;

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
    /// Their faces afterwards, each ending with the corner that moved.
    pub triangles: Vec<[Vec3A; 3]>,
    /// The faces on the edge, by their corner at the kept point.
    pub lost: Vec<Corner>,
    lost_triangles: Vec<[Vec3A; 3]>,
    nearest: Nearest,
    /// Each witness, the index in `corners` of its new face, and its squared distance.
    moves: Vec<(usize, usize, f32)>,
    stray: f32,
}

impl Ring {
    /// Finds the faces, and gives a price in steps for what distance does not show: faces that
    /// turn over, and thin parts that waste away.
    pub fn gather(&mut self, surface: &Surface, collapse: Collapse) -> f32 {
        let Collapse { kept, removed, place } = collapse;
        self.corners.clear();
        self.triangles.clear();
        self.lost.clear();
        self.lost_triangles.clear();
        let (mut area_lost, mut turned) = (0.0, 0.0f32);
        for (end, other) in [(kept, removed), (removed, kept)] {
            let apex = surface.position(end);
            for corner in surface.corners(end) {
                let [next, previous] = surface.neighbours(corner);
                let (b, c) = (surface.position(next), surface.position(previous));
                let before = area_vector([apex, b, c]);
                if next != other && previous != other {
                    let after = area_vector([place, b, c]);
                    let (old, new) = (before.length(), after.length());
                    area_lost += old - new;
                    let agreement = before.dot(after);
                    if agreement <= 0.0 {
                        // However thin it is now, later collapses could widen it unnoticed.
                        turned = turned.max(
                            FOLD_SHARE * place.distance_squared(b).max(place.distance_squared(c)),
                        );
                    }
                    if agreement < TURNED_COSINE * old * new {
                        turned = turned.max(new);
                    }
                    self.corners.push(corner);
                    self.triangles.push([b, c, place]);
                } else if end == kept {
                    area_lost += before.length();
                    self.lost.push(corner);
                    self.lost_triangles.push([apex, b, c]);
                }
            }
        }
        (TURN_PRICE * turned.sqrt()).max(WASTE_PRICE * area_lost.max(0.0).sqrt())
    }

    /// Whether the edge is still there, and is not all that is left of its surface.
    pub fn is_collapsible(&self) -> bool {
        !self.lost.is_empty() && !self.corners.is_empty()
    }

    /// How far the gathered faces and the source would lie from each other.
    pub fn measure(&mut self, surface: &Surface, outline: &Outline, collapse: Collapse) -> f32 {
        let Collapse { kept, removed, place } = collapse;
        self.nearest.prepare(&self.triangles);
        self.moves.clear();
        let (mut farthest, mut closest, mut area) = (0.0f32, (f32::INFINITY, usize::MAX), 0.0);
        for corner in self.corners.iter().chain(&self.lost) {
            for number in surface.held_by(corner.face()) {
                let witness = &surface.witnesses[number];
                let (index, mut squared) = self.nearest.to(witness.position);
                if witness.source != NONE {
                    let [next, previous] = surface.neighbours(self.corners[index]);
                    let points = [next, previous, kept];
                    squared = surface.strained(number, points, self.triangles[index], squared);
                }
                self.moves.push((number, index, squared));
                farthest = farthest.max(squared);
                let to_place = (witness.position.distance_squared(place), number);
                closest = if to_place.0 < closest.0 { to_place } else { closest };
                area += witness.area;
            }
        }

        let farthest = farthest.sqrt();

        // The other way round, the new point is near either a witness's share of the source or
        // the old faces.
        let spacing_squared = area / self.moves.len().max(1) as f32;
        let by_witness = surface.witnesses.get(closest.1).map_or(f32::INFINITY, |witness| {
            let height = witness.look.normal.dot(place - witness.position).abs();
            height.max((closest.0 - spacing_squared).max(0.0).sqrt())
        });
        self.stray = if outline.touches(kept) || outline.touches(removed) {
            outline.stray(surface, [kept, removed], place)
        } else if by_witness <= 0.5 * farthest {
            by_witness
        } else {
            let [a, b] = [kept, removed].map(|end| surface.points[end as usize].stray);
            self.nearest.prepare(&self.lost_triangles);
            by_witness.min(a.max(b) + self.nearest.to(place).1.sqrt())
        };
        farthest.max(self.stray)
    }

    /// Carries out the collapse that was just measured.
    pub fn apply(&self, surface: &mut Surface, collapse: Collapse) {
        let Collapse { kept, removed, place } = collapse;
        for corner in &self.lost {
            self.join_wedges(surface, *corner, removed);
            surface.remove_face(corner.face());
        }
        for corner in &self.corners {
            surface.faces[corner.face()].first_witness = NONE;
        }
        for &(witness, index, squared) in &self.moves {
            surface.hold(self.corners[index].face(), witness, squared);
        }
        surface.set_corners(removed, &[]);
        surface.set_corners(kept, &self.corners);
        let point = &mut surface.points[kept as usize];
        point.position = place;
        point.stray = if point.locked { point.stray.max(self.stray) } else { self.stray };
    }

    /// The two wedges that a lost face had along the edge become one. Others move unchanged, so
    /// a seam never stops a collapse.
    fn join_wedges(&self, surface: &mut Surface, lost: Corner, removed: u32) {
        let (face, index) = (&surface.faces[lost.face()], surface.index_of(lost.face(), removed));
        let (into, from) = (surface.wedge(lost), face.wedges[index]);
        for corner in self.corners.iter().chain(&self.lost).filter(|_| into != from) {
            for wedge in &mut surface.faces[corner.face()].wedges {
                if *wedge == from {
                    *wedge = into;
                }
            }
        }
    }
}

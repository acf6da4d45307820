//! Lines that show even on a flat surface: open borders, and edges between materials or colours.

use glam::Vec3A;

use super::distance::to_segment;
use super::surface::{Corner, Surface};

/// A jump in a linear colour channel that counts as a line.
const COLOR_JUMP: f32 = 0.1;

pub(super) struct Outline {
    /// For each point, those that it is joined to by a line.
    links: Vec<Vec<u32>>,
}

impl Outline {
    /// Finds the lines, and calls `visit` with the corner that starts each one, for each side.
    pub fn find(surface: &Surface, mut visit: impl FnMut(Corner)) -> Self {
        let mut links = vec![Vec::new(); surface.points.len()];
        // For each point, the corner of the current fan whose face has an edge from that point.
        let mut incoming: Vec<Option<(u32, Corner)>> = vec![None; surface.points.len()];
        for point in 0..surface.points.len() as u32 {
            for corner in surface.corners(point) {
                incoming[surface.neighbours(corner)[1] as usize] = Some((point, corner));
            }
            for corner in surface.corners(point) {
                let next = surface.neighbours(corner)[0];
                let across = incoming[next as usize].filter(|&(fan, _)| fan == point);
                // An edge between locked points cannot change, and may go on in another group.
                let free = || [point, next].iter().any(|&end| !surface.points[end as usize].locked);
                if !across.is_some_and(|(_, across)| continuous(surface, corner, across)) && free()
                {
                    link(&mut links, point, next);
                    visit(corner);
                }
            }
        }
        Self { links }
    }

    pub fn touches(&self, point: u32) -> bool {
        !self.links[point as usize].is_empty()
    }

    /// How far the lines move, either way, when both `ends` of an edge go to `place`.
    pub fn shift(&self, surface: &Surface, ends: [u32; 2], place: Vec3A) -> f32 {
        let lines = || {
            let from = |end: u32| self.links[end as usize].iter().map(move |&other| (end, other));
            ends.into_iter().flat_map(from)
        };
        let to_new_lines = |end: u32| {
            let old = surface.position(end);
            (lines().filter(|(_, other)| !ends.contains(other)))
                .map(|(_, other)| to_segment(old, place, surface.position(other)))
                .fold(old.distance(place), f32::min)
        };
        let to_old_lines = lines()
            .map(|(end, other)| to_segment(place, surface.position(end), surface.position(other)))
            .fold(f32::INFINITY, f32::min);
        ends.into_iter()
            .filter(|&end| self.touches(end))
            .map(to_new_lines)
            .fold(to_old_lines, f32::max)
    }

    pub fn merge(&mut self, kept: u32, removed: u32) {
        for other in std::mem::take(&mut self.links[removed as usize]) {
            self.links[other as usize].retain(|&point| point != removed);
            if other != kept {
                link(&mut self.links, kept, other);
            }
        }
    }
}

fn link(links: &mut [Vec<u32>], a: u32, b: u32) {
    if !links[a as usize].contains(&b) {
        links[a as usize].push(b);
        links[b as usize].push(a);
    }
}

fn continuous(surface: &Surface, a: Corner, b: Corner) -> bool {
    let tint = |corner| surface.wedges[surface.wedge(corner) as usize].look.tint;
    surface.wedge(a) == surface.wedge(b)
        || surface.faces[a.face()].slot == surface.faces[b.face()].slot
            && tint(a).abs_diff_eq(tint(b), COLOR_JUMP)
}

//! Generates normals that are smooth except across sharp edges.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::Vec3;
use rayon::prelude::*;

use super::forest::Forest;
use super::patch::TASK;
use super::source::{Source, indices};
use crate::codec::encode_normal;

/// Cosines of the angle between two faces: over 38° is sharp, under 10° gentle, under 0.1° flat.
const SHARP: f32 = 0.788;
const GENTLE: f32 = 0.985;
const FLAT: f32 = 0.999_998_5;
/// A cosine within 0.1° of a right angle.
const SQUARE: f32 = 0.002;
/// The cosine of half the sharp angle: faces this near their mean have no sharp edge.
const NEAR_MEAN: f32 = 0.946;
/// An edge this share of the mesh's size is too long to come from a scanner.
const LONG_EDGE: f32 = 1.0 / 16.0;
const END: u32 = u32::MAX;

/// A packed normal for each corner of the source.
pub(super) fn smooth(source: &Source) -> Vec<u32> {
    let ends = |count: usize| -> Vec<AtomicU32> {
        (0..count).into_par_iter().with_min_len(TASK).map(|_| AtomicU32::new(END)).collect()
    };
    // The corners at each point form a linked list. A link is then overwritten with its normal.
    let (heads, links) = (ends(source.points.len()), ends(source.mesh.indices.len()));
    source.kept.par_iter().with_min_len(TASK).for_each(|&triangle| {
        for (corner, vertex) in (3 * triangle..).zip(indices(source.mesh, triangle)) {
            let next = heads[source.points[vertex] as usize].swap(corner, Relaxed);
            links[corner as usize].store(next, Relaxed);
        }
    });
    heads.par_iter().with_min_len(TASK).for_each_init(Fan::default, |fan, head| {
        fan.faces.clear();
        let mut corner = head.load(Relaxed);
        while corner != END {
            fan.faces.push(Face::new(source, corner));
            corner = links[corner as usize].load(Relaxed);
        }
        // Sums must not depend on which thread linked its corner first.
        fan.faces.sort_unstable_by_key(|face| face.corner);
        fan.shade(source.grid.size, |corner, normal| links[corner as usize].store(normal, Relaxed));
    });
    links.into_iter().map(AtomicU32::into_inner).collect()
}

/// A triangle as seen from one corner.
struct Face {
    corner: u32,
    /// The points at its other two corners.
    neighbours: [u32; 2],
    normal: Vec3,
    /// Area times angle: area quiets slivers, and angle ignores how a quad was split.
    weight: f32,
    longest_edge: f32,
}

impl Face {
    fn new(source: &Source, corner: u32) -> Self {
        let vertices = indices(source.mesh, corner / 3);
        let [apex, b, c] = [0, 1, 2].map(|turn| vertices[(corner as usize + turn) % 3]);
        let [to_b, to_c] =
            [b, c].map(|end| source.exact_position(end) - source.exact_position(apex));
        let (normal, area) = to_b.cross(to_c).normalize_and_length();
        Self {
            corner,
            neighbours: [source.points[b], source.points[c]],
            normal: if area > 0.0 { normal } else { Vec3::ZERO },
            weight: area * angle(area, to_b.dot(to_c)),
            longest_edge: to_b.length_squared().max(to_c.length_squared()).sqrt(),
        }
    }
}

/// Within 0.07 of `atan2(sine, cosine)`, scaled so that a right angle is 1.
fn angle(sine: f32, cosine: f32) -> f32 {
    1.0 - cosine / (sine + cosine.abs()).max(f32::MIN_POSITIVE)
}

/// The faces around one point, and room to work.
#[derive(Default)]
struct Fan {
    faces: Vec<Face>,
    spokes: Vec<(u32, usize)>,
    /// The faces that share a normal.
    sectors: Forest,
    sums: Vec<Vec3>,
}

impl Fan {
    fn shade(&mut self, mesh_size: f32, mut store: impl FnMut(u32, u32)) {
        let sum: Vec3 = self.faces.iter().map(|face| face.normal * face.weight).sum();
        let mean = sum.normalize_or_zero();
        let even = self.faces.iter().all(|face| face.normal.dot(mean) > NEAR_MEAN);
        // Faces that cancel out, as on a sheet modelled from both sides, have no mean to share.
        let weight: f32 = self.faces.iter().map(|face| face.weight).sum();
        if even || !(self.find_creases(mesh_size) || sum.length() < 0.01 * weight) {
            let normal = encode_normal(mean);
            return self.faces.iter().for_each(|face| store(face.corner, normal));
        }
        self.sums.clear();
        self.sums.resize(self.faces.len(), Vec3::ZERO);
        for (index, face) in self.faces.iter().enumerate() {
            self.sums[self.sectors.root(index)] += face.normal * face.weight;
        }
        for (index, face) in self.faces.iter().enumerate() {
            let sum = self.sums[self.sectors.root(index)];
            store(face.corner, encode_normal(sum.normalize_or(mean)));
        }
    }

    /// Joins faces across edges that are not sharp, and says whether the sharp ones were meant.
    /// Noise bends every edge by some amount; a design has long edges, flat or square ones,
    /// or only sharp and gentle ones.
    fn find_creases(&mut self, mesh_size: f32) -> bool {
        self.spokes.clear();
        for (index, face) in self.faces.iter().enumerate() {
            self.spokes.extend(face.neighbours.map(|point| (point, index)));
        }
        self.spokes.sort_unstable();
        self.sectors = Forest::new(self.faces.len());

        let (mut exact, mut gentle, mut middling) = (false, 0, 0);
        for edge in self.spokes.chunk_by(|a, b| a.0 == b.0) {
            // An edge rarely has over two faces; the limit keeps a stack of thousands linear.
            let pairs = (1..edge.len()).flat_map(|b| (b.saturating_sub(3)..b).map(move |a| (a, b)));
            for (a, b) in pairs.map(|(a, b)| (edge[a].1, edge[b].1)) {
                let cosine = self.faces[a].normal.dot(self.faces[b].normal);
                exact |= cosine > FLAT
                    || (cosine.abs() < SQUARE && self.faces[a].weight * self.faces[b].weight > 0.0);
                if cosine > SHARP {
                    *(if cosine > GENTLE { &mut gentle } else { &mut middling }) += 1;
                    self.sectors.join(a, b);
                }
            }
        }
        exact
            || (gentle >= 2 && middling == 0)
            || self.faces.iter().any(|face| face.longest_edge > LONG_EDGE * mesh_size)
    }
}

//! Carries witnesses from level to level, thinning them so that the work stays linear.

use glam::{Vec3, Vec3A, Vec4};

use super::Part;
use super::look::Look;
use super::shading::Fit;
use super::surface::{NONE, Surface, Witness};
use crate::branchless::push_if;

/// An edge under this share of the mesh's size belongs to a dense mesh.
const TINY_EDGE: f32 = 1.0 / 256.0;

/// A witness between levels.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    position: Vec3,
    area: f32,
    squared_distance: f32,
    source: u32,
    look: [i16; 7],
    /// Within its patch.
    triangle: u8,
}

impl Surface {
    /// Gives the faces, which are in the order of `parts`, their witnesses.
    pub fn add_witnesses(&mut self, parts: &[Part], mesh_size: f32) {
        let count = |part: &Part| part.samples.len().max(part.patch.vertices.len());
        self.witnesses.reserve(parts.iter().map(count).sum());
        let (mut first, mut source_faces) = (0, Vec::new());
        for part in parts {
            for &Sample { position, area, squared_distance, source, look, triangle } in
                &part.samples
            {
                let (position, look) = (position.into(), Look::from_fixed(look));
                self.is_tinted |= look.tint != Vec4::ZERO;
                let witness =
                    Witness { position, look, area, squared_distance, source, next: NONE };
                self.add_witness(first + usize::from(triangle), witness);
            }
            let end = first + part.patch.triangles.len();
            source_faces.extend(if part.is_source() { first..end } else { 0..0 });
            first = end;
        }
        if !source_faces.is_empty() {
            self.sample_source(&source_faces, mesh_size);
        }
    }

    /// For each point, whether some `faces` give it no more than one wedge.
    pub fn plain_points(&self, faces: impl Iterator<Item = usize>) -> Vec<bool> {
        let mut wedges = vec![NONE; self.points.len()];
        let mut plain = vec![true; self.points.len()];
        for face in faces.map(|face| &self.faces[face]) {
            for (&point, &wedge) in face.points.iter().zip(&face.wedges) {
                let earlier = std::mem::replace(&mut wedges[point as usize], wedge);
                plain[point as usize] &= (earlier == NONE) | (earlier == wedge);
            }
        }
        plain
    }

    /// Corners mark the extremes of the shape, and the middle speaks for the area. In a dense,
    /// smooth mesh the corners can do both, with a third as many witnesses.
    fn sample_source(&mut self, faces: &[usize], mesh_size: f32) {
        let plain = self.plain_points(0..self.faces.len());
        let of_source = |position, look, area, source| Witness {
            position,
            look,
            area,
            squared_distance: 0.0,
            source,
            next: NONE,
        };
        // For each point, its area, and a face and a wedge at it.
        let mut shares = vec![(0.0, NONE, NONE); self.points.len()];
        for &face in faces.iter().rev() {
            let (triangle @ [a, b, c], points) = (self.triangle(face), self.faces[face].points);
            let mut area = self.area(face);
            if !(is_tiny(triangle, mesh_size) && points.iter().all(|&at| plain[at as usize])) {
                let look = Look::blend(self.looks(face), Vec3::splat(1.0 / 3.0)).normalized();
                let (middle, source) = (a + ((b - a) + (c - a)) / 3.0, self.common_source(&points));
                self.add_witness(face, of_source(middle, look, std::mem::take(&mut area), source));
            }
            for (point, wedge) in points.into_iter().zip(self.faces[face].wedges) {
                let share = &mut shares[point as usize];
                *share = (share.0 + area * (1.0 / 3.0), face as u32, wedge);
            }
        }
        for (point, (area, face, wedge)) in (0..).zip(shares).filter(|(_, share)| share.1 != NONE) {
            let (look, source) = (self.wedges[wedge as usize].look, self.common_source(&[point]));
            self.add_witness(face as usize, of_source(self.position(point), look, area, source));
        }
    }

    #[inline]
    fn add_witness(&mut self, face: usize, witness: Witness) {
        let number = self.witnesses.len() as u32;
        let next = std::mem::replace(&mut self.faces[face].first_witness, number);
        self.witnesses.push(Witness { next, ..witness });
    }
}

/// A fitted surface's witnesses, with each face cut into `3 * bands²` cells.
pub(super) struct Cells<'a> {
    surface: &'a Surface,
    fit: &'a Fit,
    in_face: usize,
    cells: Vec<Cell>,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    /// Times area. Averaging differences from the surface keeps a gradient exact.
    residual: Look,
    area: f32,
    /// The rank of the farthest witness, over one more than the index of its observation.
    farthest: u64,
}

impl<'a> Cells<'a> {
    pub fn new(surface: &'a Surface, fit: &'a Fit, bands: usize) -> Self {
        let in_face = 3 * bands * bands;
        let mut cells = vec![Cell::default(); in_face * fit.faces.len()];
        for (seen, number) in (0..fit.count).map(|index| fit.observation(index)).zip(1..) {
            let witness = &surface.witnesses[seen.witness];
            let cell = &mut cells[in_face * seen.face + cell_of(seen.weights, bands)];
            // Only a witness with a source can speak for the poses.
            let rank = u32::from(witness.source != NONE) << 31 | witness.squared_distance.to_bits();
            cell.farthest = cell.farthest.max(u64::from(rank) << 32 | number);
            cell.area += witness.area;
            cell.residual += seen.residual * witness.area;
        }
        Self { surface, fit, in_face, cells }
    }

    /// Samples for a patch of these of the fit's faces: one for each occupied cell, with the place
    /// of its farthest witness and the mean look.
    pub fn samples(&self, faces: impl ExactSizeIterator<Item = usize>) -> Vec<Sample> {
        let mut occupied = Vec::with_capacity(faces.len() * self.in_face);
        for (triangle, face) in faces.enumerate() {
            for cell in &self.cells[face * self.in_face..][..self.in_face] {
                push_if(&mut occupied, (triangle as u8, cell), cell.farthest != 0);
            }
        }
        let sample = |&(triangle, cell): &(u8, &Cell)| {
            let seen = self.fit.observation(cell.farthest as u32 as usize - 1);
            let witness = &self.surface.witnesses[seen.witness];
            let shown = witness.look - seen.residual;
            Sample {
                position: witness.position.into(),
                area: cell.area,
                squared_distance: witness.squared_distance,
                source: witness.source,
                look: (shown + cell.residual * (cell.area + 1e-6).recip()).to_fixed(),
                triangle,
            }
        };
        occupied.iter().map(sample).collect()
    }
}

#[inline]
pub(super) fn is_tiny([a, b, c]: [Vec3A; 3], mesh_size: f32) -> bool {
    (b - a).abs().max((c - a).abs()).max_element() < TINY_EDGE * mesh_size
}

/// The kite nearest to each corner is a grid of `bands` by `bands` cells.
#[inline]
pub(super) fn cell_of(weights: Vec3, bands: usize) -> usize {
    let Vec3 { x, y, z } = weights;
    let corner = (2 * usize::from((z > x) & (z > y))).max(usize::from(y > x));
    let band = |turn: usize| {
        let share = weights.as_ref()[(corner + turn) % 3] / weights.as_ref()[corner];
        ((share * bands as f32) as usize).min(bands - 1)
    };
    if bands == 1 { corner } else { (corner * bands + band(1)) * bands + band(2) }
}

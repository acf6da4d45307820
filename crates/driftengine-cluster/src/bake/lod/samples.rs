//! Carries witnesses from level to level, thinning them so that the work stays linear.

use glam::{Vec3, Vec3A};

use super::Part;
use super::distance::barycentric;
use super::look::Look;
use super::surface::{NONE, Surface, Witness};

/// An edge under this share of the mesh's size belongs to a dense mesh.
const TINY_EDGE: f32 = 1.0 / 256.0;

/// A witness between levels.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    position: Vec3,
    area: f32,
    distance: f32,
    normal: u32,
    color: u32,
    source: u32,
    /// Within its patch.
    triangle: u8,
}

impl Surface {
    /// Gives the faces, which are in the order of `parts`, their witnesses.
    pub fn add_witnesses(&mut self, parts: &[Part], mesh_size: f32) {
        let count = |part: &Part| part.samples.len().max(part.patch.vertices.len());
        self.witnesses.reserve(parts.iter().map(count).sum());
        let mut at_points = vec![NONE; self.points.len()];
        let plain =
            if parts.iter().any(Part::is_source) { self.plain_points() } else { Vec::new() };
        let mut first = 0;
        for part in parts {
            let faces = first..first + part.patch.triangles.len();
            for sample in &part.samples {
                let look = Look::decode(sample.normal, sample.color);
                let face = first + usize::from(sample.triangle);
                self.add_witness(
                    face,
                    sample.position.into(),
                    look,
                    sample.area,
                    sample.distance,
                    sample.source,
                );
            }
            first = faces.end;
            if part.is_source() {
                faces.for_each(|face| self.sample_source(face, &plain, mesh_size, &mut at_points));
            }
        }
    }

    /// For each point, whether it has a single wedge.
    fn plain_points(&self) -> Vec<bool> {
        let mut wedges = vec![NONE; self.points.len()];
        let mut plain = vec![true; self.points.len()];
        for face in &self.faces {
            for (&point, &wedge) in face.points.iter().zip(&face.wedges) {
                let earlier = std::mem::replace(&mut wedges[point as usize], wedge);
                plain[point as usize] &= earlier == NONE || earlier == wedge;
            }
        }
        plain
    }

    /// Corners mark the extremes of the shape, and the middle speaks for the area. In a dense,
    /// smooth mesh the corners can do both, with a third as many witnesses.
    fn sample_source(
        &mut self,
        face: usize,
        plain: &[bool],
        mesh_size: f32,
        at_points: &mut [u32],
    ) {
        let ([a, b, c], looks, points) =
            (self.triangle(face), self.looks(face), self.faces[face].points);
        let mut area = self.area(face);
        if !(is_tiny([a, b, c], mesh_size) && points.iter().all(|&point| plain[point as usize])) {
            let look = Look::blend(looks, Vec3::splat(1.0 / 3.0)).normalized();
            self.add_witness(
                face,
                a + ((b - a) + (c - a)) / 3.0,
                look,
                std::mem::take(&mut area),
                0.0,
                self.common_source(&points),
            );
        }
        for (point, look) in points.into_iter().zip(looks) {
            let witness = &mut at_points[point as usize];
            if *witness == NONE {
                *witness = self.witnesses.len() as u32;
                self.add_witness(
                    face,
                    self.position(point),
                    look,
                    0.0,
                    0.0,
                    self.common_source(&[point]),
                );
            }
            self.witnesses[*witness as usize].area += area / 3.0;
        }
    }

    fn add_witness(
        &mut self,
        face: usize,
        position: Vec3A,
        look: Look,
        area: f32,
        distance: f32,
        source: u32,
    ) {
        self.witnesses.push(Witness {
            position,
            look,
            area,
            squared_distance: 0.0,
            source,
            next: NONE,
        });
        self.hold(face, self.witnesses.len() - 1, distance * distance);
    }

    /// Samples for a patch of these faces: one for each occupied cell, with each face cut into
    /// `3 * bands²` cells. A cell keeps the place of its farthest witness, and the mean look.
    pub fn samples(&self, faces: impl Iterator<Item = usize>, bands: usize) -> Vec<Sample> {
        let mut samples = Vec::new();
        let mut cells: Vec<Option<Cell>> = vec![None; 3 * bands * bands];
        for (triangle, face) in (0..=u8::MAX).zip(faces) {
            let (locate, looks) = (barycentric(self.triangle(face)), self.looks(face));
            for witness in self.witnesses_of(face) {
                let weights = locate(witness.position);
                let shown = Look::blend(looks, weights).normalized();
                let new = Cell { farthest: witness, shown, area: 0.0, residual: Look::default() };
                let cell = cells[cell_of(weights, bands)].get_or_insert(new);
                // Only a witness with a source can speak for the poses.
                let rank = |witness: &Witness| (witness.source != NONE, witness.squared_distance);
                if rank(witness) > rank(cell.farthest) {
                    (cell.farthest, cell.shown) = (witness, shown);
                }
                cell.area += witness.area;
                cell.residual += (witness.look - shown) * witness.area;
            }
            samples.extend(
                cells.iter_mut().filter_map(Option::take).map(|cell| cell.sample(triangle)),
            );
        }
        samples.shrink_to_fit();
        samples
    }
}

#[derive(Clone, Copy)]
struct Cell<'a> {
    farthest: &'a Witness,
    /// The surface's look there. Averaging differences from the surface keeps a gradient exact.
    shown: Look,
    area: f32,
    residual: Look,
}

impl Cell<'_> {
    fn sample(self, triangle: u8) -> Sample {
        let (normal, color) = (self.shown + self.residual * self.area.max(1e-6).recip()).encode();
        let (position, distance) =
            (self.farthest.position.into(), self.farthest.squared_distance.sqrt());
        Sample {
            position,
            area: self.area,
            distance,
            normal,
            color,
            source: self.farthest.source,
            triangle,
        }
    }
}

pub(super) fn is_tiny([a, b, c]: [Vec3A; 3], mesh_size: f32) -> bool {
    (b - a).abs().max((c - a).abs()).max_element() < TINY_EDGE * mesh_size
}

/// The kite nearest to each corner is a grid of `bands` by `bands` cells.
pub(super) fn cell_of(weights: Vec3, bands: usize) -> usize {
    let corner = weights.max_position();
    let band = |turn: usize| {
        let share = weights[(corner + turn) % 3] / weights[corner];
        ((share * bands as f32) as usize).min(bands - 1)
    };
    if bands == 1 { corner } else { (corner * bands + band(1)) * bands + band(2) }
}

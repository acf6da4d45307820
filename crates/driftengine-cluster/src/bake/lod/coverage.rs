//! Keeps the area that a whole mesh covers on screen. One pixel of error allows a two-pixel
//! object any size at all, and a field of a million of them would show the difference.

use glam::{Mat3A, Vec3A};

use super::nearest::Nearest;
use super::silhouette::Silhouette;
use super::surface::{NONE, Surface, on_grid};
use crate::branchless::{least, push_if};

const DIRECTIONS: usize = 10;
/// A relative difference that is within the noise of a [`Silhouette`]'s small pictures.
const CLOSE_ENOUGH: f32 = 0.015;
/// Ten directions are few to judge a mesh's proportions by.
const CAUTION: f32 = 0.8;
/// The most that one step stretches a mesh.
const MOST_STRETCH: f32 = 0.25;
/// Keeps the work at the hub of a large fan linear.
const MOST_OF_FAN: usize = 16;

/// What a mesh covers, from each of several directions.
pub(super) struct Coverage {
    center: Vec3A,
    areas: [f32; DIRECTIONS],
}

impl Coverage {
    pub fn of(surface: &Surface) -> Self {
        Self::of_silhouette(&Silhouette::new(surface), surface)
    }

    fn of_silhouette(silhouette: &Silhouette, surface: &Surface) -> Self {
        let mut positions = silhouette.positions(surface);
        let (min, max) = (positions.iter())
            .fold((Vec3A::MAX, Vec3A::MIN), |(min, max), &at| (min.min(at), max.max(at)));
        let center = min.midpoint(max);
        positions.iter_mut().for_each(|position| *position -= center);
        Self { center, areas: directions().map(|direction| silhouette.area(&positions, direction)) }
    }

    /// Stretches a surface with no locked points until it covers as much as `self`.
    pub fn restore(&self, surface: &mut Surface) {
        let before: Vec<Vec3A> = surface.points.iter().map(|point| point.position).collect();
        let (silhouette, mut stretched) = (Silhouette::new(surface), false);
        for _ in 0..2 {
            let now = Self::of_silhouette(&silhouette, surface);
            let Some(stretch) = self.stretch_from(&now) else { break };
            for point in &mut surface.points {
                point.position = on_grid(point.position + stretch * (point.position - self.center));
            }
            stretched = true;
        }
        if stretched {
            measure_again(surface, &before);
        }
    }

    /// A small symmetric strain `s` scales the area seen along `d` by `1 + tr s - dᵀ s d`. The
    /// directions integrate polynomials of degree four exactly, so the best `s` has a closed form.
    fn stretch_from(&self, now: &Self) -> Option<Mat3A> {
        // Keeps a flat mesh seen edge on from asking for any stretch at all.
        let floor = 0.02 * self.areas.iter().sum::<f32>() / DIRECTIONS as f32 + 1.0;
        let (mut mean, mut uneven, mut squares) = (0.0, Mat3A::ZERO, 0.0);
        for ((d, wanted), area) in directions().into_iter().zip(self.areas).zip(now.areas) {
            let growth = (2.0 * (wanted - area) / (wanted + area + floor))
                .clamp(-MOST_STRETCH, MOST_STRETCH);
            let outer = Mat3A::from_cols(d * d.x, d * d.y, d * d.z) - Mat3A::IDENTITY / 3.0;
            mean += growth / DIRECTIONS as f32;
            uneven += outer * (7.5 * growth / DIRECTIONS as f32);
            squares += growth * growth / DIRECTIONS as f32;
        }
        (squares.sqrt() > CLOSE_ENOUGH).then(|| Mat3A::IDENTITY * (mean / 2.0) - uneven * CAUTION)
    }
}

/// One of each opposite pair of a dodecahedron's vertices.
fn directions() -> [Vec3A; DIRECTIONS] {
    const A: f32 = 1.618_034;
    const B: f32 = 1.0 / A;
    #[rustfmt::skip]
    let vertices = [
        [1.0, 1.0, 1.0], [-1.0, 1.0, 1.0], [1.0, -1.0, 1.0], [1.0, 1.0, -1.0],
        [0.0, A, B], [0.0, A, -B], [B, 0.0, A], [-B, 0.0, A], [A, B, 0.0], [A, -B, 0.0],
    ];
    vertices.map(|vertex| Vec3A::from(vertex) / 3f32.sqrt())
}

/// Finds each witness's nearest face among those around its old one, after the points moved.
fn measure_again(surface: &mut Surface, before: &[Vec3A]) {
    let mut strays: Vec<f32> = (surface.points.iter().zip(before))
        .map(|(point, &before)| point.stray + point.position.distance(before))
        .collect();
    let (mut nearest, mut moves) =
        (Nearest::default(), Vec::with_capacity(surface.witnesses.len()));
    let (mut around, mut triangles, mut held, mut hits) = (vec![], vec![], vec![], vec![]);
    // For each face, the last one that it was found around.
    let mut listed_for = vec![usize::MAX; surface.faces.len()];
    for face in surface.living_faces() {
        let points = surface.faces[face].points;
        around.clear();
        let mut list = |other: usize| {
            push_if(&mut around, other, std::mem::replace(&mut listed_for[other], face) != face);
        };
        list(face);
        for point in points {
            surface.corners(point).take(MOST_OF_FAN).for_each(|corner| list(corner.face()));
        }
        triangles.clear();
        triangles.extend(around.iter().map(|&face| surface.triangle(face)));
        nearest.prepare(&triangles);
        held.clear();
        held.extend(surface.held_by(face));
        nearest.to_each(&held, |&witness| surface.witnesses[witness].position, &mut hits);
        for (&witness, hit) in held.iter().zip(&hits) {
            let (holder, triangle) = (around[hit.index as usize], triangles[hit.index as usize]);
            let corners = surface.faces[holder].points;
            let squared = surface.strained(witness, corners, triangle, hit.squared_distance);
            moves.push((holder, witness, squared));
        }
        for point in points {
            let position = surface.position(point);
            let squares =
                held.iter().map(|&at| surface.witnesses[at].position.distance_squared(position));
            strays[point as usize] = strays[point as usize].min(least(squares).sqrt());
        }
    }
    surface.faces.iter_mut().for_each(|face| face.first_witness = NONE);
    moves.into_iter().for_each(|(face, witness, squared)| surface.hold(face, witness, squared));
    surface.points.iter_mut().zip(strays).for_each(|(point, stray)| point.stray = stray);
}

//! Fits normals and colours to the source's, and prices what is left of the difference.

use std::ops::Range;

use glam::Vec3;

use super::distance::{area_vector, barycentric};
use super::look::Look;
use super::seams::{self, Misfit};
use super::surface::Surface;

/// Squared differences that nobody sees at any size: about 1° of normal, and one colour code.
const UNSEEN_NORMAL: f32 = 4e-4;
const UNSEEN_COLOR: f32 = 2e-4;
/// Set so that a lit scan's FLIP error stays under 0.05 in a frame full of it.
const NORMAL_WEIGHT: f32 = 2.2;
/// Jacobi steps on hat functions converge for rates below 2.
const RATE: f32 = 1.5;
const CREASE_ROUNDS: usize = 3;

/// Refits the wedges of a surface that strays by `deviation`, and gives its shading error: the
/// size of pixel, in steps, at which it looks like the source. Up to `free_wedges` cost nothing.
pub(super) fn refit(surface: &mut Surface, deviation: f32, free_wedges: usize) -> f32 {
    let observations = Observations::new(surface);
    let areas = observations.improve(surface, 1.0);
    seams::heal(surface, &areas, deviation);
    observations.improve(surface, RATE);
    let mut error = observations.error(surface);
    for _ in 0..CREASE_ROUNDS {
        let urgent = error > deviation;
        if !urgent && free_wedges == 0 {
            break;
        }
        let mut misfits = vec![[Misfit::default(); 3]; surface.faces.len()];
        for (face, seen) in observations.by_face() {
            misfits[face] = misfit(surface.looks(face), seen);
        }
        seams::crease(surface, &misfits, free_wedges, deviation);
        observations.improve(surface, RATE);
        observations.improve(surface, RATE);
        error = observations.error(surface);
    }
    error
}

/// A witness, and where it lies on its face.
struct Observation {
    look: Look,
    weights: Vec3,
    /// As seen from in front of the face, so that the back of a thin part does not shade its front.
    area: f32,
}

impl Observation {
    fn residual(&self, looks: [Look; 3]) -> Look {
        self.look - Look::blend(looks, self.weights).normalized()
    }
}

struct Observations {
    all: Vec<Observation>,
    faces: Vec<(usize, Range<usize>)>,
}

impl Observations {
    fn new(surface: &Surface) -> Self {
        let mut all = Vec::with_capacity(surface.witnesses.len());
        let observe = |face: usize| {
            let (start, triangle) = (all.len(), surface.triangle(face));
            let (locate, facing) =
                (barycentric(triangle), area_vector(triangle).normalize_or_zero());
            let witnesses = surface.witnesses_of(face).filter(|witness| witness.area > 0.0);
            all.extend(witnesses.map(|witness| Observation {
                look: witness.look,
                weights: locate(witness.position),
                area: witness.area * witness.look.normal.dot(facing).max(0.02),
            }));
            (face, start..all.len())
        };
        let faces = surface.living_faces().map(observe).collect();
        Self { all, faces }
    }

    fn by_face(&self) -> impl Iterator<Item = (usize, &[Observation])> {
        self.faces.iter().map(|(face, range)| (*face, &self.all[range.clone()]))
    }

    /// One Jacobi step towards the least-squares fit. Gives the area that each wedge shades.
    fn improve(&self, surface: &mut Surface, rate: f32) -> Vec<f32> {
        let mut totals = vec![Misfit::default(); surface.wedges.len()];
        for (face, seen) in self.by_face() {
            let misfits = misfit(surface.looks(face), seen);
            for (&wedge, misfit) in surface.faces[face].wedges.iter().zip(&misfits) {
                totals[wedge as usize].residual += misfit.residual;
                totals[wedge as usize].area += misfit.area;
            }
        }
        for (wedge, total) in surface.wedges.iter_mut().zip(&totals) {
            if !wedge.fixed && total.area > 0.0 {
                wedge.look = (wedge.look + total.residual * (rate / total.area)).normalized();
            }
        }
        totals.iter().map(|total| total.area).collect()
    }

    /// A difference of contrast `c` over a face `l` long is about as visible as moving an edge by
    /// `c * l`. Normals are judged by their mean, and colours by the worst face, since a small
    /// bright mark is noticed where a small dent is not.
    fn error(&self, surface: &Surface) -> f32 {
        let (mut normals, mut colors, mut total_area) = (0.0, 0.0f32, 1e-6);
        for (face, observations) in self.by_face() {
            let looks = surface.looks(face);
            let (mut normal, mut color, mut area) = (0.0, 0.0, 0.0);
            for seen in observations {
                let residual = seen.residual(looks);
                normal += seen.area * (residual.normal.length_squared() - UNSEEN_NORMAL).max(0.0);
                color += seen.area * (residual.tint.length_squared() - UNSEEN_COLOR).max(0.0);
                area += seen.area;
            }
            normals += area * normal.sqrt();
            colors = colors.max(color);
            total_area += area;
        }
        (NORMAL_WEIGHT * normals / total_area).max(colors.sqrt())
    }
}

fn misfit(looks: [Look; 3], observations: &[Observation]) -> [Misfit; 3] {
    let mut misfits = [Misfit::default(); 3];
    for seen in observations {
        let residual = seen.residual(looks);
        for (misfit, share) in misfits.iter_mut().zip((seen.weights * seen.area).to_array()) {
            misfit.residual += residual * share;
            misfit.area += share;
        }
    }
    misfits
}

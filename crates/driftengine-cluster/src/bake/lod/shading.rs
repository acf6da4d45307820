//! Fits normals and colours to the source's, and prices what is left of the difference.

use glam::{Vec3, Vec3A, Vec4};

use super::lanes::{LANE_NUMBERS, LANES, Lanes, Triple, each, padded, row, widest};
use super::look::Look;
use super::seams;
use super::surface::{Holding, Surface};
use crate::branchless::{greatest, push_if};

/// Squared differences that nobody sees at any size: about 1° of normal, and one colour code.
const UNSEEN_NORMAL: f32 = 4e-4;
const UNSEEN_COLOR: f32 = 2e-4;
/// Set so that a lit scan's FLIP error stays under 0.05 in a frame full of it.
const NORMAL_WEIGHT: f32 = 2.2;
/// Jacobi steps on hat functions converge for rates below 2.
const RATE: f32 = 1.5;
const CREASE_ROUNDS: usize = 3;
/// A round that adds no crease, and leaves more than this share of the error, is the last.
const SETTLED: f32 = 0.97;

/// A surface's looks against the source's.
pub(super) struct Fit {
    /// Those that are alive.
    pub faces: Vec<usize>,
    batches: Vec<Batch>,
    /// The lanes that are in use.
    pub count: usize,
    /// For each of the `faces`.
    pub misfits: Vec<Misfit>,
    /// For each corner of those, the residual in colour, weighted as in [`Misfit::corners`].
    /// Empty if the surface is white.
    tints: Vec<[Vec4; 3]>,
    /// For each witness, the residual in colour. Empty likewise.
    tint_residuals: Vec<Vec4>,
}

/// Eight witnesses, and where they lie on their faces. Spare lanes have no area.
struct Batch {
    witnesses: [u32; LANES],
    /// Among [`Fit::faces`].
    faces: [u32; LANES],
    normals: [[f32; LANES]; 3],
    weights: [[f32; LANES]; 3],
    /// As seen from in front of the face, so that the back of a thin part does not shade its front.
    areas: [f32; LANES],
    residuals: [Vec4; LANES],
}

/// A witness on its face.
pub(super) struct Observation {
    pub witness: usize,
    /// Among [`Fit::faces`].
    pub face: usize,
    pub weights: Vec3,
    /// Its look less the surface's.
    pub residual: Look,
}

/// How a face's look differs from the source's.
#[derive(Clone, Copy, Default)]
pub(super) struct Misfit {
    /// The normal's residual integrated over an area near the corner, and in `w` that area.
    pub corners: [Vec4; 3],
    /// The squared contrasts that show, integrated over the face.
    normal: f32,
    color: f32,
}

impl Fit {
    pub fn new(surface: &Surface) -> Self {
        let (faces, mut held) =
            (surface.living_faces(), Vec::with_capacity(surface.witnesses.len()));
        surface.list_witnesses(faces.iter().copied(), &mut held);
        let triangles: Vec<_> = faces.iter().map(|&face| surface.triangle(face)).collect();
        let mut batches = Vec::with_capacity(held.len().div_ceil(LANES));
        widest!(|zero| for chunk in held.chunks(LANES) {
            batches.push(Batch::new(zero, surface, &triangles, chunk));
        });
        let tinted = |count: usize| if surface.is_tinted { count } else { 0 };
        Self {
            batches,
            count: held.len(),
            misfits: vec![Misfit::default(); faces.len()],
            tints: vec![[Vec4::ZERO; 3]; tinted(faces.len())],
            tint_residuals: vec![Vec4::ZERO; tinted(held.len())],
            faces,
        }
    }

    /// One of [`Self::count`], as it was last compared.
    #[inline]
    pub fn observation(&self, index: usize) -> Observation {
        let (batch, lane) = (&self.batches[index / LANES], index % LANES);
        let [a, b, c] = &batch.weights;
        let tint = self.tint_residuals.get(index).copied().unwrap_or_default();
        Observation {
            witness: batch.witnesses[lane] as usize,
            face: batch.faces[lane] as usize,
            weights: Vec3::new(a[lane], b[lane], c[lane]),
            residual: Look { normal: Vec3A::from_vec4(batch.residuals[lane]), tint },
        }
    }

    /// Refits the wedges of a surface that strays by `deviation`, and gives its shading error: the
    /// size of pixel, in steps, at which it looks like the source. `free_wedges` cost nothing.
    pub fn refit(&mut self, surface: &mut Surface, deviation: f32, free_wedges: usize) -> f32 {
        self.compare(surface);
        let areas = self.improve(surface, 1.0);
        seams::heal(surface, &self.faces, &areas, deviation);
        self.compare(surface);
        self.improve(surface, RATE);
        self.compare(surface);
        let mut error = self.error();
        for _ in 0..CREASE_ROUNDS {
            let urgent = error > deviation;
            if !urgent && free_wedges == 0 {
                break;
            }
            // A new wedge starts as the old one is, so the comparison still holds.
            let wedges = surface.wedges.len();
            seams::crease(surface, &self.faces, &self.misfits, free_wedges, deviation);
            for _ in 0..2 {
                self.improve(surface, RATE);
                self.compare(surface);
            }
            let before = std::mem::replace(&mut error, self.error());
            if surface.wedges.len() == wedges && error > SETTLED * before {
                break;
            }
        }
        error
    }

    /// Brings the residuals and misfits up to date.
    fn compare(&mut self, surface: &Surface) {
        let normals = |&face: &usize| {
            let [a, b, c] = surface.looks(face);
            [a.normal, b.normal, c.normal]
        };
        let shown: Vec<[Vec3A; 3]> = self.faces.iter().map(normals).collect();
        self.misfits.fill(Misfit::default());
        widest!(|zero| for batch in &mut self.batches {
            batch.compare(zero, &shown, &mut self.misfits);
        });

        self.tints.fill([Vec4::ZERO; 3]);
        for index in 0..self.tint_residuals.len() {
            let Observation { witness, face, weights, .. } = self.observation(index);
            let shown = Look::blend(surface.looks(self.faces[face]), weights).tint;
            let residual = surface.witnesses[witness].look.tint - shown;
            let area = self.batches[index / LANES].areas[index % LANES];
            self.tint_residuals[index] = residual;
            for (corner, weight) in self.tints[face].iter_mut().zip(weights.to_array()) {
                *corner += residual * (area * weight);
            }
            self.misfits[face].color += area * (residual.length_squared() - UNSEEN_COLOR).max(0.0);
        }
    }

    /// One Jacobi step towards the least-squares fit. Gives the area that each wedge shades.
    fn improve(&self, surface: &mut Surface, rate: f32) -> Vec<f32> {
        let mut totals = vec![[Vec4::ZERO; 2]; surface.wedges.len()];
        for (index, (&face, misfit)) in self.faces.iter().zip(&self.misfits).enumerate() {
            let tints = self.tints.get(index).unwrap_or(&[Vec4::ZERO; 3]);
            for (corner, &wedge) in surface.faces[face].wedges.iter().enumerate() {
                let [normal, tint] = &mut totals[wedge as usize];
                *normal += misfit.corners[corner];
                *tint += tints[corner];
            }
        }
        let mut free = Vec::with_capacity(totals.len());
        for (index, (wedge, [normal, _])) in surface.wedges.iter().zip(&totals).enumerate() {
            push_if(&mut free, index, !wedge.fixed & (normal.w > 0.0));
        }
        for index in free {
            let ([normal, tint], look) = (totals[index], &mut surface.wedges[index].look);
            let residual = Look { normal: Vec3A::from_vec4(normal), tint };
            *look = (*look + residual * (rate / normal.w)).normalized();
        }
        totals.iter().map(|[normal, _]| normal.w).collect()
    }

    /// A difference of contrast `c` over a face `l` long is about as visible as moving an edge by
    /// `c * l`. Normals are judged by their mean, and colours by the worst face, since a small
    /// bright mark is noticed where a small dent is not.
    fn error(&self) -> f32 {
        let (mut normals, mut total_area) = (0.0, 1e-6);
        for &Misfit { corners: [a, b, c], normal, .. } in &self.misfits {
            let area = (a + b + c).w;
            normals += area * normal.sqrt();
            total_area += area;
        }
        let colors = greatest(self.misfits.iter().map(|misfit| misfit.color));
        (NORMAL_WEIGHT * normals / total_area).max(colors.sqrt())
    }
}

impl Batch {
    #[inline(always)]
    fn new<L: Lanes>(zero: L, surface: &Surface, faces: &[[Vec3A; 3]], held: &[Holding]) -> Self {
        let (lanes, one) = (padded(held), zero.splat(1.0));
        let witnesses = each(lanes, |held| &surface.witnesses[held.witness as usize]);
        let [a, b, c] = Triple::corners(zero, each(lanes, |held| &faces[held.holder as usize]));
        let offset = Triple::of(zero.gather(witnesses, |witness| row(witness.position))) - a;
        let normal = Triple::of(zero.gather(witnesses, |witness| row(witness.look.normal)));

        let facing = (b - a).cross(c - a);
        let dual = facing * (one / facing.squared().max(one));
        let (v, w) = ((c - a).cross(dual).dot(offset), dual.cross(b - a).dot(offset));
        let weights = Triple((one - v - w).max(zero), v.max(zero), w.max(zero));
        let cosine = normal.dot(facing) / facing.squared().max(one).sqrt();
        let areas =
            each(LANE_NUMBERS, |lane| if lane < held.len() { witnesses[lane].area } else { 0.0 });
        Self {
            witnesses: each(lanes, |held| held.witness),
            faces: each(lanes, |held| held.holder),
            normals: normal.to_arrays(),
            weights: (weights * (one / (weights.0 + weights.1 + weights.2))).to_arrays(),
            areas: (zero.load(areas) * cosine.max(zero.splat(0.02))).to_array(),
            residuals: [Vec4::ZERO; LANES],
        }
    }

    /// Adds to the `misfits` of faces whose corners have these normals.
    #[inline(always)]
    fn compare<L: Lanes>(&mut self, zero: L, shown: &[[Vec3A; 3]], misfits: &mut [Misfit]) {
        let [a, b, c] = Triple::corners(zero, each(self.faces, |face| &shown[face as usize]));
        let (weights, area) = (Triple::load(zero, self.weights), zero.load(self.areas));
        let blend = a * weights.0 + b * weights.1 + c * weights.2;
        let scale = zero.splat(1.0) / blend.squared().max(zero.splat(1e-30)).sqrt();
        let residual @ Triple(x, y, z) = Triple::load(zero, self.normals) - blend * scale;
        let seen = (area * (residual.squared() - zero.splat(UNSEEN_NORMAL)).max(zero)).to_array();
        let shares = (weights * area).to_arrays();
        self.residuals = L::rows([x, y, z, zero.splat(1.0)]);
        for lane in 0..LANES {
            let misfit = &mut misfits[self.faces[lane] as usize];
            for (corner, shares) in misfit.corners.iter_mut().zip(&shares) {
                *corner += self.residuals[lane] * shares[lane];
            }
            misfit.normal += seen[lane];
        }
    }
}

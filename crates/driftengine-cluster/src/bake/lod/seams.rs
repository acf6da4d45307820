//! Decides which corners at a point share a wedge. Each extra wedge costs a vertex.

use glam::Vec3A;

use super::look::Look;
use super::surface::{Corner, Surface, Wedge};

/// Contrasts are distances between unit normals, so about radians.
const LEAST_CREASE: f32 = 0.12;
const SHARP_CREASE: f32 = 0.6;
/// Contrast times length, in deviations, below which a gentle or a sharp seam heals. The first
/// is high enough for the facets of a curved surface.
const GENTLE_ALLOWANCE: f32 = 10.0;
const SHARP_ALLOWANCE: f32 = 3.0;
/// In the same units, a misfit that is worth a vertex.
const GLARING: f32 = 1.0;
/// Keeps the work at the hub of a large fan linear.
const MOST_TRIES: usize = 12;

/// How a face's look near one corner differs from the source's.
#[derive(Clone, Copy, Default)]
pub(super) struct Misfit {
    /// Integrated over `area`.
    pub residual: Look,
    pub area: f32,
}

/// Joins wedges whose difference no longer shows on a surface that strays by `deviation`.
pub(super) fn heal(surface: &mut Surface, areas: &[f32], deviation: f32) {
    let mut corners = Vec::new();
    let mut distinct: Vec<(u32, u16)> = Vec::new();
    for point in 0..surface.points.len() as u32 {
        corners.clear();
        corners.extend(surface.corners(point));
        distinct.clear();
        for &corner in &corners {
            let (wedge, slot) = (surface.wedge(corner), surface.faces[corner.face()].slot);
            if distinct.contains(&(wedge, slot)) {
                continue;
            }
            let (this, area) = (&surface.wedges[wedge as usize], areas[wedge as usize]);
            let joins = |&&(other, other_slot): &&(u32, u16)| {
                let contrast =
                    (this.look - surface.wedges[other as usize].look).contrast_squared().sqrt();
                let allowance =
                    if contrast < SHARP_CREASE { GENTLE_ALLOWANCE } else { SHARP_ALLOWANCE };
                other_slot == slot
                    && !this.fixed
                    && contrast * area.min(areas[other as usize]).sqrt() <= allowance * deviation
            };
            match distinct.iter().rev().take(MOST_TRIES).find(joins) {
                Some(&(other, _)) => surface.faces[corner.face()].wedges[corner.index()] = other,
                None => distinct.push((wedge, slot)),
            }
        }
    }
}

/// Splits wedges in two: those that help most until there are `free_wedges`, and any whose
/// misfit shows more than `deviation` does. One normal cannot serve all the faces at a sharp
/// corner, and trying makes a coarse mesh look dull and a flat wall look bent.
pub(super) fn crease(
    surface: &mut Surface,
    misfits: &[[Misfit; 3]],
    free_wedges: usize,
    deviation: f32,
) {
    let mut corners: Vec<(u32, Corner)> = (0..surface.points.len() as u32)
        .flat_map(|point| surface.corners(point))
        .map(|corner| (surface.wedge(corner), corner))
        .collect();
    corners.sort_by_key(|&(wedge, _)| wedge);
    let wedges = corners.chunk_by(|a, b| a.0 == b.0);
    let spare = free_wedges.saturating_sub(wedges.clone().count());
    let glaring = (GLARING * deviation).powi(2);

    let mut splits = Vec::new();
    for corners in wedges {
        let wedge = &mut surface.wedges[corners[0].0 as usize];
        let fan = Fan::new(
            corners.iter().map(|&(_, corner)| (corner, misfits[corner.face()][corner.index()])),
        );
        let split = fan.best_split();
        // A seam against the neighbouring group is the lesser evil.
        let worst = split.as_ref().map_or(0.0, |split| split.gain).max(fan.common_error);
        wedge.fixed &= worst <= glaring;
        splits.extend(split.filter(|_| !wedge.fixed));
    }
    splits.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let needed = splits.partition_point(|split| split.gain > glaring);
    for Split { corners, .. } in &splits[..needed.max(spare).min(splits.len())] {
        let look = surface.wedges[surface.wedge(corners[0]) as usize].look;
        for corner in corners {
            surface.faces[corner.face()].wedges[corner.index()] = surface.wedges.len() as u32;
        }
        surface.wedges.push(Wedge { look, fixed: false });
    }
}

/// Corners to give a normal of their own, and the squared error that this removes.
struct Split {
    corners: Vec<Corner>,
    gain: f32,
}

/// The corners of one wedge.
struct Fan {
    /// Each corner, how its misfit differs from the common one, and its area.
    pulls: Vec<(Corner, Vec3A, f32)>,
    area: f32,
    /// The squared error that changing the wedge as a whole would remove.
    common_error: f32,
}

impl Fan {
    fn new(misfits: impl Iterator<Item = (Corner, Misfit)> + Clone) -> Self {
        let area = misfits.clone().map(|(_, misfit)| misfit.area).sum::<f32>().max(1.0);
        let mean = misfits.clone().map(|(_, misfit)| misfit.residual.normal).sum::<Vec3A>() / area;
        let pull = |(corner, misfit): (Corner, Misfit)| {
            (corner, misfit.residual.normal - mean * misfit.area, misfit.area)
        };
        Self {
            pulls: misfits.map(pull).collect(),
            area,
            common_error: mean.length_squared() * area,
        }
    }

    fn best_split(&self) -> Option<Split> {
        let side = |direction: Vec3A| {
            self.pulls.iter().filter(move |(_, pull, _)| pull.dot(direction) > 0.0)
        };
        let try_direction = |&(_, direction, _): &(Corner, Vec3A, f32)| {
            let (pull, area) =
                side(direction).fold((Vec3A::ZERO, 0.0), |sum, one| (sum.0 + one.1, sum.1 + one.2));
            let weight = area * (self.area - area) / self.area;
            let contrast_squared = pull.length_squared() / (weight * weight);
            (weight > 1.0 + 0.01 * self.area && contrast_squared > LEAST_CREASE * LEAST_CREASE)
                .then_some((contrast_squared * weight, direction))
        };
        let tries = self.pulls.iter().take(MOST_TRIES).filter_map(try_direction);
        let (gain, direction) = tries.max_by(|a, b| a.0.total_cmp(&b.0))?;
        Some(Split { corners: side(direction).map(|&(corner, ..)| corner).collect(), gain })
    }
}

//! Decides which corners at a point share a wedge. Each extra wedge costs a vertex.

use glam::{Vec3A, Vec4};

use super::shading::Misfit;
use super::surface::{Corner, Surface, Wedge};
use crate::bake::bins::counting_sort;
use crate::branchless::push_if;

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

/// Joins wedges whose difference no longer shows on a surface that strays by `deviation`.
pub(super) fn heal(surface: &mut Surface, faces: &[usize], areas: &[f32], deviation: f32) {
    let mut corners = Vec::new();
    let mut distinct: Vec<(u32, u16)> = Vec::new();
    let plain = surface.plain_points(faces.iter().copied());
    for point in (0..surface.points.len() as u32).filter(|&point| !plain[point as usize]) {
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
    faces: &[usize],
    misfits: &[Misfit],
    free_wedges: usize,
    deviation: f32,
) {
    // For each wedge, the squared error that giving every corner its own normal would remove.
    let (mut most, mut used) = (vec![0.0; surface.wedges.len()], vec![false; surface.wedges.len()]);
    for (&face, misfit) in faces.iter().zip(misfits) {
        for (&wedge, pull) in surface.faces[face].wedges.iter().zip(misfit.corners) {
            most[wedge as usize] += Vec3A::from_vec4(pull).length_squared() / (pull.w + 1e-6);
            used[wedge as usize] = true;
        }
    }
    let spare = free_wedges.saturating_sub(used.iter().filter(|&&used| used).count());
    let glaring = (GLARING * deviation).powi(2);

    let mut corners = Vec::new();
    for (&face, misfit) in faces.iter().zip(misfits) {
        for (index, &wedge) in surface.faces[face].wedges.iter().enumerate() {
            let corner = (wedge, (Corner::new(face, index), misfit.corners[index]));
            push_if(&mut corners, corner, (spare > 0) | (most[wedge as usize] > glaring));
        }
    }
    let (corners, starts) = counting_sort(corners.iter().copied(), surface.wedges.len());

    let (mut splits, mut fan) = (Vec::new(), Fan::default());
    for (wedge, ends) in surface.wedges.iter_mut().zip(starts.windows(2)) {
        if ends[0] == ends[1] {
            continue;
        }
        fan.fill(&corners[ends[0] as usize..ends[1] as usize]);
        let split = fan.best_split(if spare > 0 { 0.0 } else { glaring });
        // A seam against the neighbouring group is the lesser evil.
        let worst = split.as_ref().map_or(0.0, |split| split.gain).max(fan.common_error);
        wedge.fixed &= worst <= glaring;
        splits.extend(split.filter(|_| !wedge.fixed));
    }
    splits.sort_by(|a, b| b.gain.total_cmp(&a.gain));
    let needed = splits.partition_point(|split| split.gain > glaring);
    for Split { corners, .. } in &splits[..needed.max(spare).min(splits.len())] {
        let Wedge { look, point, .. } = surface.wedges[surface.wedge(corners[0]) as usize];
        for corner in corners {
            surface.faces[corner.face()].wedges[corner.index()] = surface.wedges.len() as u32;
        }
        surface.wedges.push(Wedge { look, point, fixed: false });
    }
}

/// Corners to give a normal of their own, and the squared error that this removes.
struct Split {
    corners: Vec<Corner>,
    gain: f32,
}

/// The corners of one wedge.
#[derive(Default)]
struct Fan {
    /// Each corner, how its misfit differs from the common one, and its area.
    pulls: Vec<(Corner, Vec3A, f32)>,
    area: f32,
    /// The squared error that changing the wedge as a whole would remove.
    common_error: f32,
}

impl Fan {
    /// From each corner and its part of a [`Misfit`].
    fn fill(&mut self, corners: &[(Corner, Vec4)]) {
        let total: Vec4 = corners.iter().map(|&(_, pull)| pull).sum();
        self.area = total.w.max(1.0);
        let mean = Vec3A::from_vec4(total) / self.area;
        self.common_error = mean.length_squared() * self.area;
        self.pulls.clear();
        self.pulls.extend(
            corners
                .iter()
                .map(|&(corner, pull)| (corner, Vec3A::from_vec4(pull) - mean * pull.w, pull.w)),
        );
    }

    /// Unless none gains more than `least`.
    fn best_split(&self, least: f32) -> Option<Split> {
        let side = |direction: Vec3A| {
            self.pulls.iter().filter(move |(_, pull, _)| pull.dot(direction) > 0.0)
        };
        let try_direction = |&(_, direction, _): &(Corner, Vec3A, f32)| {
            let total = self.pulls.iter().fold(Vec4::ZERO, |total, &(_, pull, area)| {
                let on_side =
                    pull.extend(0.0).dot_into_vec(direction.extend(0.0)).cmpgt(Vec4::ZERO);
                total + Vec4::select(on_side, pull.extend(area), Vec4::ZERO)
            });
            let (pull, area) = (Vec3A::from_vec4(total), total.w);
            let weight = area * (self.area - area) / self.area;
            let contrast_squared = pull.length_squared() / (weight * weight);
            (weight > 1.0 + 0.01 * self.area && contrast_squared > LEAST_CREASE * LEAST_CREASE)
                .then_some((contrast_squared * weight, direction))
        };
        let tries = self.pulls.iter().take(MOST_TRIES).filter_map(try_direction);
        let (gain, direction) =
            tries.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > least)?;
        Some(Split { corners: side(direction).map(|&(corner, ..)| corner).collect(), gain })
    }
}

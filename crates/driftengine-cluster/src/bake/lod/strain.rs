//! How much farther from a face a pose can take a witness.
//!
//! A witness at `x` with weights `w` is shown by the place `y = Σ bᵢ vᵢ` on a face whose corners
//! have weights `wᵢ`. Joints `Mⱼ` part the two by their stretch of `x - y`, and by `Σ Mⱼ hⱼ`, where
//! `hⱼ = Σ bᵢ wᵢⱼ vᵢ - wⱼ y` in homogeneous coordinates. The `hⱼ` add up to zero, so only the
//! differences between joints matter. Strain is the size of that sum when joints differ by a
//! radian or a lever, and `Deformation::write_pose` works out how much more a pose asks for.

use glam::{Vec3, Vec3A, Vec4};

use super::distance::closest_weights;
use super::ring::{Collapse, Ring};
use super::surface::{Corner, NONE, Surface};
use crate::Deformation;
use crate::bake::motion::Motion;
use crate::deform::block_vector;

/// In steps. It keeps errors finite, and collapses in order, when deltas dwarf the mesh.
const MOST_STRAIN: f32 = 1e9;

impl Surface {
    /// A witness's `squared` distance from a `triangle` of these `points`, with its strain added.
    #[inline]
    pub fn strained(
        &self,
        witness: usize,
        points: [u32; 3],
        triangle: [Vec3A; 3],
        squared: f32,
    ) -> f32 {
        let witness = &self.witnesses[witness];
        let Some(motion) = self.motion.as_ref().filter(|_| witness.source != NONE) else {
            return squared;
        };
        let corners = points.map(|point| self.points[point as usize].id);
        if corners.iter().all(|&corner| motion.moves_alike(corner, witness.source)) {
            return squared;
        }
        let weights = closest_weights(triangle, witness.position).0;
        let shown = Place { vertices: corners, triangle, weights };
        (squared.sqrt() + motion.strain(&shown, &Place::at(witness.source))).powi(2)
    }

    /// The most strain between the middle of an edge that a collapse makes, and the faces before
    /// it. A long, thin face can carry a joint's pull far between the witnesses.
    pub fn edge_strain(&self, ring: &Ring, collapse: Collapse) -> f32 {
        let Some(motion) = &self.motion else { return 0.0 };
        let id = |point: u32| self.points[point as usize].id;
        let faces = || ring.corners.iter().chain(&ring.lost).map(|corner| corner.face());
        let mut points = faces().flat_map(|face| self.faces[face].points);
        if points.all(|point| motion.moves_alike(id(point), id(collapse.kept))) {
            return 0.0;
        }
        let strain = |(&corner, &triangle): (&Corner, &[Vec3A; 3])| {
            let middle = triangle[0].midpoint(triangle[2]);
            let before = faces().map(|face| (face, closest_weights(self.triangle(face), middle)));
            let (face, (weights, _)) = before.min_by(|a, b| a.1.1.total_cmp(&b.1.1))?;
            let vertices = self.faces[face].points.map(id);
            let before = Place { vertices, triangle: self.triangle(face), weights };
            let [next, previous] = self.neighbours(corner);
            let vertices = [next, previous, collapse.kept].map(id);
            let after = Place { vertices, triangle, weights: Vec3::new(0.5, 0.0, 0.5) };
            Some(motion.strain(&before, &after))
        };
        ring.corners.iter().zip(&ring.triangles).filter_map(strain).fold(0.0, f32::max)
    }

    /// How far poses part two points, in steps, unless they move alike.
    pub fn parting(&self, a: u32, b: u32) -> Option<f32> {
        let [a, b] = [a, b].map(|point| self.points[point as usize].id);
        let motion = self.motion.as_ref().filter(|motion| !motion.moves_alike(a, b))?;
        Some(motion.strain(&Place::at(a), &Place::at(b)))
    }

    /// Whether two faces follow the same joint most. Separate pieces that do not have no hinge
    /// between them, so no error would cover one standing in for the other.
    pub fn follow_one_joint(&self, a: usize, b: usize) -> bool {
        let [a, b] = [a, b].map(|face| self.points[self.faces[face].points[0] as usize].id);
        self.motion.as_ref().is_none_or(|motion| {
            let [a, b] = [a, b].map(|vertex| motion.shares(vertex).next().map(|share| share.0));
            a == b
        })
    }

    /// A source vertex that moves as all of these `points` do, or [`NONE`].
    pub fn common_source(&self, points: &[u32]) -> u32 {
        let Some(motion) = &self.motion else { return NONE };
        let id = |point: u32| self.points[point as usize].id;
        let alike = points.iter().all(|&point| motion.moves_alike(id(point), id(points[0])));
        if alike { id(points[0]) } else { NONE }
    }
}

impl Motion {
    fn moves_alike(&self, a: u32, b: u32) -> bool {
        self.classes[a as usize] == self.classes[b as usize]
    }

    /// In steps, between two places that coincide at rest.
    fn strain(&self, a: &Place, b: &Place) -> f32 {
        let Deformation { ref morphs, step, max_sway, allowed_wind, joint_count, .. } =
            self.deformation;
        let corners = || a.corners(1.0).chain(b.corners(-1.0));
        let missed = morphs.iter().map(|morph| {
            let delta =
                |(vertex, term): (u32, Vec4)| block_vector(self.delta(morph, vertex)) * term.w;
            (corners().map(delta).sum::<Vec3>() / step).length_squared()
        });
        let mut strain = missed.sum::<f32>().sqrt();
        if max_sway > 0.0 {
            let sway: f32 = corners().map(|(vertex, term)| self.sway(vertex) * term.w).sum();
            strain += sway.abs() * allowed_wind / step;
        }
        if joint_count > 0 {
            strain += self.skin_strain(corners());
        }
        strain.min(MOST_STRAIN)
    }

    fn skin_strain(&self, corners: impl Iterator<Item = (u32, Vec4)>) -> f32 {
        let (mut sums, mut count) = ([(0, Vec4::ZERO); 2 * 3 * 4], 0);
        for (vertex, term) in corners {
            for (joint, share) in self.shares(vertex) {
                let index = sums[..count].iter().position(|sum| sum.0 == joint).unwrap_or(count);
                count = count.max(index + 1);
                sums[index] = (joint, sums[index].1 + term * share);
            }
        }
        let size = |&(joint, sum): &(usize, Vec4)| {
            sum.truncate().length() + self.levers[joint] * sum.w.abs()
        };
        0.5 * sums[..count].iter().map(size).sum::<f32>()
    }
}

/// A place on a triangle whose corners move like these source `vertices`.
struct Place {
    vertices: [u32; 3],
    triangle: [Vec3A; 3],
    weights: Vec3,
}

impl Place {
    fn at(vertex: u32) -> Self {
        Self { vertices: [vertex; 3], triangle: [Vec3A::ZERO; 3], weights: Vec3::X }
    }

    /// The corners that count, each with its homogeneous offset times its weight and `sign`.
    fn corners(&self, sign: f32) -> impl Iterator<Item = (u32, Vec4)> {
        let edges = self.triangle.map(|corner| corner - self.triangle[0]);
        let place = edges[1] * self.weights.y + edges[2] * self.weights.z;
        (0..3).filter(|&at| self.weights[at] != 0.0).map(move |at| {
            (self.vertices[at], (edges[at] - place).extend(1.0) * (sign * self.weights[at]))
        })
    }
}

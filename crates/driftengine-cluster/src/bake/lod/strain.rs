//! How much farther from a face a pose can take a witness.
//!
//! A witness at `x` with weights `w` is shown by the place `y = Σ bᵢ vᵢ` on a face whose corners
//! have weights `wᵢ`. Joints `Mⱼ` part the two by their stretch of `x - y`, and by `Σ Mⱼ hⱼ`, where
//! `hⱼ = Σ bᵢ wᵢⱼ vᵢ - wⱼ y` in homogeneous coordinates. The `hⱼ` add up to zero, so only the
//! differences between joints matter. Strain is the size of that sum when joints differ by a
//! radian or a lever, and `Deformation::write_pose` works out how much more a pose asks for.

use glam::{Vec3, Vec3A, Vec4};

use super::distance::closest_weights;
use super::surface::{NONE, Surface};
use crate::bake::motion::Motion;
use crate::deform::block_vector;

/// In steps. Its square stays finite, even times an area.
const MOST_STRAIN: f32 = 1e10;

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
        (squared.sqrt() + motion.strain(witness.source, corners, triangle, weights)).powi(2)
    }

    /// How far poses part two points, in steps, unless they move alike.
    pub fn parting(&self, a: u32, b: u32) -> Option<f32> {
        let [a, b] = [a, b].map(|point| self.points[point as usize].id);
        let motion = self.motion.as_ref().filter(|motion| !motion.moves_alike(a, b))?;
        Some(motion.strain(a, [b; 3], [Vec3A::ZERO; 3], Vec3::X))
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

    /// In steps, between the vertex `source` and a place on a triangle.
    fn strain(&self, source: u32, corners: [u32; 3], triangle: [Vec3A; 3], weights: Vec3) -> f32 {
        let [a, b, c] = corners.map(|corner| self.deltas(corner).map(block_vector));
        let shown =
            a.zip(b).zip(c).map(|((a, b), c)| a * weights.x + b * weights.y + c * weights.z);
        let missed = shown
            .zip(self.deltas(source).map(block_vector))
            .map(|(shown, delta)| ((shown - delta) / self.deformation.step).length_squared());
        let mut strain = missed.sum::<f32>().sqrt();
        if self.deformation.max_sway > 0.0 {
            let sway = Vec3::from(corners.map(|corner| self.sway(corner) - self.sway(source)));
            strain +=
                sway.dot(weights).abs() * self.deformation.allowed_wind / self.deformation.step;
        }
        if self.deformation.joint_count > 0 {
            strain += self.skin_strain(source, corners, triangle, weights);
        }
        strain.min(MOST_STRAIN)
    }

    fn skin_strain(&self, source: u32, corners: [u32; 3], at: [Vec3A; 3], weights: Vec3) -> f32 {
        let (mut sums, mut count) = ([(0, Vec4::ZERO); 16], 0);
        let mut add = |vertex: u32, term: Vec4| {
            for (joint, share) in self.shares(vertex) {
                let index = sums[..count].iter().position(|sum| sum.0 == joint).unwrap_or(count);
                count = count.max(index + 1);
                sums[index] = (joint, sums[index].1 + term * share);
            }
        };
        let edges = at.map(|corner| corner - at[0]);
        let place = edges[1] * weights.y + edges[2] * weights.z;
        add(source, Vec4::NEG_W);
        for ((corner, edge), weight) in corners.into_iter().zip(edges).zip(weights.to_array()) {
            add(corner, (edge - place).extend(1.0) * weight);
        }
        let size = |&(joint, sum): &(usize, Vec4)| {
            sum.truncate().length() + self.levers[joint] * sum.w.abs()
        };
        0.5 * sums[..count].iter().map(size).sum::<f32>()
    }
}

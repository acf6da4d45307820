//! Morphing and skinning on the CPU: the reference for every faster version.

use glam::{Affine3A, Mat3A, Vec3, Vec3A};

use crate::Mesh;

/// One shape that a mesh can blend towards, as differences from the mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MorphTarget {
    /// For each vertex, what a weight of 1 adds to its position.
    pub positions: Vec<Vec3>,
    /// For each vertex, what a weight of 1 adds to its unit normal. A generated normal ignores it.
    pub normals: Option<Vec<Vec3>>,
}

impl Mesh {
    /// How many joint transforms a pose needs: one more than the highest index in `joints`,
    /// whatever its weight, or 0 with no joints.
    pub fn joint_count(&self) -> usize {
        let highest = self.joints.iter().flatten().flatten().max();
        highest.map_or(0, |&joint| usize::from(joint) + 1)
    }

    /// The mesh morphed and then skinned, with no joints or targets left.
    ///
    /// A missing joint is the identity, and a missing morph weight is 0. Each vertex takes the
    /// weighted mean of its joints' matrices, and its normal that mean's inverse transpose.
    /// Normals and tangents come out of unit length, but zero ones stay zero.
    pub fn posed(&self, joints: &[Affine3A], morph_weights: &[f32]) -> Self {
        let mut posed = Self { joints: None, weights: None, ..self.clone() };
        posed.morph_targets = Vec::new();
        posed.positions = self.posed_positions(joints, morph_weights);
        for (vertex, normal) in posed.normals.iter_mut().flatten().enumerate() {
            let Some(unit) = normal.try_normalize() else { continue };
            let morphed = unit + self.morph(vertex, morph_weights, |t| t.normals.as_deref());
            let matrix = normal_matrix(self.skinning(vertex, joints).matrix3);
            *normal = (matrix * morphed).normalize_or_zero();
        }
        for (vertex, tangent) in posed.tangents.iter_mut().flatten().enumerate() {
            let matrix = self.skinning(vertex, joints).matrix3;
            let direction = (matrix * tangent.truncate()).normalize_or_zero();
            *tangent = direction.extend(tangent.w * handedness(matrix));
        }
        posed
    }

    pub(crate) fn posed_positions(&self, joints: &[Affine3A], morph_weights: &[f32]) -> Vec<Vec3> {
        let pose = |(vertex, &position): (usize, &Vec3)| {
            let morphed = position + self.morph(vertex, morph_weights, |t| Some(&t.positions));
            self.skinning(vertex, joints).transform_point3(morphed)
        };
        self.positions.iter().enumerate().map(pose).collect()
    }

    fn morph(
        &self,
        vertex: usize,
        weights: &[f32],
        deltas: impl Fn(&MorphTarget) -> Option<&[Vec3]>,
    ) -> Vec3 {
        (self.morph_targets.iter().zip(weights))
            .filter(|&(_, &weight)| weight != 0.0)
            .filter_map(|(target, &weight)| Some(*deltas(target)?.get(vertex)? * weight))
            .sum()
    }

    fn skinning(&self, vertex: usize, joints: &[Affine3A]) -> Affine3A {
        let indices = self.joints.as_ref().and_then(|all| all.get(vertex));
        let weights = self.weights.as_ref().and_then(|all| all.get(vertex));
        let Some((indices, weights)) = indices.zip(weights).filter(|(_, w)| w.element_sum() > 0.0)
        else {
            return Affine3A::IDENTITY;
        };
        let mut mean = Affine3A::ZERO;
        for (&index, share) in indices.iter().zip((*weights / weights.element_sum()).to_array()) {
            if share != 0.0 {
                let joint = joints.get(usize::from(index)).unwrap_or(&Affine3A::IDENTITY);
                mean.matrix3 += joint.matrix3 * share;
                mean.translation += joint.translation * share;
            }
        }
        mean
    }
}

/// A positive multiple of the inverse transpose, which also exists for a singular matrix.
fn normal_matrix(matrix: Mat3A) -> Mat3A {
    let [x, y, z]: [Vec3A; 3] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y)) * handedness(matrix)
}

fn handedness(matrix: Mat3A) -> f32 {
    if matrix.determinant() < 0.0 { -1.0 } else { 1.0 }
}

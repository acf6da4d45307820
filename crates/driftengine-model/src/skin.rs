//! Skeletons.

use glam::{Affine3A, DAffine3, DVec3};

/// Enough for 16-bit positions that span a centimetre.
const LEAST_SCALE: f64 = 1.0 / (1 << 24) as f64;

/// The nodes that a mesh's joint indices stand for.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// For each joint, an index into [`Model::nodes`](crate::Model::nodes).
    pub joints: Vec<usize>,
    /// For each joint, the transform from the mesh to that joint as it was when they were bound.
    pub inverse_binds: Vec<DAffine3>,
}

impl Skin {
    /// A frame that goes with the skeleton, and the joints within it. `None` if a joint has no place.
    ///
    /// The frame never turns, and no joint can make it singular. It mirrors when most joints do,
    /// which keeps front faces in front.
    pub(crate) fn pose(&self, world: &[Option<DAffine3>]) -> Option<(DAffine3, Vec<Affine3A>)> {
        let joints: Vec<DAffine3> = (self.joints.iter().enumerate())
            .map(|(joint, &node)| Some((*world.get(node)?)? * *self.inverse_binds.get(joint)?))
            .collect::<Option<_>>()?;
        let origin = joints.iter().map(|joint| joint.translation).find(|at| at.is_finite());
        let mirrored = joints.iter().filter(|joint| joint.matrix3.determinant() < 0.0).count();
        let flip = if 2 * mirrored > joints.len() { -1.0 } else { 1.0 };
        let frame = DAffine3::from_translation(origin.unwrap_or_default())
            * DAffine3::from_scale(DVec3::new(flip, 1.0, 1.0) * shared_scale(&joints));
        let to_frame = frame.inverse();
        let narrow = |joint: DAffine3| {
            Affine3A::from_mat3_translation(joint.matrix3.as_mat3(), joint.translation.as_vec3())
        };
        Some((frame, joints.into_iter().map(|joint| narrow(to_frame * joint)).collect()))
    }
}

/// How much all of the joints shrink the mesh, as a power of two, so that dividing by it is exact.
///
/// Quantised positions and skeletons in centimetres leave their units to the joints. A renderer
/// scales errors and bounds by the frame, and would take them for that many times larger.
fn shared_scale(joints: &[DAffine3]) -> f64 {
    let axes = joints.iter().flat_map(|joint| [0, 1, 2].map(|axis| joint.matrix3.col(axis)));
    let longest = axes.map(DVec3::length_squared).fold(0.0, f64::max).sqrt();
    if longest > 0.0 { longest.log2().round().exp2().clamp(LEAST_SCALE, 1.0) } else { 1.0 }
}

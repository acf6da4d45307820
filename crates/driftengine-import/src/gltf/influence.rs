//! The joints and weights of a primitive's vertices.

use glam::Vec4;

use super::accessor::Accessor;
use crate::error::{Cause, malformed};

/// For each vertex, the four heaviest joints so far.
pub(super) struct Influences {
    pub joints: Vec<[u16; 4]>,
    pub weights: Vec<Vec4>,
}

impl Influences {
    pub const VERTEX_BYTES: usize = size_of::<[u16; 4]>() + size_of::<Vec4>();

    pub fn none(vertices: usize) -> Self {
        Self { joints: vec![[0; 4]; vertices], weights: vec![Vec4::ZERO; vertices] }
    }

    /// Adds a set of four. A joint with no weight is dropped: exporters leave any number there.
    pub fn add(
        &mut self,
        joints: &Accessor,
        weights: &Accessor,
        vertices: &[u32],
    ) -> Result<(), Cause> {
        let kept = self.joints.iter_mut().zip(&mut self.weights);
        for ((kept_joints, kept_weights), &vertex) in kept.zip(vertices) {
            let set = joints.get::<4>(vertex as usize).into_iter();
            for (joint, weight) in set.zip(weights.get::<4>(vertex as usize)) {
                let lightest = kept_weights.min_position();
                if weight > kept_weights[lightest] {
                    if f32::from(joint as u16) != joint {
                        return Err(malformed!(
                            "vertex {vertex} uses joint {joint}, which no skin can have"
                        ));
                    }
                    (kept_joints[lightest], kept_weights[lightest]) = (joint as u16, weight);
                }
            }
        }
        Ok(())
    }
}

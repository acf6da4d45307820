//! What can be wrong with the input.

use glam::UVec2;

use crate::{Aabb, MAX_COORDINATE, MAX_SIDE};

/// Why a call was refused. A refused call never makes anything hidden.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum OcclusionError {
    /// A side of the buffer is 0 or above [`MAX_SIDE`].
    #[error("the buffer's size is {0}, and both sides must be from 1 to {MAX_SIDE}")]
    Size(UVec2),
    /// The view-projection is singular or not finite.
    #[error("the view-projection is singular or not finite")]
    ViewProjection,
    /// An occluder's model matrix is projective or not finite.
    #[error("the occluder's model matrix is not finite and affine")]
    Model,
    /// An occluder's box is inverted or not finite.
    #[error("the occluder's box from {} to {} is inverted or not finite", .0.min, .0.max)]
    Bounds(Aabb),
    /// An occluder reaches past [`MAX_COORDINATE`].
    #[error("the occluder reaches more than {MAX_COORDINATE:e} units from the origin")]
    TooFar,
    /// A mesh's position, the one with this index, is not finite.
    #[error("position {0} of the mesh is not finite")]
    Position(usize),
    /// A mesh has this many indices, which is not a whole number of triangles.
    #[error("the mesh has {0} indices, which is not a multiple of 3")]
    IndexCount(usize),
    /// A mesh's index names no position.
    #[error("the mesh uses index {index}, and has {positions} positions")]
    Index {
        /// The index.
        index: u32,
        /// How many positions there are.
        positions: usize,
    },
    /// The slices of a batch differ in length.
    #[error("a batch of {bounds} bounds was given a slice of length {other}")]
    BatchLength {
        /// How many bounds there are.
        bounds: usize,
        /// The length of the matrices or of the results.
        other: usize,
    },
}

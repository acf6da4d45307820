//! The limit on what a file's poses take.
//!
//! Every instance has joints and morph weights of its own, so they grow as the product of two
//! counts that each cost the file next to nothing.

use driftengine_cluster::{ClusterMesh, layout::Block};
use driftengine_model::Model;
use glam::Affine3A;

/// What the poses of any file may take.
const ALLOWANCE: u64 = 256 << 20;
/// What each of its bytes adds.
const EXPANSION: u64 = 1024;

/// A file's instances have more joints and morph weights than one of its length may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "the joints and morph weights of its instances take {} MiB, and the limit for a file of its \
     size is {} MiB",
    .bytes >> 20,
    .limit >> 20
)]
pub struct PosesTooLarge {
    /// What they take.
    pub bytes: u64,
    /// The most that they may.
    pub limit: u64,
}

/// What a pose of a baked mesh takes on the GPU.
pub(crate) fn record_bytes(mesh: &ClusterMesh) -> u64 {
    mesh.deformation().map_or(0, |of| (of.pose_blocks() * size_of::<Block>()) as u64)
}

/// Checks one pose of a valid model, and the [`record_bytes`] of as many meshes as are known, against
/// a file's `length`. A mesh has a record for its rest pose, and one for each instance.
pub(crate) fn check(model: &Model, records: &[u64], length: u64) -> Result<(), PosesTooLarge> {
    let of_nodes = model.nodes.iter().filter_map(|node| {
        let mesh = node.mesh?;
        let joints = node.skin.map_or(0, |skin| model.skins[skin].joints.len());
        let targets = model.meshes[mesh].mesh.morph_targets.len();
        let posed = joints * size_of::<Affine3A>() + targets * size_of::<f32>();
        // A node's joints are worked out even if it has no copies.
        let copies = node.instances.as_ref().map_or(1, |copies| copies.len().max(1));
        Some((posed as u64 + records.get(mesh).unwrap_or(&0)).saturating_mul(copies as u64))
    });
    let bytes = of_nodes.chain(records.iter().copied()).fold(0, u64::saturating_add);
    let limit = length.saturating_mul(EXPANSION).saturating_add(ALLOWANCE);
    if bytes <= limit { Ok(()) } else { Err(PosesTooLarge { bytes, limit }) }
}

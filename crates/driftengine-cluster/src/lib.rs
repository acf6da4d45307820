//! Bakes meshes into packed clusters with a crack-free LOD graph.

pub mod layout;
mod packed;

pub use packed::{Bounds, ClusterMesh};

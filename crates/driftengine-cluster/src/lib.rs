//! Bakes meshes into packed clusters with a crack-free LOD graph.

mod attribute;
mod bake;
mod decode;
pub mod layout;
mod packed;
mod pool;

pub use bake::BakeError;
pub use decode::ClusterRef;
pub use packed::{Bounds, ClusterMesh};
pub use pool::{Pool, PoolFull, PooledMesh};

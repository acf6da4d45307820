//! Bakes meshes into packed clusters with a crack-free LOD graph.
//!
//! A cluster is up to 128 triangles of one material. Clusters are simplified in groups, and each
//! group knows how far its simplified form strays from the source. To draw a mesh within some
//! error, take the clusters of every group whose error is greater, except those that were
//! themselves made from such a group. Those clusters always meet without cracks, in any
//! pose that a [`Deformation`] gives them.
//!
//! ```
//! use driftengine_cluster::ClusterMesh;
//! use driftengine_cluster::model::shapes;
//!
//! let mesh = ClusterMesh::bake(&shapes::sphere(4))?;
//!
//! let triangles_within = |error: f32| -> u32 {
//!     mesh.cut(|group| group.error > error).map(|cluster| cluster.header.triangles()).sum()
//! };
//! assert_eq!(triangles_within(0.0), 5120);
//! # #[cfg(feature = "bake")]
//! assert!(triangles_within(0.05) < 500);
//! # Ok::<(), driftengine_cluster::BakeError>(())
//! ```

mod assemble;
mod attributes;
mod bake;
mod bits;
mod branchless;
mod codec;
mod decode;
mod deform;
pub mod layout;
mod packed;
mod pool;
mod pose;
mod pose_words;
mod unbake;
mod unpacked;

pub use assemble::{Malformed, MeshSummary, PageEntry};
pub use attributes::VertexDetails;
pub use bake::BakeError;
pub use decode::ClusterRef;
pub use deform::{PosedVertex, posed_direction};
pub use driftengine_model as model;
pub use glam;
pub use packed::{Bounds, ClusterMesh};
pub use pool::{PlacedPages, Pool, PoolFull, PooledMesh, Wish};
pub use pose::{Deformation, PoseError, PosedBounds};
pub use unpacked::{ClusterHead, Field, Unpacked};

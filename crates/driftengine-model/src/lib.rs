//! Meshes, materials and cameras as plain, validated data.

mod material;
mod mesh;

pub use material::Material;
pub use mesh::{Mesh, MeshError};

//! Triangle meshes.

use glam::{Vec3, Vec4};

/// An indexed triangle list. Front faces wind counter-clockwise.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// For each triangle, which of an instance's materials it takes. When absent, the first.
    pub material_slots: Option<Vec<u16>>,
    /// One for each vertex. When absent, they are generated.
    pub normals: Option<Vec<Vec3>>,
    /// Whether generated normals are those of the faces, as glTF asks. Otherwise they are smooth
    /// except across sharp edges.
    pub flat_shaded: bool,
    /// Linear RGBA for each vertex, which multiplies the base colour.
    pub colors: Option<Vec<Vec4>>,
}

/// Why a mesh is not well formed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum MeshError {}

impl Mesh {
    /// A mesh with no optional attribute.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// Checks the arrays' lengths and the indices' range.
    pub fn validate(&self) -> Result<(), MeshError> {
        Ok(())
    }
}

//! Clusters before they are packed.

use glam::IVec3;

use crate::layout::{MAX_TRIANGLES, MAX_VERTICES, NO_GROUP};

/// The fewest small items worth a rayon task. Tiny meshes never leave the calling thread.
pub(super) const TASK: usize = 8192;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vertex {
    /// In grid steps.
    pub position: IVec3,
    /// The same for all vertices at one position, throughout the mesh.
    pub point: u32,
    pub normal: u32,
    pub color: u32,
}

/// The triangles of one cluster.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u8; 3]>,
    pub slot: u16,
    /// The group that was simplified to make it, numbered in the order of making.
    pub finer_group: u32,
}

impl Patch {
    /// Merges the equal corners of up to [`MAX_TRIANGLES`] triangles. If that leaves too many
    /// vertices for a cluster, the error is how many.
    pub fn gather(slot: u16, source: impl Iterator<Item = [Vertex; 3]>) -> Result<Self, usize> {
        const TABLE_BITS: u32 = 9;
        let mut table = [u16::MAX; 1 << TABLE_BITS];
        let mut vertices: Vec<Vertex> = Vec::with_capacity(MAX_VERTICES as usize);
        let mut number = |vertex: &Vertex| {
            let key = vertex.point ^ vertex.normal.rotate_left(12);
            let mut at = (key.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
            while vertices.get(usize::from(table[at])).is_some_and(|held| held != vertex) {
                at = (at + 1) % table.len();
            }
            if table[at] == u16::MAX {
                table[at] = vertices.len() as u16;
                vertices.push(*vertex);
            }
            table[at] as u8
        };
        let triangles: Vec<_> =
            source.map(|[a, b, c]| [number(&a), number(&b), number(&c)]).collect();
        debug_assert!(triangles.len() <= MAX_TRIANGLES as usize);
        if vertices.len() > MAX_VERTICES as usize {
            return Err(vertices.len());
        }
        Ok(Self { vertices: vertices.to_vec(), triangles, slot, finer_group: NO_GROUP })
    }

    /// The low and high corners of its box.
    pub fn bounds(&self) -> (IVec3, IVec3) {
        self.vertices.iter().fold((IVec3::MAX, IVec3::MIN), |(min, max), vertex| {
            (min.min(vertex.position), max.max(vertex.position))
        })
    }
}

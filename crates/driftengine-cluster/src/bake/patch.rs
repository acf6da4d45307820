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
    /// Merges equal corners. `None` if the triangles or vertices are too many for one cluster.
    pub fn gather(slot: u16, source: impl ExactSizeIterator<Item = [Vertex; 3]>) -> Option<Self> {
        const TABLE_BITS: u32 = 9;
        const EMPTY: u8 = u8::MAX;
        if source.len() > MAX_TRIANGLES as usize {
            return None;
        }
        let mut table = [EMPTY; 1 << TABLE_BITS];
        let mut vertices = [Vertex::default(); MAX_VERTICES as usize];
        let mut count = 0;
        let mut number = |vertex: Vertex| {
            let key = vertex.point ^ vertex.normal.rotate_left(12);
            let mut at = (key.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
            while table[at] != EMPTY && vertices[usize::from(table[at])] != vertex {
                at = (at + 1) % table.len();
            }
            if table[at] == EMPTY {
                *vertices.get_mut(count)? = vertex;
                table[at] = count as u8;
                count += 1;
            }
            Some(table[at])
        };
        let mut triangles = Vec::with_capacity(source.len());
        for [a, b, c] in source {
            triangles.push([number(a)?, number(b)?, number(c)?]);
        }
        Some(Self { vertices: vertices[..count].to_vec(), triangles, slot, finer_group: NO_GROUP })
    }

    /// The low and high corners of its box.
    pub fn bounds(&self) -> (IVec3, IVec3) {
        self.vertices.iter().fold((IVec3::MAX, IVec3::MIN), |(min, max), vertex| {
            (min.min(vertex.position), max.max(vertex.position))
        })
    }
}

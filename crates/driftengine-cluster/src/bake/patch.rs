//! Clusters before they are packed.

use glam::IVec3;

use super::column::Column;
use super::encode;
use crate::layout::{MAX_GROUP_CLUSTERS, MAX_TRIANGLES, MAX_VERTICES, NO_GROUP, PAGE_BLOCKS};

/// The fewest small items worth a rayon task. Tiny meshes never leave the calling thread.
pub(super) const TASK: usize = 8192;
/// Any group of clusters this large fits in a page.
const MOST_BLOCKS: u32 = PAGE_BLOCKS / MAX_GROUP_CLUSTERS;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Vertex {
    /// In grid steps.
    pub position: IVec3,
    /// The same for all vertices at one position that move alike, throughout the mesh.
    pub point: u32,
    pub normal: u32,
    pub color: u32,
}

/// The triangles of one cluster.
#[derive(Clone, Debug)]
pub(super) struct Patch {
    pub vertices: Vec<Vertex>,
    /// All that its mesh has, with a row for each vertex.
    pub columns: Vec<Column>,
    pub triangles: Vec<[u8; 3]>,
    pub slot: u16,
    /// The group that was simplified to make it, numbered in the order of making.
    pub finer_group: u32,
}

impl Patch {
    /// Merges the equal corners of up to [`MAX_TRIANGLES`] triangles, which come with their rows
    /// of `columns`. If that is too much for a cluster, the error is its size in vertices.
    pub fn gather(
        slot: u16,
        columns: &[Column],
        source: impl Iterator<Item = ([Vertex; 3], [u32; 3])>,
    ) -> Result<Self, usize> {
        const TABLE_BITS: u32 = 9;
        let mut table = [u16::MAX; 1 << TABLE_BITS];
        let mut vertices: Vec<Vertex> = Vec::with_capacity(MAX_VERTICES as usize);
        let mut rows = [0; 3 * MAX_TRIANGLES as usize];
        let same = |a: u32, b: u32| {
            columns.iter().all(|column| column.values[a as usize] == column.values[b as usize])
        };
        let mut number = |vertex: &Vertex, row: u32| {
            let key = vertex.point ^ vertex.normal.rotate_left(12);
            let mut at = (key.wrapping_mul(0x9e37_79b1) >> (32 - TABLE_BITS)) as usize;
            while vertices
                .get(usize::from(table[at]))
                .is_some_and(|held| held != vertex || !same(rows[usize::from(table[at])], row))
            {
                at = (at + 1) % table.len();
            }
            if table[at] == u16::MAX {
                table[at] = vertices.len() as u16;
                rows[vertices.len()] = row;
                vertices.push(*vertex);
            }
            table[at] as u8
        };
        let triangles: Vec<_> = source
            .map(|([a, b, c], [i, j, k])| [number(&a, i), number(&b, j), number(&c, k)])
            .collect();
        debug_assert!(triangles.len() <= MAX_TRIANGLES as usize);
        if vertices.len() > MAX_VERTICES as usize {
            return Err(vertices.len());
        }
        let columns = columns.iter().map(|column| column.select(&rows[..vertices.len()])).collect();
        let patch =
            Self { vertices: vertices.to_vec(), columns, triangles, slot, finer_group: NO_GROUP };
        match encode::most_blocks(&patch) {
            ..=MOST_BLOCKS => Ok(patch),
            blocks => Err((blocks * MAX_VERTICES).div_ceil(MOST_BLOCKS) as usize),
        }
    }

    /// The low and high corners of its box.
    pub fn bounds(&self) -> (IVec3, IVec3) {
        self.vertices.iter().fold((IVec3::MAX, IVec3::MIN), |(min, max), vertex| {
            (min.min(vertex.position), max.max(vertex.position))
        })
    }
}

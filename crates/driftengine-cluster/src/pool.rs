//! The one buffer of blocks that holds every mesh of a scene.

use std::{collections::VecDeque, ops::Range, sync::Arc};

use range_alloc::RangeAllocator;

use crate::{
    ClusterMesh,
    layout::{Block, GROUP_BLOCKS, Group},
};

/// A material's address shares a word with three flags.
const MOST_BLOCKS: u64 = 1 << 29;
const BLOCK_BYTES: u64 = size_of::<Block>() as u64;
/// Decoding reads one word past the bits that it wants.
const PADDING: u32 = 1;

/// The pool has no room for something.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{wanted} bytes of geometry do not fit beside {used} in this device's {limit}")]
pub struct PoolFull {
    /// The bytes that were asked for.
    pub wanted: u64,
    /// The bytes in use.
    pub used: u64,
    /// The most that the pool holds.
    pub limit: u64,
}

/// Where a mesh lies in a [`Pool`].
#[derive(Debug)]
pub struct PooledMesh {
    groups: Range<u32>,
    pages: Vec<Range<u32>>,
}

impl PooledMesh {
    /// The address of its first [`Group`].
    pub fn groups(&self) -> u32 {
        self.groups.start
    }
}

#[derive(Debug)]
enum Contents {
    Page(Arc<ClusterMesh>, usize),
    Blocks(Vec<Block>),
}

/// Hands out addresses, and remembers what has yet to be written to them.
///
/// A cluster's address is its id: no other in the scene has it.
#[derive(Debug)]
pub struct Pool {
    allocator: RangeAllocator<u32>,
    end: u32,
    used: u32,
    unwritten: VecDeque<(u32, Contents)>,
}

impl Pool {
    /// An empty pool that may grow to `limit` bytes.
    pub fn new(limit: u64) -> Self {
        let blocks = (limit / BLOCK_BYTES).min(MOST_BLOCKS) as u32;
        let allocator = RangeAllocator::new(0..blocks.saturating_sub(PADDING));
        Self { allocator, end: 0, used: 0, unwritten: VecDeque::new() }
    }

    /// The bytes in use.
    pub fn used_bytes(&self) -> u64 {
        u64::from(self.used) * BLOCK_BYTES
    }

    /// The size that the buffer must have, in bytes.
    pub fn buffer_bytes(&self) -> u64 {
        u64::from(self.end + PADDING) * BLOCK_BYTES
    }

    /// Places a mesh's pages and its groups, whose addresses it rebases. On failure nothing changes.
    pub fn insert_mesh(&mut self, mesh: &Arc<ClusterMesh>) -> Result<PooledMesh, PoolFull> {
        let group_blocks = mesh.groups().len() * GROUP_BLOCKS as usize;
        let mut pages = self.allocate(mesh.pages().iter().map(Vec::len).chain([group_blocks]))?;
        let groups = pages.pop().unwrap_or_default();
        for (index, page) in pages.iter().enumerate() {
            self.unwritten.push_back((page.start, Contents::Page(mesh.clone(), index)));
        }
        let rebase = |(group, &page): (&Group, &u32)| Group {
            clusters: pages[page as usize].start + group.clusters,
            ..*group
        };
        let rebased: Vec<Group> =
            mesh.groups().iter().zip(mesh.group_pages()).map(rebase).collect();
        self.write(groups.start, bytemuck::pod_collect_to_vec(&rebased));
        Ok(PooledMesh { groups, pages })
    }

    /// Frees a mesh's ranges for reuse.
    pub fn remove_mesh(&mut self, mesh: PooledMesh) {
        for range in mesh.pages.into_iter().chain([mesh.groups]) {
            self.remove(range);
        }
    }

    /// Places any other record.
    pub fn insert(&mut self, blocks: Vec<Block>) -> Result<Range<u32>, PoolFull> {
        let range = self.allocate([blocks.len()].into_iter())?.remove(0);
        self.write(range.start, blocks);
        Ok(range)
    }

    /// Replaces blocks of a range that [`Pool::insert`] gave.
    pub fn write(&mut self, address: u32, blocks: Vec<Block>) {
        if !blocks.is_empty() {
            self.unwritten.push_back((address, Contents::Blocks(blocks)));
        }
    }

    /// Frees a range that [`Pool::insert`] gave.
    pub fn remove(&mut self, range: Range<u32>) {
        if !range.is_empty() {
            self.used -= range.end - range.start;
            self.allocator.free_range(range);
        }
    }

    /// Passes each waiting write to `write`, with its address, in the order they must happen.
    pub fn flush(&mut self, mut write: impl FnMut(u32, &[Block])) {
        for (address, contents) in self.unwritten.drain(..) {
            match &contents {
                Contents::Page(mesh, page) => write(address, &mesh.pages()[*page]),
                Contents::Blocks(blocks) => write(address, blocks),
            }
        }
    }

    /// All of the ranges or none.
    fn allocate(
        &mut self,
        lengths: impl Iterator<Item = usize> + Clone,
    ) -> Result<Vec<Range<u32>>, PoolFull> {
        let mut ranges = Vec::new();
        for length in lengths.clone() {
            let length = u32::try_from(length).unwrap_or(u32::MAX);
            let range = if length == 0 { Ok(0..0) } else { self.allocator.allocate_range(length) };
            let Ok(range) = range else {
                ranges.into_iter().for_each(|range| self.remove(range));
                return Err(PoolFull {
                    wanted: lengths.sum::<usize>() as u64 * BLOCK_BYTES,
                    used: self.used_bytes(),
                    limit: u64::from(self.allocator.initial_range().end) * BLOCK_BYTES,
                });
            };
            self.used += length;
            ranges.push(range);
        }
        self.end = ranges.iter().fold(self.end, |end, range| end.max(range.end));
        Ok(ranges)
    }
}

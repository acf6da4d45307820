//! How long the queues of large triangles are.

use driftengine_cluster::layout::MAX_TRIANGLES;
use driftengine_cull::capacity::{Lengths, SceneTotals};
use glam::UVec2;

use crate::layout::{LARGE_WORDS, LargeCounters, TILE_ROW_BITS, TILE_ROWS};

/// For a triangle and for a tile, each of which has room in both phases.
const ENTRY_BYTES: [u32; 2] = [2 * 4 * LARGE_WORDS, 2 * 4];
/// A tile's word can name no more triangles than fit in this.
const MOST_BYTES: u64 = (ENTRY_BYTES[0] as u64) << (32 - TILE_ROW_BITS);

/// The large triangles, and their tiles, that each phase can queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LargeCapacity(pub Lengths<2>);

impl Default for LargeCapacity {
    fn default() -> Self {
        Self(Lengths([0; 2]))
    }
}

fn demand([early, late]: &[LargeCounters; 2]) -> [u32; 2] {
    let tiles = |phase: &LargeCounters| phase.wide_tiles.saturating_add(phase.narrow_tiles);
    [early.triangles.max(late.triangles), tiles(early).max(tiles(late))]
}

impl LargeCapacity {
    /// The size of the buffer, counters included.
    pub fn bytes(&self) -> u64 {
        size_of::<[LargeCounters; 2]>() as u64 + self.0.bytes(ENTRY_BYTES)
    }

    /// Whether nothing was left out of the frame that gave `counters`.
    pub fn held(&self, counters: &[LargeCounters; 2]) -> bool {
        self.0.hold(&demand(counters))
    }

    /// Grows as [`Capacity::fit`](driftengine_cull::capacity::Capacity::fit) does, for a picture
    /// of `size`.
    pub fn fit(
        &mut self,
        scene: SceneTotals,
        size: UVec2,
        counters: &[LargeCounters; 2],
        first_guess: Option<u32>,
        limit: u64,
    ) -> f32 {
        let pixels = u64::from(size.element_product()).max(1 << 19);
        let triangles = (scene.clusters * u64::from(MAX_TRIANGLES)).min(pixels / 16);
        let tiles = (triangles * u64::from(size.y.div_ceil(TILE_ROWS))).min(pixels);
        let guess = [triangles, tiles].map(|ample| first_guess.unwrap_or(ample as u32));
        let limit = limit.min(MOST_BYTES).saturating_sub(Self::default().bytes()).max(1);
        self.0.fit(guess, demand(counters), ENTRY_BYTES, limit)
    }
}

//! The lengths of all of a drawing's queues, and what its frames ask of them.

use bytemuck::{Pod, Zeroable};
use driftengine_cull::{
    capacity::{Capacity, Lengths, SceneTotals},
    layout::{Counters, Surfaces},
};
use glam::UVec2;

use crate::{
    capacity::LargeCapacity,
    layout::{FRAGMENT_WORDS, LargeCounters, head_bytes},
};

/// The most memory that blended fragments take, on any device.
const MOST_FRAGMENT_BYTES: u64 = 512 << 20;

/// What a frame asked for, whether or not it fitted.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Demand {
    pub(crate) cull: Counters,
    /// For each kind of surface.
    pub(crate) large: [[LargeCounters; 2]; 3],
    pub(crate) fragments: u32,
}

/// What a frame has to work within.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Budget {
    pub(crate) cull: Capacity,
    pub(crate) large: [LargeCapacity; 3],
    pub(crate) fragments: Lengths<1>,
    /// The fragments' buffer can grow no further.
    fragments_capped: bool,
}

/// What a budget is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Workload<'a> {
    pub(crate) scene: SceneTotals,
    pub(crate) size: UVec2,
    pub(crate) surfaces: &'a [Surfaces],
    pub(crate) first_guess: Option<u32>,
    pub(crate) limit: u64,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            cull: Capacity::default(),
            large: Default::default(),
            fragments: Lengths([0]),
            fragments_capped: false,
        }
    }
}

impl Budget {
    /// Whether a later frame would draw no more of `demand`.
    pub(crate) fn held(&self, demand: &Demand) -> bool {
        self.cull.held(&demand.cull)
            && self.large.iter().zip(&demand.large).all(|(large, wanted)| large.held(wanted))
            && (self.fragments_capped || self.fragments.hold(&[demand.fragments]))
    }

    /// Grows to suit `demand`. Returns the load on the fullest of what a coarser cut would empty.
    pub(crate) fn fit(&mut self, work: Workload<'_>, demand: &Demand) -> f32 {
        let Workload { scene, size, surfaces, first_guess, limit } = work;
        let mut load = self.cull.fit(scene, surfaces, &demand.cull, first_guess, limit);
        for &kind in surfaces {
            let wanted = &demand.large[kind as usize];
            load = load.max(self.large[kind as usize].fit(scene, size, wanted, first_guess, limit));
        }
        if surfaces.contains(&Surfaces::Blended) {
            let guess = first_guess.unwrap_or((size.element_product() * 2).max(1 << 18));
            let room = limit.saturating_sub(Self::default().fragment_bytes(size)).max(1);
            let most = (room.min(MOST_FRAGMENT_BYTES) / u64::from(FRAGMENT_WORDS * 4)) as u32;
            self.fragments.fit([guess], [demand.fragments], [FRAGMENT_WORDS * 4], u64::MAX);
            // No coarser cut would empty it, so at the limit it keeps one length and frames settle.
            // `fit` may round a little short of its own limit.
            self.fragments_capped = demand.fragments.max(self.fragments.0[0]) >= most - most / 64;
            if self.fragments_capped {
                self.fragments = Lengths([most]);
            }
        }
        load
    }

    pub(crate) fn fragment_bytes(&self, size: UVec2) -> u64 {
        head_bytes(size) + self.fragments.bytes([FRAGMENT_WORDS * 4])
    }
}

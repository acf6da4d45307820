//! Finds the vertices that share a position.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use glam::IVec3;
use rayon::prelude::*;

use super::patch::TASK;

const EMPTY: u32 = u32::MAX;

/// For each of `count` vertices, the lowest-numbered vertex at its position.
pub(super) fn weld(count: usize, position: impl Fn(u32) -> IVec3 + Sync) -> Vec<u32> {
    let slots = count + count / 2 + 1;
    let table: Vec<AtomicU32> =
        (0..slots).into_par_iter().with_min_len(TASK).map(|_| AtomicU32::new(EMPTY)).collect();

    // Threads race for slots, but a position keeps the slot it wins, and the minimum is the same
    // in any order.
    let claim = |vertex: u32| {
        let place = position(vertex);
        let mut slot = ((u128::from(hash(place)) * slots as u128) >> 64) as usize;
        loop {
            match table[slot].compare_exchange(EMPTY, vertex, Relaxed, Relaxed) {
                Ok(_) => return slot,
                Err(holder) if position(holder) == place => {
                    table[slot].fetch_min(vertex, Relaxed);
                    return slot;
                }
                Err(_) => slot = if slot + 1 == slots { 0 } else { slot + 1 },
            }
        }
    };
    let claimed: Vec<usize> =
        (0..count as u32).into_par_iter().with_min_len(TASK).map(claim).collect();
    claimed.par_iter().with_min_len(TASK).map(|&slot| table[slot].load(Relaxed)).collect()
}

fn hash(position: IVec3) -> u64 {
    position.to_array().iter().fold(0, |hash: u64, &coordinate| {
        (hash.rotate_left(29) ^ u64::from(coordinate as u32)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

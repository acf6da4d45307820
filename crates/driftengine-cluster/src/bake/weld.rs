//! Finds the vertices that are the same in some way.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use rayon::prelude::*;

use super::patch::TASK;

const EMPTY: u32 = u32::MAX;

/// For each of `count` vertices, the lowest-numbered vertex that is the `same`.
pub(super) fn weld(
    count: usize,
    hash: impl Fn(u32) -> u64 + Sync,
    same: impl Fn(u32, u32) -> bool + Sync,
) -> Vec<u32> {
    let slots = count + count / 2 + 1;
    let table: Vec<AtomicU32> =
        (0..slots).into_par_iter().with_min_len(TASK).map(|_| AtomicU32::new(EMPTY)).collect();

    // Threads race for slots, but a kind of vertex keeps the slot it wins, and the minimum is the same
    // in any order.
    let claim = |vertex: u32| {
        let mut slot = ((u128::from(hash(vertex)) * slots as u128) >> 64) as usize;
        loop {
            match table[slot].compare_exchange(EMPTY, vertex, Relaxed, Relaxed) {
                Ok(_) => return slot,
                Err(holder) if same(holder, vertex) => {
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

pub(super) fn hash(words: impl IntoIterator<Item = u32>) -> u64 {
    words.into_iter().fold(0, |hash: u64, word| {
        (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    })
}

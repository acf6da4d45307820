//! A priority queue that trades exact order for constant time.

use super::surface::NONE;
use crate::branchless::push_if;

/// Eight buckets to each doubling of the key.
const FRACTION_BITS: u32 = 3;
const SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - FRACTION_BITS;
const LEAST_KEY: f32 = 1.0;
const DOUBLINGS: usize = 32;
const BUCKETS: usize = (DOUBLINGS << FRACTION_BITS) + 1;

/// Gives out items by rising key, and first in, first out among nearly equal keys. That order
/// coarsens a flat surface evenly, where every collapse is free.
pub(super) struct Queue<T> {
    items: Vec<T>,
    /// For each item, the one that came into its bucket before it.
    earlier: Vec<u32>,
    /// For each bucket, its latest item.
    latest: [u32; BUCKETS],
    first: usize,
}

impl<T: Copy> Queue<T> {
    pub fn with_capacity(items: usize) -> Self {
        let (items, earlier) = (Vec::with_capacity(items), Vec::with_capacity(items));
        Self { items, earlier, latest: [NONE; BUCKETS], first: BUCKETS }
    }

    #[inline]
    pub fn push(&mut self, key: f32, item: T) {
        let bits = (key.to_bits() as i32).saturating_sub(LEAST_KEY.to_bits() as i32).max(0);
        let bucket = ((bits >> SHIFT) as usize).min(BUCKETS - 1);
        self.earlier.push(std::mem::replace(&mut self.latest[bucket], self.items.len() as u32));
        self.items.push(item);
        self.first = self.first.min(bucket);
    }

    /// A little more than the least key, or infinity if that is past the range of the buckets.
    pub fn next_key(&mut self) -> Option<f32> {
        while *self.latest.get(self.first)? == NONE {
            self.first += 1;
        }
        let end = f32::from_bits(LEAST_KEY.to_bits() + ((self.first as u32 + 1) << SHIFT));
        Some(if self.first + 1 < BUCKETS { end } else { f32::INFINITY })
    }

    /// Empties the bucket of the [next key](Self::next_key), and replaces `batch` with its
    /// items that are still `wanted`.
    #[inline]
    pub fn take(&mut self, batch: &mut Vec<T>, wanted: impl Fn(&T) -> bool) {
        batch.clear();
        let mut next = std::mem::replace(&mut self.latest[self.first], NONE) as usize;
        while let Some(item) = self.items.get(next) {
            push_if(batch, *item, wanted(item));
            next = self.earlier[next] as usize;
        }
        batch.reverse();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Otherwise a collapse would be tried, and put back, for ever.
    #[test]
    fn an_item_comes_out_under_a_key_that_is_at_least_its_own() {
        for key in [0.0, 1.0, 1.2, 4e9, 5e9, f32::MAX] {
            let mut queue = Queue::with_capacity(1);
            queue.push(key, ());
            assert!(queue.next_key().unwrap() >= key, "{key}");
        }
    }
}

//! A priority queue that trades exact order for constant time.

use std::collections::VecDeque;

/// Eight buckets to each doubling of the key.
const FRACTION_BITS: u32 = 3;
const SHIFT: u32 = f32::MANTISSA_DIGITS - 1 - FRACTION_BITS;
const LEAST_KEY: f32 = 1.0;
const GREATEST_KEY: f32 = (1u64 << 32) as f32;

/// Gives out items by rising key, and first in, first out among nearly equal keys. That order
/// coarsens a flat surface evenly, where every collapse is free.
pub(super) struct Queue<T> {
    buckets: Vec<VecDeque<T>>,
    first: usize,
}

impl<T> Queue<T> {
    pub fn new() -> Self {
        Self { buckets: Vec::new(), first: usize::MAX }
    }

    pub fn push(&mut self, key: f32, item: T) {
        let bits = key.max(LEAST_KEY).to_bits().min(GREATEST_KEY.to_bits());
        let bucket = ((bits - LEAST_KEY.to_bits()) >> SHIFT) as usize;
        if bucket >= self.buckets.len() {
            self.buckets.resize_with(bucket + 1, VecDeque::new);
        }
        self.buckets[bucket].push_back(item);
        self.first = self.first.min(bucket);
    }

    /// A little more than the least key.
    pub fn next_key(&mut self) -> Option<f32> {
        while self.buckets.get(self.first)?.is_empty() {
            self.first += 1;
        }
        Some(f32::from_bits(LEAST_KEY.to_bits() + ((self.first as u32 + 1) << SHIFT)))
    }

    pub fn pop(&mut self) -> Option<T> {
        self.next_key()?;
        self.buckets[self.first].pop_front()
    }
}

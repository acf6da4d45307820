//! Writes a cluster's data: a string of bits, least significant first.

use crate::branchless::push_if;
use crate::layout::Block;

#[derive(Default)]
pub(crate) struct BitWriter {
    words: Vec<u32>,
    pending: u64,
    pending_bits: u32,
}

impl BitWriter {
    pub fn with_capacity(words: usize) -> Self {
        Self { words: Vec::with_capacity(words), ..Self::default() }
    }

    /// The bits so far.
    pub fn length(&self) -> u32 {
        self.words.len() as u32 * u32::BITS + self.pending_bits
    }

    /// `value` must fit in `width` bits, which are at most 32.
    #[inline]
    pub fn push(&mut self, value: u32, width: u32) {
        let pending = self.pending | u64::from(value) << self.pending_bits;
        let bits = self.pending_bits + width;
        push_if(&mut self.words, pending as u32, bits >= 32);
        (self.pending, self.pending_bits) = (pending >> (bits & 32), bits % 32);
    }

    /// Pads to a whole block, and appends these.
    pub fn push_blocks(&mut self, blocks: impl Iterator<Item = Block>) {
        self.blocks();
        self.words.extend(blocks.flatten());
    }

    /// Pads to a whole block, and gives all that was written.
    pub fn blocks(&mut self) -> &[Block] {
        self.push(0, (32 - self.pending_bits) % 32);
        self.words.resize(self.words.len().next_multiple_of(4), 0);
        self.words.as_chunks().0
    }
}

//! A document with its buffer views, decompressed.

use std::borrow::Cow;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::container::Buffers;
use super::schema::{BufferView, Document, item};
use crate::error::Cause;

pub(super) struct Data<'a> {
    pub document: &'a Document,
    pub budget: Budget,
    views: Vec<Cow<'a, [u8]>>,
}

impl<'a> Data<'a> {
    pub fn new(
        document: &'a Document,
        buffers: &'a Buffers,
        json_bytes: usize,
    ) -> Result<Self, Cause> {
        let budget = Budget::for_input(json_bytes + buffers.total_bytes());
        let read = |view: &BufferView| {
            #[cfg(feature = "meshopt")]
            if let Some(compressed) = &view.extensions.compressed {
                return compressed.decode(buffers, &budget).map(Cow::Owned);
            }
            buffers.range(view.buffer, view.byte_offset, view.byte_length).map(Cow::Borrowed)
        };
        let views: Vec<_> = document.buffer_views.par_iter().map(read).collect();
        let views = (views.into_iter().enumerate())
            .map(|(at, view)| view.map_err(|cause| cause.within(format!("buffer view {at}"))))
            .collect::<Result<_, _>>()?;
        Ok(Self { document, budget, views })
    }

    pub fn view(&self, index: usize) -> Result<&[u8], Cause> {
        item(&self.views, index, "buffer view").map(|view| &**view)
    }
}

/// How much memory a file may unpack into.
///
/// Checking counts against buffers is not enough in glTF: an accessor needs no buffer, streams
/// are compressed, and any number of primitives may share the same bytes.
pub(super) struct Budget {
    limit: usize,
    left: AtomicUsize,
}

impl Budget {
    const ALLOWANCE: usize = 256 << 20;
    const EXPANSION: usize = 256;

    fn for_input(bytes: usize) -> Self {
        let limit = bytes.saturating_mul(Self::EXPANSION).saturating_add(Self::ALLOWANCE);
        Self { limit, left: AtomicUsize::new(limit) }
    }

    #[cfg(feature = "draco")]
    pub fn left(&self) -> usize {
        self.left.load(Ordering::Relaxed)
    }

    /// Call before allocating `count` items of `size` bytes.
    pub fn spend(&self, count: usize, size: usize) -> Result<(), Cause> {
        let spend = |left: usize| left.checked_sub(count.checked_mul(size)?);
        match self.left.fetch_update(Ordering::Relaxed, Ordering::Relaxed, spend) {
            Ok(_) => Ok(()),
            Err(_) => Err(Cause::Unsupported(format!(
                "it unpacks to more than {} MiB, the limit for a file of its size",
                self.limit >> 20
            ))),
        }
    }
}

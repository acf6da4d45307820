//! Ordinary indexed indirect draws for your own renderer, with no baking.
//!
//! Describe each [`Object`] by a box, a transform and a [`DrawRange`]. With the `wgpu` feature,
//! `DrawPass` then writes five words for each draw on the GPU; the [crate's example](crate) shows
//! a frame. [`DrawSelection`] makes the same choices on the CPU.

#[cfg(feature = "wgpu")]
mod depth;
#[cfg(feature = "wgpu")]
mod error;
mod object;
#[cfg(feature = "wgpu")]
mod objects;
#[cfg(feature = "wgpu")]
mod pass;
mod precision;
mod select;

#[cfg(feature = "wgpu")]
pub use self::{
    depth::RESOLVE_TILE,
    error::DrawError,
    objects::Objects,
    pass::{DRAW_WORKGROUP, DrawJob, DrawLayout, DrawOptions, DrawPass, Draws},
};
pub use object::{DrawRange, Object, ObjectError};
pub use precision::{Precision, farthest_sample};
pub use select::DrawSelection;

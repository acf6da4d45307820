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
    error::DrawError,
    objects::Objects,
    pass::{DrawLayout, DrawOptions, DrawPass, Draws},
};
// For the test of layouts.
#[cfg(feature = "wgpu")]
#[doc(hidden)]
pub use self::{
    depth::RESOLVE_TILE,
    pass::{DRAW_WORKGROUP, DrawJob},
};
pub use object::{DrawRange, Object, ObjectError};
pub use precision::{Precision, farthest_sample};
pub use select::DrawSelection;

//! GPU culling: frustum, LOD cut, normal cones, two-phase occlusion, indirect arguments.
//!
//! A frame has two phases. The early one draws what the last frame's depth pyramid does not hide.
//! The pyramid is then rebuilt from those depths, and the late phase draws what it shows the early
//! one was wrong to leave out. So a wrong guess costs time, and never changes the picture.

pub mod bounds;
pub mod capacity;
pub mod instance;
pub mod layout;
pub mod lod;
#[cfg(feature = "wgpu")]
mod pass;
pub mod queue;
pub mod select;
pub mod view;

pub use bounds::Phase;
#[cfg(feature = "wgpu")]
pub use pass::{Cull, CullInputs, CullPass};
pub use view::{View, ViewError};

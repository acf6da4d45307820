//! The GI on the GPU.

mod field;
mod illuminator;
mod pass;
mod state;

pub use illuminator::{Illuminator, IndirectTextures, Surfaces};
pub use pass::GiPass;
pub use state::{Gi, GiInputs, Screen};

//! Tests that need no GPU.

mod camera;
mod layout;
mod pyramid;
mod vectors;

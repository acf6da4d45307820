//! The rasterisers against their twin, and the twin against geometry.

mod cases;
mod geometry;
mod layout;
mod parity;
mod rig;

//! The rasterisers against their twin, and the twin against geometry.

mod alpha;
mod case;
mod cases;
mod drawing;
mod geometry;
mod layout;
mod parity;
mod rig;
mod see_through;

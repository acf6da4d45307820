//! The shading kernel against its twin, and the display's curves.

mod display;
mod layout;
mod parity;
mod scene;

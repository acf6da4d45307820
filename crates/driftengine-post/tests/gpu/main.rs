//! The post pass against its twin, and against pictures worked out independently.

mod exposure;
mod motion;
mod output;
mod parity;
mod properties;
mod rig;
mod still;

//! The plan's properties, the lookup against a ray cast, and its WGSL against its twin.

mod parity;
mod plan;
mod rays;
mod stage;

//! Pictures of generated geometry, drawn through `Renderer`.

mod cast;
mod counts;
mod detail;
mod errors;
mod occlusion;
mod stage;
mod targets;
mod transforms;
mod watertight;

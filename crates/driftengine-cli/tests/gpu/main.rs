//! The `drift` binary, run on small generated files.

mod bench;
mod cameras;
mod failures;
mod files;
mod folder;
mod light;
mod render;

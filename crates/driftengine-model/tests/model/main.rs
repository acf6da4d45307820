//! Tests of the public API.

mod look;
mod mesh;
mod pose;
mod scene;
mod shapes;

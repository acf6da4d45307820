//! The WGSL of every DriftEngine pass.

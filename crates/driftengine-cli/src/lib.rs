//! The drift command: renders, inspects and benchmarks 3D files.

//! The GI's kernels against their twins, and its traces against brute force.

mod field;
mod illuminator;
mod parity;
mod planning;
mod rig;
mod scenes;
mod screen;

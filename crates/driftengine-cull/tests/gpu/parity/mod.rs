//! The kernels against their twins.

mod cases;
mod clusters;
mod draws;

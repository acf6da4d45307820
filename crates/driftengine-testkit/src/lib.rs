//! What the tests of the DriftEngine crates share: seeds, fuzzing, devices, checks of WGSL that need no GPU,
//! and the records behind `cargo xtask parity`.
//!
//! ```
//! use driftengine_testkit::{Parity, Tier};
//!
//! let mut check = Parity::new(&["example/square"], Tier::Portable, 1e-6);
//! check.close("small numbers", &[1.0, 4.0], &[1.0, 4.5]);
//! assert!(check.verdict().unwrap_err().contains("small numbers"));
//! ```

mod counting;
#[cfg(feature = "deforming")]
pub mod deforming;
#[cfg(feature = "wgpu")]
mod device;
mod fuzz;
#[cfg(feature = "wgpu")]
mod parity;
#[cfg(feature = "wgpu")]
pub mod records;
#[cfg(feature = "wgpu")]
pub mod wgsl;

pub use counting::Counting;
pub use fuzz::damaged;
use proptest::test_runner::{Config, RngSeed};
#[cfg(feature = "wgpu")]
pub use {
    device::{compute, gpu, gpu_with, instance, open, read, submit},
    driftengine_pass::{Gpu, Tier},
    parity::Parity,
};

/// For a property test that tries the same `cases` in every run, and writes no file.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

// Here because this crate is not published, and so may reach outside its folder.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

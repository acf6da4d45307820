//! What the tests of the DriftEngine crates share: devices, checks of WGSL that need no GPU, and
//! the records behind `cargo xtask parity`.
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
mod device;
mod parity;
pub mod records;
pub mod wgsl;

pub use counting::Counting;
pub use device::{compute, gpu, gpu_with, instance, open, read, submit};
pub use driftengine_pass::{Gpu, Tier};
pub use parity::Parity;

// Here because this crate is not published, and so may reach outside its folder.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct Readme;

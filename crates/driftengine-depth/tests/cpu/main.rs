//! Tests that need no GPU.

mod camera;
mod layout;
mod pyramid;
mod vectors;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

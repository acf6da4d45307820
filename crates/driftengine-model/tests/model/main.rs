//! Tests of the public API.

mod look;
mod mesh;
mod pose;
mod scene;
mod shapes;

use proptest::test_runner::{Config, RngSeed};

fn seeded() -> Config {
    Config {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

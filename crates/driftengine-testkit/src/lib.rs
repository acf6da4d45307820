//! What the tests of the DriftEngine crates share.

//! Indirect arguments, without a GPU.

use driftengine_pass::indirect::{DispatchArguments, IndexedDrawArguments, MAX_GROUPS};
use driftengine_shaders::INDIRECT;
use driftengine_testkit::{assert_constants, assert_layout};
use proptest::prelude::*;
use serde_json::Value;

#[test]
fn dispatches_match_the_original_engine() {
    let vectors: Value = serde_json::from_str(include_str!("indirect.json")).unwrap();
    let cases = vectors["dispatch"].as_array().unwrap();
    assert!(!cases.is_empty());
    for case in cases {
        let [items, size] = ["items", "group_size"].map(|key| case[key].as_u64().unwrap() as u32);
        let words: [u32; 3] = bytemuck::cast(DispatchArguments::covering(items, size));
        assert_eq!(Value::from(words), case["words"], "{case}");
    }
}

#[test]
fn rust_and_wgsl_agree() {
    assert_layout!(
        INDIRECT,
        DispatchArguments { x, y, z },
        IndexedDrawArguments { indices, instances, first_index, base_vertex, first_instance },
    );
    assert_constants!(INDIRECT, MAX_GROUPS);
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn a_dispatch_covers_its_items_within_the_limit(
        bits: u32,
        shift in 1..32u32,
        size in 1..=256u32,
    ) {
        let items = bits >> shift;
        let DispatchArguments { x, y, z } = DispatchArguments::covering(items, size);
        prop_assert!(x <= MAX_GROUPS && y <= MAX_GROUPS && z == 1);
        let needed = items.div_ceil(size);
        prop_assert!((needed..needed + y).contains(&(x * y)), "{x} by {y} for {needed}");
    }
}

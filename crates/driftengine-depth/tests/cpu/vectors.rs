//! Values computed by the original DriftEngine.

use driftengine_depth::{Pyramid, layout::level_count};
use glam::{UVec2, uvec2};
use serde_json::Value;

fn cases(name: &str) -> Vec<Value> {
    let vectors: Value = serde_json::from_str(include_str!("../depth.json")).unwrap();
    let cases = vectors[name].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn size(value: &Value) -> UVec2 {
    uvec2(value["width"].as_u64().unwrap() as u32, value["height"].as_u64().unwrap() as u32)
}

fn floats(value: &Value) -> Vec<f32> {
    serde_json::from_value(value.clone()).unwrap()
}

#[test]
fn level_counts() {
    for case in cases("mip_count") {
        assert_eq!(case["levels"], level_count(size(&case)), "{case}");
    }
}

#[test]
fn reduced_levels() {
    for case in cases("pyramid") {
        let pyramid = Pyramid::build(&floats(&case["depth"]), size(&case));
        let expected = case["reduced_levels"].as_array().unwrap();
        assert_eq!(pyramid.header().levels as usize, expected.len().max(1));
        for (level, expected) in (1..).zip(expected) {
            let texels = floats(&expected["texels"]);
            assert_eq!(pyramid.level(level), Some((size(expected), &texels[..])));
        }
    }
}

#[test]
fn shadow_bases() {
    for case in cases("pyramid") {
        let pyramid = Pyramid::from_shadow_map(&floats(&case["depth"]), size(&case));
        assert_eq!(pyramid.level(1).unwrap().1, floats(&case["shadow_base"]));
    }
}

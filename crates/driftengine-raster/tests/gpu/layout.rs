use driftengine_cluster::layout::MAX_TRIANGLES;
use driftengine_raster::{
    Writes,
    large::{hardware_draw, hardware_vertex},
    layout::*,
    small::{GUARD_SUBPIXELS, SMALL_PIXELS},
};
use driftengine_shaders::raster::{CLEAR, LARGE_NARROW, SMALL_NARROW};
use driftengine_testkit::{assert_constants, assert_layout};
use serde_json::Value;

#[test]
fn rust_and_wgsl_agree() {
    const IDS: u32 = Writes::Ids as u32;
    const COUNTS: u32 = Writes::Counts as u32;
    for program in [CLEAR, SMALL_NARROW, LARGE_NARROW] {
        assert_layout!(program, LargeCounters { draw, triangles, tiles });
    }
    assert_layout!(
        SMALL_NARROW,
        Pixel { id, depth },
        Sweep {
            batch,
            writes,
            hardware,
            first_triangle,
            triangle_capacity,
            first_tile,
            tile_capacity
        },
    );
    assert_constants!(SMALL_NARROW, SUBPIXELS, SMALL_PIXELS, GUARD_SUBPIXELS, IDS, COUNTS);
    assert_constants!(LARGE_NARROW, TILE_ROWS, TILE_ROW_BITS, LARGE_WORDS, CLUSTER_INDICES);
}

fn vectors(kind: &str) -> Vec<Value> {
    let text = include_str!("../../../driftengine-pass/tests/indirect.json");
    let cases = serde_json::from_str::<Value>(text).unwrap()[kind].as_array().unwrap().clone();
    assert!(!cases.is_empty());
    cases
}

fn number(case: &Value, key: &str) -> u32 {
    case[key].as_u64().unwrap() as u32
}

#[test]
fn draws_match_the_original_engine() {
    for case in vectors("draw") {
        let full = number(&case, "clusters") * MAX_TRIANGLES;
        for triangles in [full, full.saturating_sub(MAX_TRIANGLES - 1)] {
            assert_eq!(Value::from(hardware_draw(triangles)), case["words"], "{triangles}");
        }
    }
}

#[test]
fn cluster_vertices_match_the_original_engine() {
    for case in vectors("cluster_vertex") {
        let field = |key| number(&case, key);
        // Only the last cluster of the queue is ever short.
        let queued = field("instance") * MAX_TRIANGLES + field("triangle_count");
        let corner = (field("slot") * MAX_TRIANGLES + field("triangle"), field("corner"));
        let expected = (case["degenerate"] == false).then_some(corner);
        assert_eq!(hardware_vertex(field("vertex"), field("instance"), queued), expected, "{case}");
    }
}

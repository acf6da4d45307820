use driftengine_cluster::layout::MAX_TRIANGLES;
use driftengine_cull::view::MAX_VIEWS;
use driftengine_raster::{
    Writes,
    large::{hardware_draw, hardware_vertex},
    layout::*,
    vertex::{GUARD_SUBPIXELS, ROUNDER, SMALL_PIXELS},
};
use driftengine_shaders::raster::{BLENDED, CLEAR, SOLID_32};
use driftengine_testkit::{assert_constants, assert_layout};
use serde_json::Value;

#[test]
fn rust_and_wgsl_agree() {
    const DEPTHS: u32 = Writes::Depths as u32;
    const VIEW_BITS: u32 = MAX_VIEWS.next_power_of_two().ilog2();
    const IDS: u32 = Writes::Ids as u32;
    const COUNTS: u32 = Writes::Counts as u32;
    for program in [CLEAR, SOLID_32.small, SOLID_32.large] {
        assert_layout!(program, LargeCounters { draw, triangles, wide_tiles, narrow_tiles });
    }
    assert_layout!(
        SOLID_32.small,
        Pixel { id, depth },
        Sweep {
            batch,
            writes,
            hardware,
            phase,
            first_triangle,
            triangle_capacity,
            first_tile,
            tile_capacity
        },
    );
    assert_constants!(SOLID_32.small, SUBPIXELS, SMALL_PIXELS, GUARD_SUBPIXELS, IDS, COUNTS);
    assert_constants!(SOLID_32.small, ROUNDER);
    assert_constants!(SOLID_32.large, TILE_ROWS, TILE_ROW_BITS, LARGE_WORDS, CLUSTER_INDICES);
    assert_constants!(SOLID_32.large, DEPTHS, VIEW_BITS, TEAMS);
    assert_constants!(BLENDED.small, FRAGMENT_HEADS, FRAGMENT_WORDS);
    assert_constants!(CLEAR, CLEAR_WORKGROUP, CLEAR_BLOCKS);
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

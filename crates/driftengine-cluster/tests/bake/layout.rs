//! Rust and WGSL agree on how attributes are packed.

use driftengine_cluster::layout::*;
use driftengine_shaders::cull::CLUSTERS;
use driftengine_testkit::{assert_constants, assert_layout};

#[test]
fn the_packed_attributes() {
    assert_layout!(CLUSTERS, UvBox { origin, format, start });
    assert_constants!(CLUSTERS, HAS_FIRST_UVS, HAS_SECOND_UVS, HAS_TANGENTS, HAS_DETAILS);
    assert_constants!(CLUSTERS, TANGENT_BITS, TANGENT_GIVEN, TANGENT_MIRRORED);
    assert_constants!(CLUSTERS, DETAIL_COUNT, DETAIL_BITS);
}

#[test]
fn the_pose_record() {
    assert_layout!(CLUSTERS, RowBox { first, width, start, padding });
    assert_layout!(CLUSTERS, PoseHeader { tables, joints, morphs, is_dynamic });
    assert_layout!(CLUSTERS, ActiveMorph { deltas, first_row, rows, weight });
    assert_constants!(CLUSTERS, HAS_ROWS, JOINT_BLOCKS, FULL_WEIGHT, SWAY_DETAIL);
    assert_constants!(CLUSTERS, NORMAL_GIVEN, NORMAL_DELTA_STEP);
}

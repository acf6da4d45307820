use driftengine_depth::{PYRAMID_WGSL, layout::*};
use driftengine_shaders::depth::PYRAMID_FROM_LEVEL;
use driftengine_testkit::{assert_constants, assert_layout};
use glam::{UVec2, uvec2};

#[test]
fn rust_and_wgsl_agree() {
    assert_layout!(PYRAMID_WGSL, PyramidHeader { width, height, levels, offsets });
    assert_constants!(PYRAMID_WGSL, PYRAMID_MAX_LEVELS, PYRAMID_SPAN);
    assert_layout!(
        PYRAMID_FROM_LEVEL,
        Reduction { size, source_offset, source_stride, flip, levels, offset, padding }
    );
    assert_constants!(PYRAMID_FROM_LEVEL, LEVELS_PER_DISPATCH);
}

#[test]
fn a_header_describes_any_size_up_to_the_limit() {
    let longest = PyramidHeader::new(uvec2(MAX_SIDE, 1)).unwrap();
    assert_eq!((longest.levels, longest.texel_count()), (PYRAMID_MAX_LEVELS, MAX_SIDE - 1));
    for size in [uvec2(0, 4), uvec2(4, 0), uvec2(1, MAX_SIDE + 1), UVec2::splat(1 << 16)] {
        assert_eq!(PyramidHeader::new(size), None, "{size}");
    }
}

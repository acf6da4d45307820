// The occlusion test. Twin: driftengine-depth, pyramid.rs.

const PYRAMID_SPAN: u32 = 4u;

@group(0) @binding(2) var<storage, read> pyramid: Pyramid;

// The size of the depth buffer that the pyramid was made from.
fn pyramid_source_size() -> vec2u {
    return vec2u(pyramid.header.width, pyramid.header.height);
}

// The last texel of a row or column also covers the pixels left over.
fn pyramid_texel(pixel: vec2u, size: vec2u, level: u32) -> vec2u {
    return min(pixel >> vec2u(level), pyramid_level_size(size, level) - 1u);
}

// Whether everything in the pixels from `low` to `high`, inclusive, is nearer than `nearest`.
fn pyramid_hides(low: vec2u, high: vec2u, nearest: f32) -> bool {
    if any(low > high) {
        return false;
    }
    let size = pyramid_source_size();

    // No level finer than this can fit the rectangle, and one of the next two must.
    let extent = min(high, size - 1u) - min(low, size - 1u);
    var level = firstLeadingBit(extent.x | extent.y | 8u) - 2u;
    var first = pyramid_texel(low, size, level);
    var last = pyramid_texel(high, size, level);
    while any(last - first >= vec2u(PYRAMID_SPAN)) {
        level++;
        first = pyramid_texel(low, size, level);
        last = pyramid_texel(high, size, level);
    }

    let offset = pyramid.header.offsets[level - 1u];
    let width = pyramid_level_size(size, level).x;
    let columns = min(first.x + vec4u(0u, 1u, 2u, 3u), vec4u(last.x));
    for (var y = first.y; y <= last.y; y++) {
        // A row's reads are in flight together; leaving after each one would queue them up.
        let row = offset + y * width + columns;
        let farthest = min(
            min(pyramid.texels[row.x], pyramid.texels[row.y]),
            min(pyramid.texels[row.z], pyramid.texels[row.w]),
        );
        if !(nearest < farthest && farthest > 0.0) {
            return false;
        }
    }
    return true;
}

// Draws a small triangle in one invocation. Twin: driftengine-raster, small.rs.

// The pixels that a word has a bit for.
const STAMP: vec2i = vec2i(4, 8);

// The value at `pixel` of the edge from `start` along `delta`: positive inside.
fn edge_value(start: vec2i, delta: vec2i, pixel: vec2i) -> i32 {
    let to_pixel = (pixel << vec2u(SUBPIXEL_BITS)) - start;
    return delta.x * to_pixel.y - delta.y * to_pixel.x;
}

// The top-left rule: 1 for other edges, which do not own the pixel centres on them.
fn edge_bias(delta: vec2i) -> i32 {
    return i32(u32(delta.x - delta.y * 65536) >> 31u);
}

// A bit for each of a stamp's first `size` pixels where no edge is negative, row by row.
fn stamp_coverage(edges: vec3i, step_x: vec3i, step_y: vec3i, size: vec2i) -> u32 {
    var outside = 0xffffffffu;
    for (var row = size.y - 1; row >= 0; row--) {
        for (var column = STAMP.x - 1; column >= 0; column--) {
            let here = edges + step_y * row + step_x * column;
            outside = (outside << 1u) | (u32(here.x | here.y | here.z) >> 31u);
        }
    }
    return ~outside & (0x11111111u * ((1u << u32(size.x)) - 1u));
}

// Most of a triangle's box is empty, so its pixels are found first, with no branch for each.
fn draw_small(a: vec2i, b: vec2i, c: vec2i, z: vec3f, shape: Outline, id: u32) {
    // Each edge is opposite the vertex in its place, and runs clockwise.
    let side = select(-1, 1, shape.area > 0);
    let edge_a = (c - b) * side;
    let edge_b = (a - c) * side;
    let edge_c = (b - a) * side;
    let low = shape.low;
    let others = vec2i(edge_value(c, edge_b, low), edge_value(a, edge_c, low));
    let values = vec3i(shape.area * side - others.x - others.y, others);
    let bias = vec3i(edge_bias(edge_a), edge_bias(edge_b), edge_bias(edge_c));
    let step_x = vec3i(edge_a.y, edge_b.y, edge_c.y) * -i32(SUBPIXELS);
    let step_y = vec3i(edge_a.x, edge_b.x, edge_c.x) * i32(SUBPIXELS);
    let slopes = (z.yz - z.x) * (1.0 / f32(shape.area * side));

    var corner = low;
    loop {
        let edges = values + step_x * (corner.x - low.x) + step_y * (corner.y - low.y);
        var covered = stamp_coverage(edges - bias, step_x, step_y, min(shape.high - corner + 1, STAMP));
        while covered != 0u {
            let bit = firstLeadingBit(covered);
            covered ^= 1u << bit;
            let offset = vec2i(vec2u(bit % u32(STAMP.x), bit / u32(STAMP.x)));
            let weights = vec2f(edges.yz + step_x.yz * offset.x + step_y.yz * offset.y);
            let depth = saturate(fma(weights.x, slopes.x, fma(weights.y, slopes.y, z.x)));
            let pixel = corner + offset;
            if !is_spared(pixel, depth) && keeps(pixel) {
                write_pixel(pixel_index(pixel), depth, id);
            }
        }
        let next = corner + STAMP;
        corner = select(vec2i(next.x, corner.y), vec2i(low.x, next.y), next.x > shape.high.x);
        continuing {
            break if corner.y > shape.high.y;
        }
    }
}

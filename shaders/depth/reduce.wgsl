// Makes up to five levels of the pyramid from `source_depth`. Twin: driftengine-depth, reduce.rs.
//
// A workgroup takes 64x64 pixels, which are 2x2 texels of the fifth level. The last texel of a
// row or column also covers the leftover pixels, up to 63 in all, so it has a workgroup to itself.
// Every workgroup then makes the same sixteen reads a thread, all at once.

const LEVELS_PER_DISPATCH: u32 = 5u;
const LANES: u32 = 256u;
// The side of a workgroup's part of the first level.
const TILE: u32 = 32u;

struct Reduction {
    size: vec2u,
    source_offset: u32,
    source_stride: u32,
    flip: u32,
    levels: u32,
    offset: u32,
    padding: u32,
}

@group(0) @binding(0) var<uniform> reduction: Reduction;
@group(0) @binding(2) var<storage, read_write> pyramid: Pyramid;

// The levels end to end, 32x32 down to 2x2, with leftovers still in texels of their own.
var<workgroup> tile: array<f32, 1364>;

// Reads past the edge repeat the last pixel, which the last texel covers anyway.
fn farthest_in_source(origin: vec2u, index: u32) -> f32 {
    let corner = origin + 2u * vec2u(index % TILE, index / TILE);
    let low = min(corner, reduction.size - 1u);
    let high = min(corner + 1u, reduction.size - 1u);
    return min(
        min(source_depth(low), source_depth(vec2u(high.x, low.y))),
        min(source_depth(vec2u(low.x, high.y)), source_depth(high)),
    );
}

fn farthest_in_tile(index: u32, right: u32, down: u32) -> f32 {
    return min(
        min(tile[index], tile[index + right]),
        min(tile[index + down], tile[index + down + right]),
    );
}

@compute @workgroup_size(LANES)
fn reduce(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // This workgroup's pixels run from `origin` up to `end`.
    let last_texel = pyramid_level_size(reduction.size, LEVELS_PER_DISPATCH) - 1u;
    let last_origin = last_texel << vec2u(LEVELS_PER_DISPATCH);
    let origin = min(group.xy * 2u * TILE, last_origin);
    let is_last = origin == last_origin;
    let end = select(min(origin + 2u * TILE, last_origin), reduction.size, is_last);

    let farthest = vec4f(
        farthest_in_source(origin, lane),
        farthest_in_source(origin, lane + LANES),
        farthest_in_source(origin, lane + 2u * LANES),
        farthest_in_source(origin, lane + 3u * LANES),
    );
    tile[lane] = farthest.x;
    tile[lane + LANES] = farthest.y;
    tile[lane + 2u * LANES] = farthest.z;
    tile[lane + 3u * LANES] = farthest.w;

    var start = 0u;
    var offset = reduction.offset;
    for (var level = 1u; level <= reduction.levels; level++) {
        workgroupBarrier();
        let shift = LEVELS_PER_DISPATCH + 1u - level;
        let side = 1u << shift;
        let area = side * side;

        if level < reduction.levels && lane < area / 4u {
            let corner = 2u * vec2u(lane & (side / 2u - 1u), lane >> (shift - 1u));
            tile[start + area + lane] = farthest_in_tile(start + corner.y * side + corner.x, 1u, side);
        }

        let size = pyramid_level_size(reduction.size, level);
        let owned_end = pyramid_level_size(end, level);
        for (var index = lane; index < area; index += LANES) {
            let texel = (origin >> vec2u(level)) + vec2u(index & (side - 1u), index >> shift);
            if all(texel < owned_end) {
                let leftover = vec2u(texel == size - 1u);
                pyramid.texels[offset + texel.y * size.x + texel.x] =
                    farthest_in_tile(start + index, leftover.x, leftover.y * side);
            }
        }
        start += area;
        offset += size.x * size.y;
    }
}

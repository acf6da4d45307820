// Queues the triangles that are not small. Twin: driftengine-raster, clusters.rs.

// In pixels. One invocation draws such a row by itself.
const NARROW_ROW: f32 = 12.0;

// `LargeCounters`, while they are counted.
struct LargeAtomics {
    draw: array<atomic<u32>, 5>,
    triangles: atomic<u32>,
    tiles: array<atomic<u32>, 2>,
}

struct LargeQueue {
    phases: array<LargeAtomics, 2>,
    words: array<u32>,
}

@group(0) @binding(10) var<storage, read_write> large: LargeQueue;

// The pixel centres between two corners given in subpixels.
fn bounded(a: vec4f, b: vec4f, c: vec4f, low: vec2f, high: vec2f) -> Triangle {
    let last = vec2f(view.size - 1u);
    let first_pixel = clamp(ceil(low / SUBPIXELS), vec2f(0.0), last + 1.0);
    let last_pixel = clamp(floor(high / SUBPIXELS), vec2f(-1.0), last);
    return Triangle(a, b, c, vec2i(first_pixel), vec2i(last_pixel));
}

// A bit for each plane of the frustum that a vertex is beyond.
fn outcode(vertex: vec4f) -> u32 {
    let most = vec3f(vec2f(view.size) * SUBPIXELS, 1.0) * vertex.w;
    let least = vec3f(-SUBPIXELS, -SUBPIXELS, 0.0) * vertex.w;
    let below = select(vec3u(0u), vec3u(1u, 2u, 4u), vertex.xyz < least);
    let bits = below | select(vec3u(0u), vec3u(8u, 16u, 32u), vertex.xyz > most);
    return bits.x | bits.y | bits.z;
}

fn bounded_unsnapped(a: vec4f, b: vec4f, c: vec4f) -> Triangle {
    if (outcode(a) & outcode(b) & outcode(c)) != 0u {
        return Triangle(a, b, c, vec2i(0), vec2i(-1));
    }
    if min(min(a.w, b.w), c.w) < 1e-20 {
        return Triangle(a, b, c, vec2i(0), vec2i(view.size - 1u));
    }
    let low = min(min(a.xy / a.w, b.xy / b.w), c.xy / c.w);
    let high = max(max(a.xy / a.w, b.xy / b.w), c.xy / c.w);
    return bounded(a, b, c, low - SUBPIXELS, high + SUBPIXELS);
}

fn store_large(word: u32, values: vec4u) {
    for (var part = 0u; part < 4u; part++) {
        large.words[word + part] = values[part];
    }
}

// `source` is the id, then the entry's number and the view's.
fn queue_large(triangle: Triangle, source: vec2u) {
    let counters = &large.phases[sweep.phase];
    let index = atomicAdd(&counters.triangles, 1u);
    if index >= sweep.triangle_capacity {
        return;
    }
    let word = sweep.first_triangle + index * LARGE_WORDS;
    let corners = vec2u(vec2i(triangle.low.x, triangle.high.x))
        | (vec2u(vec2i(triangle.low.y, triangle.high.y)) << vec2u(16u));
    store_large(word, bitcast<vec4u>(triangle.a));
    store_large(word + 4u, bitcast<vec4u>(triangle.b));
    store_large(word + 8u, bitcast<vec4u>(triangle.c));
    store_large(word + 12u, vec4u(corners, source));
    if sweep.hardware != 0u {
        if index % MAX_TRIANGLES == 0u {
            atomicAdd(&counters.draw[1], 1u);
        }
        return;
    }
    let tiles = u32(triangle.high.y - triangle.low.y) / TILE_ROWS + 1u;
    let is_narrow = row_width(triangle) < NARROW_ROW;
    let first = min(atomicAdd(&counters.tiles[u32(is_narrow)], tiles), sweep.tile_capacity);
    for (var tile = 0u; tile < min(tiles, sweep.tile_capacity - first); tile++) {
        large.words[tile_word(first + tile, is_narrow)] = (index << TILE_ROW_BITS) | tile;
    }
}

fn offer_large(a: vec4f, b: vec4f, c: vec4f, shape: Outline, front: i32, source: vec2u) {
    var triangle = Triangle(a, b, c, shape.low, shape.high);
    if !shape.snapped {
        triangle = bounded_unsnapped(a, b, c);
    }
    let area = orientation(a, b, c);
    if any(triangle.low > triangle.high) || !(abs(area) > 0.0) || area * f32(front) < 0.0 {
        return;
    }
    if area < 0.0 {
        triangle.b = c;
        triangle.c = b;
    }
    queue_large(triangle, source);
}

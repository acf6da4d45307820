// Draws clusters' small triangles and queues the rest. Twin: driftengine-raster, small.rs.

const SMALL_PIXELS: f32 = 32.0;
const GUARD_SUBPIXELS: f32 = 4194304.0;

struct LargeCounters {
    draw: array<atomic<u32>, 5>,
    triangles: atomic<u32>,
    tiles: atomic<u32>,
}

struct LargeQueue {
    phases: array<LargeCounters, 2>,
    words: array<u32>,
}

@group(0) @binding(5) var<storage, read> entries: array<Entry>;
@group(0) @binding(7) var<storage, read> plan: array<Batch, 3>;
@group(0) @binding(10) var<storage, read_write> large: LargeQueue;

var<workgroup> vertices: array<vec4f, MAX_TRIANGLES>;

fn screen_vertex(point: vec3f) -> vec4f {
    let scale = vec4f(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
    let vertex = to_screen(view.screen_from_relative, point) * scale;
    let projected = vertex.xyz * (1.0 / vertex.w);
    let from_center = abs(projected.xy - vec2f(view.size) * (SUBPIXELS / 2.0));
    if vertex.z > 0.0 && vertex.z <= vertex.w && all(from_center < vec2f(GUARD_SUBPIXELS)) {
        return vec4f(round(projected.xy), min(projected.z, 1.0), 1.0);
    }
    // Any positive multiple is the same point. This one cannot overflow or look snapped.
    let across = max(abs(vertex.x), abs(vertex.y)) / GUARD_SUBPIXELS;
    return vertex * (0.5 / max(max(across, abs(vertex.w)), 1e-30));
}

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

// The value at `pixel` of the edge from `start` along `delta`: positive inside.
fn edge_value(start: vec2i, delta: vec2i, pixel: vec2i) -> i32 {
    let to_pixel = (pixel << vec2u(SUBPIXEL_BITS)) - start;
    return delta.x * to_pixel.y - delta.y * to_pixel.x;
}

// The top-left rule: other edges do not own the pixel centres on them.
fn edge_bias(delta: vec2i) -> i32 {
    return i32(delta.y > 0 || (delta.y == 0 && delta.x < 0));
}

fn draw_small(triangle: Triangle, id: u32) {
    let a = vec2i(triangle.a.xy);
    let b = vec2i(triangle.b.xy);
    let c = vec2i(triangle.c.xy);
    let low = triangle.low;
    // Each edge is opposite the vertex in its place.
    let values = vec3i(edge_value(b, c - b, low), edge_value(c, a - c, low), edge_value(a, b - a, low));
    let bias = vec3i(edge_bias(c - b), edge_bias(a - c), edge_bias(b - a));
    let step_x = vec3i(b.y - c.y, c.y - a.y, a.y - b.y) << vec3u(SUBPIXEL_BITS);
    let step_y = vec3i(c.x - b.x, a.x - c.x, b.x - a.x) << vec3u(SUBPIXEL_BITS);
    let area = f32(values.x + values.y + values.z);
    let slopes = (vec2f(triangle.b.z, triangle.c.z) - triangle.a.z) * (1.0 / area);

    var row = values - bias;
    for (var y = low.y; y <= triangle.high.y; y++) {
        var edges = row;
        for (var x = low.x; x <= triangle.high.x; x++) {
            if (edges.x | edges.y | edges.z) >= 0 {
                let weights = vec2f(edges.yz + bias.yz);
                let depth = fma(weights.x, slopes.x, fma(weights.y, slopes.y, triangle.a.z));
                write_pixel(u32(y) * view.size.x + u32(x), saturate(depth), id);
            }
            edges += step_x;
        }
        row += step_y;
    }
}

fn store_large(word: u32, values: vec4u) {
    for (var part = 0u; part < 4u; part++) {
        large.words[word + part] = values[part];
    }
}

fn queue_large(triangle: Triangle, id: u32) {
    let counters = &large.phases[sweep.batch];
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
    store_large(word + 12u, vec4u(corners, id, 0u));
    if sweep.hardware != 0u {
        if index % MAX_TRIANGLES == 0u {
            atomicAdd(&counters.draw[1], 1u);
        }
        return;
    }
    let tiles = u32(triangle.high.y - triangle.low.y) / TILE_ROWS + 1u;
    let first = min(atomicAdd(&counters.tiles, tiles), sweep.tile_capacity);
    for (var tile = 0u; tile < min(tiles, sweep.tile_capacity - first); tile++) {
        large.words[sweep.first_tile + first + tile] = (index << TILE_ROW_BITS) | tile;
    }
}

// `front` is the sign of a front face's orientation, or 0 if both sides are drawn.
fn draw_triangle(a: vec4f, b: vec4f, c: vec4f, front: f32, id: u32) {
    var triangle: Triangle;
    var small = false;
    if is_snapped(a) && is_snapped(b) && is_snapped(c) {
        let low = min(min(a.xy, b.xy), c.xy);
        let high = max(max(a.xy, b.xy), c.xy);
        triangle = bounded(a, b, c, low, high);
        // Hardware may move an edge as it clips it, so both its triangles must go there.
        let on_screen = all(low >= vec2f(0.0)) && all(high <= vec2f(view.size - 1u) * SUBPIXELS);
        small = all(high - low < vec2f(SMALL_PIXELS * SUBPIXELS))
            && (on_screen || sweep.hardware == 0u);
    } else {
        triangle = bounded_unsnapped(a, b, c);
    }
    if any(triangle.low > triangle.high) {
        return;
    }
    let area = orientation(a, b, c);
    if !(abs(area) > 0.0) || area * front < 0.0 {
        return;
    }
    if area < 0.0 {
        triangle.b = c;
        triangle.c = b;
    }
    if small {
        draw_small(triangle, id);
    } else if sweep.writes == DEPTHS {
        queue_large(triangle, id);
    }
}

@compute @workgroup_size(MAX_TRIANGLES)
fn draw_clusters(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let batch = &plan[sweep.batch];
    let number = group_number(group, groups);
    let passed = vec3u(number) >= batch.group_ends.xyz;
    let size_class = u32(passed.x) + u32(passed.y) + u32(passed.z);
    let starts = select(vec3u(0u), batch.group_ends.xyz, passed);
    let start = max(max(starts.x, starts.y), starts.z);
    let member = lane & ((MAX_TRIANGLES >> size_class) - 1u);
    let slot = ((number - start) << size_class) + (lane >> (CORNER_BITS - size_class));

    var entry = Entry(0u, 0u, 0u, NO_LABEL);
    if slot < batch.count[size_class] {
        entry = entries[batch.first[size_class] + slot];
    }
    var corners = vec3u(0u);
    var front = 0.0;
    var drawn = false;
    if entry.link != NO_LABEL {
        let placed = place(entry.instance);
        let cluster = load_cluster(entry.address);
        drawn = member < cluster_triangles(cluster.header);
        if drawn {
            corners = cluster_triangle(cluster, member) + (lane - member);
        }
        if placed_material(placed, cluster.header) < TWO_SIDED {
            front = select(-1.0, 1.0, placed.mirrored != (view.mirrored != 0u));
        }
        if member < cluster_vertices(cluster.header) {
            vertices[lane] = screen_vertex(placed_point(placed, cluster_position(cluster, member)));
        }
    }
    workgroupBarrier();
    if drawn {
        let id = (entry.link << CORNER_BITS) | member;
        draw_triangle(vertices[corners.x], vertices[corners.y], vertices[corners.z], front, id);
    }
}

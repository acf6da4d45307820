// Draws clusters' small triangles and queues the rest. Twin: driftengine-raster, small.rs.

const SMALL_PIXELS: i32 = 16;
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

const LANES: u32 = 128u;
const SLOTS: u32 = GROUP_CLUSTERS * MAX_TRIANGLES;
const WHOLE: i32 = 0x3f800000;

// A vertex's bits, but with x and y as integers if it is snapped, which is when w is WHOLE.
var<workgroup> vertices: array<vec4i, SLOTS>;
// Each cluster's label, and the sign of its front faces' orientation: 0 if it has two sides.
var<workgroup> clusters: array<vec2i, GROUP_CLUSTERS * 8u>;
// The triangles that may cover a pixel: three corners, then the triangle's slot.
var<workgroup> kept: array<u32, SLOTS>;
var<workgroup> kept_count: atomic<u32>;

fn screen_vertex(point: vec3f) -> vec4i {
    let scale = vec4f(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
    let vertex = to_screen(view.screen_from_relative, point) * scale;
    let projected = vertex.xyz * (1.0 / vertex.w);
    let from_center = abs(projected.xy - vec2f(view.size) * (SUBPIXELS / 2.0));
    if vertex.z > 0.0 && vertex.z <= vertex.w && all(from_center < vec2f(GUARD_SUBPIXELS)) {
        return vec4i(vec2i(round(projected.xy)), bitcast<i32>(min(projected.z, 1.0)), WHOLE);
    }
    // Any positive multiple is the same point. This one cannot overflow or look snapped.
    let across = max(abs(vertex.x), abs(vertex.y)) / GUARD_SUBPIXELS;
    return bitcast<vec4i>(vertex * (0.5 / max(max(across, abs(vertex.w)), 1e-30)));
}

fn float_vertex(vertex: vec4i) -> vec4f {
    let bits = bitcast<vec4f>(vertex);
    return vec4f(select(bits.xy, vec2f(vertex.xy), vertex.w == WHOLE), bits.zw);
}

// What integers tell of a triangle. The rest means nothing unless `snapped`, and `area`, which
// is twice the area and positive for clockwise, unless `small`.
struct Outline {
    low: vec2i,
    high: vec2i,
    area: i32,
    snapped: bool,
    small: bool,
}

fn outline(a: vec4i, b: vec4i, c: vec4i) -> Outline {
    let least = min(min(a.xy, b.xy), c.xy);
    let most = max(max(a.xy, b.xy), c.xy);
    let last = vec2i(view.size - 1u);
    let low = max((least + i32(SUBPIXELS - 1.0)) >> vec2u(SUBPIXEL_BITS), vec2i(0));
    let high = min(most >> vec2u(SUBPIXEL_BITS), last);
    let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let snapped = all(vec3i(a.w, b.w, c.w) == vec3i(WHOLE));
    let small = snapped & all(most - least < vec2i(SMALL_PIXELS << SUBPIXEL_BITS));
    return Outline(low, high, area, snapped, small);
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

fn draw_small(a: vec4i, b: vec4i, c: vec4i, shape: Outline, id: u32) {
    // Each edge is opposite the vertex in its place, and runs clockwise.
    let side = select(-1, 1, shape.area > 0);
    let edge_a = (c.xy - b.xy) * side;
    let edge_b = (a.xy - c.xy) * side;
    let edge_c = (b.xy - a.xy) * side;
    let low = shape.low;
    let values = vec3i(edge_value(b.xy, edge_a, low), edge_value(c.xy, edge_b, low), edge_value(a.xy, edge_c, low));
    let bias = vec3i(edge_bias(edge_a), edge_bias(edge_b), edge_bias(edge_c));
    let step_x = vec3i(edge_a.y, edge_b.y, edge_c.y) * -i32(SUBPIXELS);
    let step_y = vec3i(edge_a.x, edge_b.x, edge_c.x) * i32(SUBPIXELS);
    let depths = bitcast<vec3f>(vec3i(a.z, b.z, c.z));
    let slopes = (depths.yz - depths.x) * (1.0 / f32(shape.area * side));

    // One loop, so that a warp waits for its largest box and not its widest times its tallest.
    let columns = u32(shape.high.x - low.x);
    var pixel = u32(low.y) * view.size.x + u32(low.x);
    var row_end = pixel + columns;
    let last = u32(shape.high.y) * view.size.x + u32(shape.high.x);
    let step_row = step_y - step_x * i32(columns);
    var edges = values - bias;
    while pixel <= last {
        if (edges.x | edges.y | edges.z) >= 0 {
            let weights = vec2f(edges.yz + bias.yz);
            write_pixel(pixel, saturate(fma(weights.x, slopes.x, fma(weights.y, slopes.y, depths.x))), id);
        }
        if pixel == row_end {
            edges += step_row;
            row_end += view.size.x;
            pixel = row_end - columns;
        } else {
            edges += step_x;
            pixel++;
        }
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

fn offer_large(a: vec4f, b: vec4f, c: vec4f, shape: Outline, front: i32, id: u32) {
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
    queue_large(triangle, id);
}

// Hardware may move an edge as it clips it, so both of that edge's triangles must go there.
fn needs_hardware(a: vec4i, b: vec4i, c: vec4i) -> bool {
    let farthest = max(max(vec2u(a.xy), vec2u(b.xy)), vec2u(c.xy));
    return any(farthest > (view.size - 1u) << vec2u(SUBPIXEL_BITS));
}

fn draw_kept(word: u32, size_bits: u32) {
    let slot = word >> (3u * CORNER_BITS);
    let triangle = slot & ((1u << size_bits) - 1u);
    let corners = triangle_corners(word) + (slot - triangle);
    let a = vertices[corners.x];
    let b = vertices[corners.y];
    let c = vertices[corners.z];
    let cluster = clusters[slot >> size_bits];
    let id = (u32(cluster.x) << CORNER_BITS) | triangle;
    let shape = outline(a, b, c);
    if shape.small && !(sweep.hardware != 0u && needs_hardware(a, b, c)) {
        draw_small(a, b, c, shape, id);
    } else if sweep.writes == DEPTHS {
        offer_large(float_vertex(a), float_vertex(b), float_vertex(c), shape, cluster.y, id);
    }
}

// Most triangles face away or miss every pixel centre. So a few invocations share each cluster's
// vertices and sift its triangles, and then the whole workgroup shares out those that are left.
@compute @workgroup_size(LANES)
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
    let size_bits = CORNER_BITS - size_class;
    let team = (LANES / GROUP_CLUSTERS) >> size_class;
    let member = lane & (team - 1u);
    let place_in_group = (lane * (SLOTS / LANES)) >> size_bits;
    let first_slot = place_in_group << size_bits;
    let index = (((number - start) * GROUP_CLUSTERS) << size_class) + place_in_group;

    var entry = Entry(0u, 0u, 0u, NO_LABEL);
    if index < batch.count[size_class] {
        entry = entries[batch.first[size_class] + index];
    }
    if lane == 0u {
        atomicStore(&kept_count, 0u);
    }
    var cluster = ClusterRef();
    var front = 0;
    if entry.link != NO_LABEL {
        let placed = place(entry.instance);
        cluster = load_cluster(entry.address);
        let material = placed_material(placed, cluster.header);
        for (var vertex = member; vertex < cluster_vertices(cluster.header); vertex += team) {
            vertices[first_slot + vertex] = screen_vertex(placed_point(placed, cluster_position(cluster, vertex)));
        }
        if material < TWO_SIDED {
            front = select(-1, 1, placed.mirrored != (view.mirrored != 0u));
        }
        if member == 0u {
            clusters[place_in_group] = vec2i(i32(entry.link), front);
        }
    }
    workgroupBarrier();

    for (var triangle = member; triangle < cluster_triangles(cluster.header); triangle += team) {
        let bits = triangle_bits(cluster, triangle);
        let corners = triangle_corners(bits) + first_slot;
        let shape = outline(vertices[corners.x], vertices[corners.y], vertices[corners.z]);
        let misses = shape.snapped & any(shape.low > shape.high);
        let unseen = shape.small & ((shape.area == 0) | (shape.area * front < 0));
        if !(misses | unseen) {
            kept[atomicAdd(&kept_count, 1u)] = bits | ((first_slot + triangle) << (3u * CORNER_BITS));
        }
    }
    workgroupBarrier();

    let count = atomicLoad(&kept_count);
    for (var turn = lane; turn < count; turn += LANES) {
        draw_kept(kept[turn], size_bits);
    }
}

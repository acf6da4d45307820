// Draws clusters' small triangles. Twin: driftengine-raster, small.rs.

@group(0) @binding(7) var<storage, read> plan: array<Batch, BATCHES>;

const LANES: u32 = 128u;
const SLOTS: u32 = GROUP_CLUSTERS * MAX_TRIANGLES;

struct Drawn {
    label: u32,
    // The sign of its front faces' orientation, or 0 if both sides are drawn.
    front: i32,
    entry: u32,
    view: u32,
}

var<workgroup> vertices: array<vec4i, SLOTS>;
var<workgroup> clusters: array<Drawn, GROUP_CLUSTERS * 8u>;
// The triangles that may cover a pixel: three corners, then the triangle's slot.
var<workgroup> kept: array<u32, SLOTS>;
var<workgroup> kept_count: atomic<u32>;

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
    let columns = shape.high.x - low.x;
    let step_row = step_y - step_x * columns;
    var edges = values - bias;
    var pixel = low;
    while pixel.y <= shape.high.y {
        if (edges.x | edges.y | edges.z) >= 0 && keeps(pixel) {
            let weights = vec2f(edges.yz + bias.yz);
            let depth = fma(weights.x, slopes.x, fma(weights.y, slopes.y, depths.x));
            write_pixel(pixel_index(pixel), saturate(depth), id);
        }
        let row_ends = pixel.x == shape.high.x;
        edges += select(step_x, step_row, row_ends);
        pixel = select(vec2i(pixel.x + 1, pixel.y), vec2i(low.x, pixel.y + 1), row_ends);
    }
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
    let id = (cluster.label << CORNER_BITS) | triangle;
    select_view(cluster.view);
    let shape = outline(a, b, c);
    if shape.small && !(sweep.hardware != 0u && needs_hardware(a, b, c)) {
        begin_triangle(cluster.entry, triangle, shape.low);
        draw_small(a, b, c, shape, id);
    } else if sweep.writes == DEPTHS {
        let source = vec2u(id, (cluster.entry << VIEW_BITS) | cluster.view);
        offer_large(float_vertex(a), float_vertex(b), float_vertex(c), shape, cluster.front, source);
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
    let entry_index = batch.first[size_class] + index;
    if index < batch.count[size_class] {
        entry = entries[entry_index];
    }
    select_view(entry.count >> VIEW_SHIFT);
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
        if material < TWO_SIDED && view.light == 0u {
            front = select(-1, 1, placed.mirrored != (view.mirrored != 0u));
        }
        if member == 0u {
            clusters[place_in_group] = Drawn(entry.link, front, entry_index, view_index());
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

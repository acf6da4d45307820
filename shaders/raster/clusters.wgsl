// Transforms clusters, draws their small triangles and queues the rest. Twin: driftengine-raster, clusters.rs.
//
// A workgroup draws its clusters in rounds. In each, a team of invocations shares a cluster's vertices
// and sifts its triangles. Few are left, and the whole workgroup shares those out.

@group(0) @binding(7) var<storage, read> plan: array<Batch, BATCHES>;

const SLOTS: u32 = WORKGROUP_CLUSTERS * MAX_TRIANGLES;
// An invocation takes two vertices and two triangles, so that their waits for memory overlap.
const LANES: u32 = SLOTS / 2u;
const TRIANGLE_BITS: u32 = 3u * CORNER_BITS;

// What the invocations that share a cluster need of it. All zero for no cluster.
struct Drawn {
    x_axis: vec4f,
    y_axis: vec4f,
    z_axis: vec4f,
    origin: vec3i,
    format: u32,
    @align(16) counts: u32,
    word: u32,
    // The sign of its front faces' orientation, or 0 if both sides are drawn.
    front: i32,
    view: u32,
    label: u32,
    entry: u32,
}

struct Teams {
    // Each has two to this power of the slots.
    size_bits: u32,
    rounds: u32,
}

// An invocation's part of a cluster at rest. A team's clusters follow one another in the queue,
// where they are often instances of one, so this often serves for the next round too.
struct Decoded {
    word: u32,
    triangles: vec2u,
    positions: mat2x3f,
}

// The less of this there is, the more workgroups run at once.
var<workgroup> codes: array<vec2i, SLOTS>;
var<workgroup> depths: array<f32, SLOTS>;
var<workgroup> shared_teams: Teams;
var<workgroup> stances: array<Stance, MOST_TOGETHER>;
var<workgroup> clusters: array<Drawn, MOST_TOGETHER>;
// The triangles that may cover a pixel: three corners, then the triangle's slot.
var<workgroup> kept: array<u32, SLOTS>;
var<workgroup> kept_count: atomic<u32>;

// Which of `clusters` has a slot in a round.
fn cluster_at(teams: Teams, slot: u32, round: u32) -> u32 {
    return (slot >> teams.size_bits) * teams.rounds + round;
}

// Hardware may move an edge as it clips it, so both of that edge's triangles must go there.
fn needs_hardware(a: vec2i, b: vec2i, c: vec2i) -> bool {
    let farthest = max(max(vec2u(a), vec2u(b)), vec2u(c));
    return any(farthest > (view.size - 1u) << vec2u(SUBPIXEL_BITS));
}

fn drawn_cluster(drawn: Drawn) -> ClusterRef {
    return ClusterRef(Cluster(drawn.origin, drawn.format, drawn.counts, 0u, 0u, 0u, vec3u(0u), 0.0), drawn.word);
}

fn drawn_point(drawn: Drawn, position: vec3f) -> vec4f {
    let axes = mat3x3f(drawn.x_axis.xyz, drawn.y_axis.xyz, drawn.z_axis.xyz);
    let placed = Placed(axes, vec3f(drawn.x_axis.w, drawn.y_axis.w, drawn.z_axis.w), 0u, false);
    return to_screen(view.screen_from_relative, placed_point(placed, position));
}

fn drawn_vertex(drawn: Drawn, cluster: u32, vertex: u32) -> vec4f {
    var stance = Stance();
    if DEFORMS {
        stance = stances[cluster];
    }
    return drawn_point(drawn, stanced_position(drawn_cluster(drawn), vertex, stance));
}

// A vertex of a large triangle. One that is not snapped is rare, and is worked out again.
fn large_vertex(cluster: u32, first_slot: u32, slot: u32) -> vec4f {
    if !has_snapped(spot_of(codes[slot])) {
        return unsnapped(drawn_vertex(clusters[cluster], cluster, slot - first_slot));
    }
    return vec4f(vec2f(spot_of(codes[slot])), depths[slot], 1.0);
}

fn draw_kept(word: u32, teams: Teams, round: u32) {
    let slot = word >> TRIANGLE_BITS;
    let triangle = slot & ((1u << teams.size_bits) - 1u);
    let corners = triangle_corners(word) + (slot - triangle);
    let cluster = cluster_at(teams, slot, round);
    select_view(clusters[cluster].view);
    let a = spot_of(codes[corners.x]);
    let b = spot_of(codes[corners.y]);
    let c = spot_of(codes[corners.z]);
    let id = (clusters[cluster].label << CORNER_BITS) | triangle;
    let shape = outline(a, b, c);
    let front = clusters[cluster].front;
    let faces_away = (shape.area == 0) | (shape.area * front < 0);
    if (shape.snapped & any(shape.low > shape.high)) | (shape.small & faces_away) {
        return;
    }
    if shape.small && !(sweep.hardware != 0u && needs_hardware(a, b, c)) {
        begin_triangle(clusters[cluster].entry, triangle, shape.low);
        draw_small(a, b, c, vec3f(depths[corners.x], depths[corners.y], depths[corners.z]), shape, id);
    } else if sweep.writes == DEPTHS {
        // Each turn shifts a corner in, so that the decoding is compiled once.
        var vertices = mat3x4f();
        for (var corner = 0u; corner < 3u; corner++) {
            vertices = mat3x4f(vertices[1], vertices[2], large_vertex(cluster, slot - triangle, corners[corner]));
        }
        let source = vec2u(id, (clusters[cluster].entry << VIEW_BITS) | view_index());
        offer_large(vertices[0], vertices[1], vertices[2], shape, front, source);
    }
}

// Finds the workgroup's clusters. Invocations work in step, so this costs a part of what it
// would if each worked out its own cluster.
fn load_clusters(number: u32, lane: u32) {
    let batch = &plan[sweep.batch];
    let passed = vec3u(number) >= batch.workgroup_ends.xyz;
    let size_class = u32(passed.x) + u32(passed.y) + u32(passed.z);
    let starts = select(vec3u(0u), batch.workgroup_ends.xyz, passed);
    let together = max(WORKGROUP_CLUSTERS << size_class, batch.together);
    let index = (number - max(max(starts.x, starts.y), starts.z)) * together + lane;
    if lane == 0u {
        shared_teams = Teams(CORNER_BITS - size_class, (together / WORKGROUP_CLUSTERS) >> size_class);
    }
    var drawn = Drawn();
    if lane < together && index < batch.count[size_class] {
        drawn.entry = batch.first[size_class] + index;
        let entry = entries[drawn.entry];
        select_view(entry.count >> VIEW_SHIFT);
        let placed = place(entry.instance);
        let cluster = load_cluster(entry.address);
        drawn.x_axis = vec4f(placed.axes[0], placed.translation.x);
        drawn.y_axis = vec4f(placed.axes[1], placed.translation.y);
        drawn.z_axis = vec4f(placed.axes[2], placed.translation.z);
        drawn.origin = cluster.header.origin;
        drawn.format = cluster.header.format;
        if entry.link != NO_LABEL {
            drawn.counts = cluster.header.counts;
            drawn.word = cluster.word;
        }
        if placed_material(placed, cluster.header) < TWO_SIDED && view.light == 0u {
            drawn.front = select(-1, 1, placed.mirrored != (view.mirrored != 0u));
        }
        drawn.view = view_index();
        drawn.label = entry.link;
        if DEFORMS {
            stances[lane] = present_stance(entry.instance);
        }
    }
    clusters[lane] = drawn;
}

fn put_vertex(slot: u32, vertex: vec4f) {
    let snapped = snap(vertex, slot);
    codes[slot] = snapped.code;
    depths[slot] = snapped.depth;
}

fn may_be_seen(corners: vec3u, front: i32) -> bool {
    return !is_unseen(codes[corners.x], codes[corners.y], codes[corners.z], front);
}

// Lists those of two `triangles`, from `slot` on, that may cover a pixel.
fn sift(triangles: vec2u, slot: u32, first_slot: u32, drawn: Drawn) {
    let present = slot - first_slot + vec2u(0u, 1u) < vec2u(cluster_triangles(drawn_cluster(drawn).header));
    let stays = present & vec2(
        may_be_seen(triangle_corners(triangles.x) + first_slot, drawn.front),
        may_be_seen(triangle_corners(triangles.y) + first_slot, drawn.front),
    );
    if any(stays) {
        let words = triangles + ((slot + vec2u(0u, 1u)) << vec2u(TRIANGLE_BITS));
        let turn = atomicAdd(&kept_count, 1u + u32(all(stays)));
        kept[turn] = select(words.y, words.x, stays.x);
        if all(stays) {
            kept[turn + 1u] = words.y;
        }
    }
}

@compute @workgroup_size(LANES)
fn draw_clusters(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane < MOST_TOGETHER {
        load_clusters(group_number(group, groups), lane);
    }
    let teams = workgroupUniformLoad(&shared_teams);
    let team = (1u << teams.size_bits) / 2u;
    let member = lane & (team - 1u);
    let first_slot = (lane - member) * 2u;
    var decoded = Decoded();
    for (var round = 0u; round < teams.rounds; round++) {
        let number = cluster_at(teams, first_slot, round);
        let drawn = clusters[number];
        let cluster = drawn_cluster(drawn);
        select_view(drawn.view);
        if lane == 0u {
            atomicStore(&kept_count, 0u);
        }
        if drawn.word != decoded.word {
            let positions = mat2x3f(cluster_position(cluster, member), cluster_position(cluster, member + team));
            decoded = Decoded(drawn.word, two_triangles(cluster, 2u * member), positions);
        }
        if DEFORMS {
            for (var vertex = member; vertex < cluster_vertices(cluster.header); vertex += team) {
                put_vertex(first_slot + vertex, drawn_vertex(drawn, number, vertex));
            }
        } else {
            // No triangle names what is made of the bits past the last vertex.
            put_vertex(first_slot + member, drawn_point(drawn, decoded.positions[0]));
            put_vertex(first_slot + member + team, drawn_point(drawn, decoded.positions[1]));
        }
        workgroupBarrier();

        sift(decoded.triangles, 2u * lane, first_slot, drawn);
        workgroupBarrier();

        let count = atomicLoad(&kept_count);
        for (var turn = lane; turn < count; turn += LANES) {
            draw_kept(kept[turn], teams, round);
        }
        workgroupBarrier();
    }
}

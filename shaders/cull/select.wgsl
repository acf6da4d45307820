// From instances to groups to the clusters to draw. Twin: driftengine-cull, select.rs.
//
// Each kernel strides over its queue, so it needs no indirect arguments.

struct Phase {
    number: u32,
}

@group(0) @binding(1) var<uniform> phase: Phase;
@group(0) @binding(9) var<storage, read> depths: array<f32>;

// The pyramid starts at half size, which hides little of a field of things a few pixels wide.
fn depths_hide(low: vec2u, high: vec2u, nearest: f32) -> bool {
    if any(high - low >= vec2u(PYRAMID_SPAN)) {
        return pyramid_hides(low, high, nearest);
    }
    // A camera's pixel has an id before its depth.
    let ids = 1u - view.light;
    let columns = min(low.x + vec4u(0u, 1u, 2u, 3u), vec4u(high.x));
    var farthest = vec4f(1.0);
    // Always all four rows, so that every read is in flight at once.
    for (var y = 0u; y < PYRAMID_SPAN; y++) {
        let row = ((min(low.y + y, high.y) * view.pitch + columns) << vec4u(ids)) + ids;
        farthest = min(farthest, vec4f(depths[row.x], depths[row.y], depths[row.z], depths[row.w]));
    }
    return all(vec4f(nearest) < farthest);
}

fn draw(instance: u32, placed: Placed, address: u32, header: Cluster) -> Outcome {
    let triangles = cluster_triangles(header);
    let lanes = max(triangles, cluster_vertices(header));
    var queue = DRAWS + u32(lanes <= 64u) + u32(lanes <= 32u) + u32(lanes <= 16u);
    let material = placed_material(placed, header);
    if (material & (MASKED | BLENDED)) != 0u {
        queue = select(CUTOUTS, BLENDS, (material & BLENDED) != 0u && view.light == 0u);
    }
    // Appending turns the key into a label.
    let key = select(0u, cluster_key(header), is_labelled());
    return Outcome(queue, Entry(instance, address, 1u, key), triangles);
}

fn test_placed(placed: Placed, local: mat2x3f) -> u32 {
    let bounds = oriented_box(placed.axes, placed.translation, local[0], local[1]);
    return test_box(bounds, phase.number);
}

// A quick first test, of the cube round a sphere of the mesh.
fn is_outside(placed: Placed, center: vec3f, radius: f32) -> bool {
    let scale = placed_scale(placed);
    let half = vec3f(padded_radius(placed, scale, center, radius) * scale);
    let upright = mat3x3f(1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    let cube = oriented_box(upright, placed_point(placed, center), vec3f(0.0), half);
    return is_beyond_frustum(on_screen(view.screen_from_relative, cube));
}

fn retry(seen: u32, queue: u32, instance: u32, address: u32) -> Outcome {
    let again = seen == HIDDEN && phase.number == EARLY;
    return Outcome(queue, Entry(instance, address, u32(again), 0u), 0u);
}

fn select_instance(instance: u32) -> Outcome {
    let placed = place(instance);
    if placed.shape == NO_SHAPE {
        return Outcome();
    }
    let shape = load_shape(placed.shape);
    if shape.group_count == 0u {
        return Outcome();
    }
    if phase.number == EARLY && is_outside(placed, shape.center, shape.radius) {
        return Outcome();
    }
    var local = mat2x3f(shape.box_center, shape.half_extent);
    let run = group_run(placed, shape);
    let address = shape.groups + run.x * GROUP_BLOCKS;
    var outcome = Outcome(RUNS, Entry(instance, address, max(run.y, run.x) - run.x, 0u), 0u);
    // The cut is never empty, so a lone candidate is the cut.
    if outcome.entry.count == 1u {
        let group = load_group(address);
        outcome = Outcome(GROUPS, Entry(instance, group.clusters, group_clusters(group), NO_GROUP), 0u);
        if outcome.entry.count == 1u {
            let header = load_cluster(group.clusters).header;
            outcome = draw(instance, placed, group.clusters, header);
            local = deformed_box(shape, cluster_center(header), cluster_half_extent(header));
        }
    }
    let seen = test_placed(placed, local);
    if seen != VISIBLE {
        return retry(seen, HIDDEN_INSTANCES, instance, 0u);
    }
    return outcome;
}

fn select_group(instance: u32, address: u32) -> Outcome {
    let placed = place(instance);
    let scale = placed_scale(placed);
    var group = load_group(address);
    group.radius = padded_radius(placed, scale, group.center, group.radius);
    var shape = load_shape(placed.shape);
    shape.radius = padded_radius(placed, scale, shape.center, shape.radius);
    if !needs_detail(placed, scale, shape, group) {
        return Outcome();
    }
    if is_outside(placed, group.center, group.radius + shape.reach) {
        return Outcome();
    }
    return Outcome(GROUPS, Entry(instance, group.clusters, group_clusters(group), address), 0u);
}

// `group` is NO_GROUP for a cluster that is already known to be in the cut.
fn select_cluster(instance: u32, address: u32, group: u32) -> Outcome {
    let placed = place(instance);
    let header = load_cluster(address).header;
    let scale = placed_scale(placed);
    let shape = load_shape(placed.shape);
    if group != NO_GROUP {
        // Both sides of the cut are decided here, so that a group rounds alike for both.
        if !needs_detail(placed, scale, shape, load_group(group)) {
            return Outcome();
        }
        if header.finer_group != NO_GROUP {
            let finer = shape.groups + header.finer_group * GROUP_BLOCKS;
            if needs_detail(placed, scale, shape, load_group(finer)) {
                return Outcome();
            }
        }
    }
    let one_sided = view.light == 0u && placed_material(placed, header) < TWO_SIDED;
    if one_sided && shape.reach <= 0.0 && faces_away(placed, scale, header) {
        return Outcome();
    }
    let seen = test_placed(placed, deformed_box(shape, cluster_center(header), cluster_half_extent(header)));
    if seen != VISIBLE {
        return retry(seen, HIDDEN_CLUSTERS, instance, address);
    }
    return draw(instance, placed, address, header);
}

@compute @workgroup_size(WORKGROUP)
fn select_instances(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    select_view(group.y);
    var items = queues.instances;
    if phase.number == LATE {
        items = uniform_lengths(lane, HIDDEN_INSTANCES, HIDDEN_INSTANCES).x;
    }
    for (var first = group.x * WORKGROUP; first < items; first += groups.x * WORKGROUP) {
        var outcome = Outcome();
        var instance = first + lane;
        if instance < items {
            if phase.number == LATE {
                instance = queue_entry(HIDDEN_INSTANCES, instance).instance;
            }
            outcome = select_instance(instance);
        }
        append(lane, outcome, true);
    }
}

@compute @workgroup_size(WORKGROUP)
fn select_groups(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let items = uniform_lengths(lane, RUNS, RUNS).x * RUN_ITEMS;
    for (var first = group.x * WORKGROUP; first < items; first += groups.x * WORKGROUP) {
        var outcome = Outcome();
        if first + lane < items {
            let run = queue_entry(RUNS, (first + lane) / RUN_ITEMS);
            let member = lane % RUN_ITEMS;
            if member < run.count {
                outcome = select_group(run.instance, run.address + member * GROUP_BLOCKS);
            }
        }
        append(lane, outcome, false);
    }
}

@compute @workgroup_size(WORKGROUP)
fn select_clusters(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let queued = uniform_lengths(lane, GROUPS, HIDDEN_CLUSTERS);
    let grouped = queued.x * GROUP_ITEMS;
    let items = grouped + select(0u, queued.y, phase.number == LATE);
    for (var first = group.x * WORKGROUP; first < items; first += groups.x * WORKGROUP) {
        let item = first + lane;
        var entry = Entry();
        var member = 0u;
        if item < grouped {
            entry = queue_entry(GROUPS, item / GROUP_ITEMS);
            member = item % GROUP_ITEMS;
        } else if item < items {
            entry = queue_entry(HIDDEN_CLUSTERS, item - grouped);
            entry.link = NO_GROUP;
        }
        var outcome = Outcome();
        if member < entry.count {
            let address = entry.address + member * CLUSTER_BLOCKS;
            outcome = select_cluster(entry.instance, address, entry.link);
        }
        append(lane, outcome, false);
    }
}

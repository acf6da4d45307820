// Opens a frame and closes each phase. Twin: driftengine-cull, queue.rs.

const BOTH_PHASES: u32 = 2u;

@group(0) @binding(7) var<storage, read_write> plan: array<Batch, 3>;

// A workgroup of the rasteriser takes twice as many clusters of each size class as of the last.
fn batch(first: vec4u, count: vec4u) -> Batch {
    let together = vec4u(1u, 2u, 4u, 8u) * GROUP_CLUSTERS;
    let groups = (count + together - 1u) / together;
    let pairs = groups + vec4u(0u, groups.xyz);
    let ends = pairs + vec4u(0u, 0u, pairs.xy);
    return Batch(dispatch_arguments(ends.w), first, count, ends);
}

@compute @workgroup_size(WORKGROUP)
fn begin_frame(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // Freeing just the labels in use costs far less than clearing the table.
    for (var size_class = 0u; size_class < SIZE_CLASSES; size_class++) {
        let count = plan[BOTH_PHASES].count[size_class];
        for (var index = id.x; index < count; index += groups.x * WORKGROUP) {
            let label = queue_entry(DRAWS + size_class, index).link;
            if label != NO_LABEL {
                atomicStore(&labels[label].owner, 0u);
            }
        }
    }
    if id.x < QUEUES {
        atomicStore(&counters.wanted[id.x], 0u);
    } else if id.x == QUEUES {
        atomicStore(&counters.triangles, 0u);
        atomicStore(&counters.unlabelled, 0u);
    }
}

@compute @workgroup_size(1)
fn end_phase() {
    var first: vec4u;
    var count: vec4u;
    for (var size_class = 0u; size_class < SIZE_CLASSES; size_class++) {
        first[size_class] = queues.spans[DRAWS + size_class].x;
        count[size_class] = queue_length(DRAWS + size_class);
    }
    var early = count;
    if phase.number == EARLY {
        plan[EARLY] = batch(first, early);
        // The late phase fills these two again from the start.
        counters.early_runs = atomicExchange(&counters.wanted[RUNS], 0u);
        counters.early_groups = atomicExchange(&counters.wanted[GROUPS], 0u);
    } else {
        early = plan[EARLY].count;
    }
    plan[LATE] = batch(first + early, count - early);
    plan[BOTH_PHASES] = batch(first, count);
}

// Opens a frame and closes each phase. Twin: driftengine-cull, plan.rs.

const BOTH_PHASES: u32 = 2u;
const AMPLE_WORKGROUPS: u32 = 4096u;

@group(0) @binding(7) var<storage, read_write> plan: array<Batch, BATCHES>;

fn batch(first: vec4u, count: vec4u) -> Batch {
    let at_once = vec4u(1u, 2u, 4u, 8u) * WORKGROUP_CLUSTERS;
    let rounds = dot(count / at_once, vec4u(1u)) / AMPLE_WORKGROUPS;
    let least = min(WORKGROUP_CLUSTERS << firstLeadingBit(clamp(rounds, 1u, MOST_TOGETHER)), MOST_TOGETHER);
    let together = max(at_once, vec4u(least));
    let groups = (count + together - 1u) >> firstLeadingBit(together);
    let pairs = groups + vec4u(0u, groups.xyz);
    let ends = pairs + vec4u(0u, 0u, pairs.xy);
    return Batch(dispatch_arguments(ends.w), least, first, count, ends);
}

@compute @workgroup_size(WORKGROUP)
fn begin_frame(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    for (var word = id.x; word < arrayLength(&claims); word += groups.x * WORKGROUP) {
        atomicStore(&claims[word], 0u);
    }
    if id.x < QUEUES {
        atomicStore(&counters.wanted[id.x], 0u);
    } else if id.x == QUEUES {
        atomicStore(&counters.triangles, 0u);
        atomicStore(&counters.unlabelled, 0u);
    }
}

// An invocation for each batch. Only solid surfaces have size classes.
@compute @workgroup_size(BATCHES)
fn end_phase(@builtin(local_invocation_index) number: u32) {
    let surfaces = number / 3u;
    let when = number % 3u;
    let own = select(vec4u(CUTOUTS + surfaces - 1u), DRAWS + vec4u(0u, 1u, 2u, 3u), surfaces == 0u);
    let first = vec4u(queues.spans[own.x].x, queues.spans[own.y].x, queues.spans[own.z].x, queues.spans[own.w].x);
    let smaller = vec3u(queue_length(own.y), queue_length(own.z), queue_length(own.w));
    let count = vec4u(queue_length(own.x), smaller * u32(surfaces == 0u));
    var skipped = vec4u(0u);
    if when == LATE {
        skipped = count;
        if phase.number == LATE {
            skipped = plan[3u * surfaces + EARLY].count;
        }
    }
    if phase.number == EARLY || when != EARLY {
        plan[number] = batch(first + skipped, count - skipped);
    }
    if phase.number == EARLY && number == 0u {
        // The late phase fills these two again from the start.
        counters.early_runs = atomicExchange(&counters.wanted[RUNS], 0u);
        counters.early_groups = atomicExchange(&counters.wanted[GROUPS], 0u);
    }
}

// Appending to the work queues. Twin: driftengine-cull, select.rs.

const WORKGROUP: u32 = 256u;
const RUN_ITEMS: u32 = 16u;
const GROUP_ITEMS: u32 = 4u;

const RUNS: u32 = 0u;
const GROUPS: u32 = 1u;
const HIDDEN_INSTANCES: u32 = 2u;
const HIDDEN_CLUSTERS: u32 = 3u;
const DRAWS: u32 = 4u;
const CUTOUTS: u32 = 8u;
const BLENDS: u32 = 9u;
const QUEUES: u32 = 10u;

// A run of more entries than this is written by its whole workgroup, which takes this many.
const LONG_RUN: u32 = 8u;
const LONG_RUNS: u32 = 16u;
// Its view is kept above its count.
const LONG_VIEW_SHIFT: u32 = 26u;
const LONG_COUNT: u32 = (1u << LONG_VIEW_SHIFT) - 1u;

struct Queues {
    // The first entry and the capacity of each.
    spans: array<vec4u, QUEUES>,
    instances: u32,
    label_shift: u32,
}

struct Counters {
    wanted: array<atomic<u32>, QUEUES>,
    early_runs: u32,
    early_groups: u32,
    triangles: atomic<u32>,
    unlabelled: atomic<u32>,
}

// What one invocation appends: `entry.count` items from `entry.address` on, or nothing.
struct Outcome {
    queue: u32,
    entry: Entry,
    triangles: u32,
}

@group(0) @binding(5) var<storage, read_write> entries: array<Entry>;
@group(0) @binding(6) var<storage, read_write> counters: Counters;
@group(0) @binding(14) var<uniform> queues: Queues;

// The last one counts triangles.
var<workgroup> requested: array<atomic<u32>, QUEUES + 1u>;
var<workgroup> granted: array<u32, QUEUES>;
var<workgroup> lengths: vec2u;
var<workgroup> long_requested: atomic<u32>;
var<workgroup> long_granted: u32;
// Each with its place among the workgroup's entries, as its link.
var<workgroup> long_runs: array<Entry, LONG_RUNS>;

fn queue_length(queue: u32) -> u32 {
    return min(atomicLoad(&counters.wanted[queue]), queues.spans[queue].y);
}

// Selects the entry's view as well.
fn queue_entry(queue: u32, index: u32) -> Entry {
    var entry = entries[queues.spans[queue].x + index];
    select_view(entry.count >> VIEW_SHIFT);
    entry.count &= (1u << VIEW_SHIFT) - 1u;
    return entry;
}

// Two queues' lengths, as values that a loop with barriers may depend on.
fn uniform_lengths(lane: u32, first: u32, second: u32) -> vec2u {
    if lane == 0u {
        lengths = vec2u(queue_length(first), queue_length(second));
    }
    return workgroupUniformLoad(&lengths);
}

// A huge mesh's run is thousands of entries, which one invocation would be slow to write.
fn write_long_runs(lane: u32) {
    let span = queues.spans[RUNS];
    for (var number = 0u; number < long_granted; number++) {
        let run = long_runs[number];
        let count = run.count & LONG_COUNT;
        let first = min(granted[RUNS] + run.link, span.y);
        for (var part = lane; part < min(div_ceil(count, RUN_ITEMS), span.y - first); part += WORKGROUP) {
            let items = min(count - part * RUN_ITEMS, RUN_ITEMS) | ((run.count >> LONG_VIEW_SHIFT) << VIEW_SHIFT);
            entries[span.x + first + part] = Entry(run.instance, run.address + part * RUN_ITEMS * GROUP_BLOCKS, items, 0u);
        }
    }
}

// Every invocation of the workgroup calls this together. Only instances make runs.
fn append(lane: u32, outcome: Outcome, has_runs: bool) {
    let is_run = outcome.queue == RUNS;
    let items = select(GROUP_ITEMS, RUN_ITEMS, is_run);
    var wanted = select(div_ceil(outcome.entry.count, GROUP_ITEMS), div_ceil(outcome.entry.count, RUN_ITEMS), is_run);
    if lane <= QUEUES {
        atomicStore(&requested[lane], 0u);
    } else if has_runs && lane == QUEUES + 1u {
        atomicStore(&long_requested, 0u);
    }
    workgroupBarrier();
    var index = 0u;
    if wanted != 0u {
        index = atomicAdd(&requested[outcome.queue], wanted);
    }
    if has_runs && is_run && wanted > LONG_RUN {
        let number = atomicAdd(&long_requested, 1u);
        if number < LONG_RUNS {
            let count = outcome.entry.count | (view_index() << LONG_VIEW_SHIFT);
            long_runs[number] = Entry(outcome.entry.instance, outcome.entry.address, count, index);
            wanted = 0u;
        }
    }
    if outcome.triangles != 0u {
        atomicAdd(&requested[QUEUES], outcome.triangles);
    }
    workgroupBarrier();
    if lane <= QUEUES {
        let total = atomicLoad(&requested[lane]);
        if total != 0u && lane < QUEUES {
            granted[lane] = atomicAdd(&counters.wanted[lane], total);
        } else if total != 0u {
            atomicAdd(&counters.triangles, total);
        }
    } else if has_runs && lane == QUEUES + 1u {
        long_granted = min(atomicLoad(&long_requested), LONG_RUNS);
    }
    workgroupBarrier();
    if has_runs {
        write_long_runs(lane);
    }
    if wanted == 0u {
        return;
    }

    let span = queues.spans[outcome.queue];
    let first = min(granted[outcome.queue] + index, span.y);
    let stride = items * select(CLUSTER_BLOCKS, GROUP_BLOCKS, is_run);
    for (var part = 0u; part < min(wanted, span.y - first); part++) {
        var entry = outcome.entry;
        entry.address += part * stride;
        entry.count = min(entry.count - part * items, items) | (view_index() << VIEW_SHIFT);
        if outcome.queue >= DRAWS && is_labelled() {
            entry.link = claim_label(entry.instance, entry.address, entry.link);
        }
        entries[span.x + first + part] = entry;
    }
}

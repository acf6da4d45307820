// Numbers the clusters that a camera draws. Twin: driftengine-cull, label.rs.

const LABEL_PROBES: u32 = 32u;
const SHARED_PROBES: u32 = 4u;
// Instances whose numbers differ only in so many low bits get labels side by side.
const NEIGHBOUR_BITS: u32 = 5u;
const KEY_FACTORS: vec4u = vec4u(0x9e3779b1u, 0x85ebca6bu, 0xc2b2ae35u, 0x27d4eb2fu);

@group(0) @binding(8) var<storage, read_write> labels: array<Label>;
// A bit for each label that this frame has taken. Unlike the labels they stay in the GPU's cache.
@group(0) @binding(10) var<storage, read_write> claims: array<atomic<u32>>;

// Lights draw only depths, and have a table of one label.
fn is_labelled() -> bool {
    return queues.label_shift < 32u;
}

fn mix_bits(value: u32) -> u32 {
    let once = (value ^ (value >> 16u)) * 0x7feb352du;
    return (once ^ (once >> 15u)) * 0x846ca68bu;
}

// Tells a mesh's clusters apart, wherever in the pool their pages lie.
fn cluster_key(header: Cluster) -> u32 {
    let place = dot(vec4u(bitcast<vec3u>(header.origin.xyz), header.data), KEY_FACTORS);
    return place + (header.cone ^ header.counts);
}

// A number for a drawn cluster. It comes from a hash and not from the queue, so the same
// surface wins a tie in depth on every frame, and in every run.
fn claim_label(instance: u32, cluster: u32, key: u32) -> u32 {
    let word_bits = max(32u - queues.label_shift, 5u) - 5u;
    let low_bits = ((1u << NEIGHBOUR_BITS) - 1u) & (0xffffffffu >> queues.label_shift);
    var hash = mix_bits(instance >> NEIGHBOUR_BITS) + key;
    for (var probe = 1u; probe <= LABEL_PROBES; probe++) {
        hash = mix_bits(hash);
        // Labels keep their order when the table grows, and with it who wins a tie.
        let label = ((hash >> queues.label_shift) & ~low_bits) | ((hash ^ instance) & low_bits);
        // Neighbours have a word each, or they would take turns at one.
        let bit = 1u << (label >> word_bits);
        if (atomicOr(&claims[label & ((1u << word_bits) - 1u)], bit) & bit) == 0u {
            labels[label] = Label(instance, cluster);
            return label;
        }
        // Any number of clusters can share a key, but no two an address.
        hash += select(probe, cluster, probe == SHARED_PROBES);
    }
    atomicAdd(&counters.unlabelled, 1u);
    return NO_LABEL;
}

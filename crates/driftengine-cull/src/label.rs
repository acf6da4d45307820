//! Numbers the clusters that a camera draws. The twin of `cull/label.wgsl`.

use driftengine_cluster::layout::Cluster;
use glam::UVec4;

use crate::layout::{LABEL_PROBES, Label, NEIGHBOUR_BITS, NO_LABEL, SHARED_PROBES};

const KEY_FACTORS: UVec4 = UVec4::new(0x9e37_79b1, 0x85eb_ca6b, 0xc2b2_ae35, 0x27d4_eb2f);

fn mix_bits(value: u32) -> u32 {
    let once = (value ^ (value >> 16)).wrapping_mul(0x7feb_352d);
    (once ^ (once >> 15)).wrapping_mul(0x846c_a68b)
}

/// Tells a mesh's clusters apart, wherever in the pool their pages lie.
pub fn cluster_key(header: &Cluster) -> u32 {
    let place = header.origin.as_uvec3().extend(header.data).wrapping_mul(KEY_FACTORS);
    place.to_array().into_iter().fold(header.cone ^ header.counts, u32::wrapping_add)
}

/// Takes a label for the cluster at an address, from a table whose length is a power of two.
///
/// It comes from a hash and not from the queue, so the same surface wins a tie in depth on every
/// frame, and in every run.
pub fn claim_label(labels: &mut [Option<Label>], instance: u32, cluster: u32, key: u32) -> u32 {
    let label_bits = labels.len().ilog2();
    let low_bits = (1 << NEIGHBOUR_BITS.min(label_bits)) - 1;
    let mut hash = mix_bits(instance >> NEIGHBOUR_BITS).wrapping_add(key);
    for probe in 1..=LABEL_PROBES {
        hash = mix_bits(hash);
        // Labels keep their order when the table grows, and with it who wins a tie.
        let label = (hash >> (32 - label_bits) & !low_bits) | ((hash ^ instance) & low_bits);
        if let free @ None = &mut labels[label as usize] {
            *free = Some(Label { instance, cluster });
            return label;
        }
        // Any number of clusters can share a key, but no two an address.
        hash = hash.wrapping_add(if probe == SHARED_PROBES { cluster } else { probe });
    }
    NO_LABEL
}

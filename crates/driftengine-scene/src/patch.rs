//! Putting gathered changes in their places. The twin of `scene/patch.wgsl`.

use driftengine_cluster::layout::Block;

use crate::{CpuScene, instances::InstanceTable};

pub(crate) fn patch_pool(pool: &mut [Block], places: &[u32], new_blocks: &[Block]) {
    for (&place, &block) in places.iter().zip(new_blocks) {
        pool[place as usize] = block;
    }
}

pub(crate) fn patch_instances(scene: &mut CpuScene, new: &InstanceTable) {
    let CpuScene { instances, looks, previous_instances: previous, .. } = scene;
    for slot in new.changed.iter().map(|&place| place as usize) {
        let look = new.looks[slot];
        if look.moved_at > looks[slot].moved_at {
            previous[slot] = instances[slot];
        }
        instances[slot] = new.records[slot];
        looks[slot] = look;
    }
}

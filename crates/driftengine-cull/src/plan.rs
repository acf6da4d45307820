//! Sharing a phase's clusters among the rasteriser's workgroups. The twin of `cull/plan.wgsl`.

use glam::UVec4;

use crate::layout::{AMPLE_WORKGROUPS, Batch, MOST_TOGETHER, WORKGROUP_CLUSTERS};

impl Batch {
    /// The batch of `count` entries from `first` on.
    pub fn new(first: UVec4, count: UVec4) -> Self {
        let at_once = UVec4::new(1, 2, 4, 8) * WORKGROUP_CLUSTERS;
        let rounds = (count / at_once).element_sum() / AMPLE_WORKGROUPS;
        let together =
            (WORKGROUP_CLUSTERS << rounds.clamp(1, MOST_TOGETHER).ilog2()).min(MOST_TOGETHER);
        let mut end = 0;
        let workgroup_ends = UVec4::from_array(std::array::from_fn(|size_class| {
            end += count[size_class].div_ceil(at_once[size_class].max(together));
            end
        }));
        let groups = driftengine_pass::indirect::DispatchArguments::covering(workgroup_ends.w, 1);
        Self { arguments: bytemuck::cast(groups), together, first, count, workgroup_ends }
    }
}

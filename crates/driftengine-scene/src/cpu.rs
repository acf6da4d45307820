//! A scene's buffers as plain arrays, for the CPU twins.

use driftengine_cluster::layout::Block;
use driftengine_cull::instance::{Instance, SceneData};

use crate::Scene;

/// What the GPU would hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CpuScene {
    /// The pool.
    pub pool: Vec<Block>,
    /// Each slot's instance.
    pub instances: Vec<Instance>,
    /// Each slot's id.
    pub ids: Vec<u32>,
}

impl CpuScene {
    /// Takes the changes to `scene` since they were last taken.
    pub fn sync(&mut self, scene: &mut Scene) {
        self.pool.resize(scene.pool.buffer_bytes() as usize / size_of::<Block>(), [0; 4]);
        self.instances.resize(scene.table.records.len(), Instance::VACANT);
        self.ids.resize(self.instances.len(), 0);
        scene.pool.flush(|address, blocks| copy(&mut self.pool, address, blocks));
        scene.table.flush(|slot, records, ids| {
            copy(&mut self.instances, slot, records);
            copy(&mut self.ids, slot, ids);
        });
    }

    /// What culling and rasterising read.
    pub fn data(&self) -> SceneData<'_> {
        SceneData { pool: &self.pool, instances: &self.instances }
    }
}

fn copy<T: Copy>(array: &mut [T], first: u32, items: &[T]) {
    array[first as usize..][..items.len()].copy_from_slice(items);
}

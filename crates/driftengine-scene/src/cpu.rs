//! A scene's buffers as plain arrays, for the CPU twins.

use bytemuck::Zeroable;
use driftengine_cluster::layout::Block;
use driftengine_cull::instance::{Instance, SceneData};
use driftengine_material::{CpuAtlas, MaterialData};

use crate::{Scene, records::InstanceLook};

/// What the GPU would hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CpuScene {
    /// The pool.
    pub pool: Vec<Block>,
    /// Each slot's instance.
    pub instances: Vec<Instance>,
    /// Each slot's id and tint.
    pub looks: Vec<InstanceLook>,
    /// Each moved slot's instance from before it last moved.
    pub previous_instances: Vec<Instance>,
    /// The texels.
    pub atlas: CpuAtlas,
    /// How many uploads have moved an instance.
    pub upload: u32,
}

impl CpuScene {
    /// Takes the changes to `scene` since they were last taken.
    pub fn sync(&mut self, scene: &mut Scene) {
        self.pool.resize(scene.pool.buffer_bytes() as usize / size_of::<Block>(), [0; 4]);
        self.instances.resize(scene.table.records.len(), Instance::VACANT);
        self.looks.resize(self.instances.len(), InstanceLook::default());
        self.previous_instances.resize(scene.table.previous.len(), Instance::zeroed());
        self.atlas.sync(&mut scene.atlas);
        scene.pool.flush(|address, blocks| copy(&mut self.pool, address, blocks));
        scene.table.flush(|run| {
            copy(&mut self.instances, run.first, run.records);
            copy(&mut self.looks, run.first, run.looks);
            if let Some(previous) = run.previous {
                copy(&mut self.previous_instances, run.first, previous);
            }
        });
        self.upload = scene.table.upload;
    }

    /// What culling and rasterising read.
    pub fn data(&self) -> SceneData<'_> {
        SceneData { pool: &self.pool, instances: &self.instances }
    }

    /// What the surface and the alpha test read.
    pub fn materials(&self) -> MaterialData<'_> {
        MaterialData { pool: &self.pool, atlas: &self.atlas }
    }

    /// An instance's record for a viewport that last drew the upload numbered `drawn`.
    pub fn previous_instance(&self, index: u32, drawn: u32) -> Instance {
        let index = index as usize;
        if self.looks[index].moved_at > drawn {
            self.previous_instances[index]
        } else {
            self.instances[index]
        }
    }
}

fn copy<T: Copy>(array: &mut [T], first: u32, items: &[T]) {
    array[first as usize..][..items.len()].copy_from_slice(items);
}

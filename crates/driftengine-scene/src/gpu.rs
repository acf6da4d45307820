//! A scene's buffers on the GPU.

use bytemuck::Pod;
use driftengine_pass::{
    buffer::{GrowingBuffer, TooLarge},
    wgpu,
};

use crate::Scene;

/// The buffers as they are now. They are replaced when they grow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SceneBuffers {
    /// Clusters, groups, shapes and materials.
    pub pool: wgpu::Buffer,
    /// Each slot's instance.
    pub instances: wgpu::Buffer,
    /// Each slot's id.
    pub ids: wgpu::Buffer,
}

/// Keeps buffers in step with one [`Scene`].
#[derive(Debug)]
pub struct GpuScene {
    pool: GrowingBuffer,
    instances: GrowingBuffer,
    ids: GrowingBuffer,
}

impl GpuScene {
    /// Empty buffers.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            pool: GrowingBuffer::new(device, "geometry"),
            instances: GrowingBuffer::new(device, "instances"),
            ids: GrowingBuffer::new(device, "instance ids"),
        }
    }

    /// Uploads the changes to `scene` since they were last taken.
    pub fn sync(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &mut Scene,
    ) -> Result<SceneBuffers, TooLarge> {
        self.pool.reserve(device, queue, scene.pool.buffer_bytes())?;
        self.instances.reserve(device, queue, size_of_val(&scene.table.records[..]) as u64)?;
        self.ids.reserve(device, queue, size_of_val(&scene.table.ids[..]) as u64)?;
        scene.pool.flush(|address, blocks| write(queue, &self.pool, address, blocks));
        scene.table.flush(|slot, records, ids| {
            write(queue, &self.instances, slot, records);
            write(queue, &self.ids, slot, ids);
        });
        Ok(SceneBuffers {
            pool: self.pool.buffer().clone(),
            instances: self.instances.buffer().clone(),
            ids: self.ids.buffer().clone(),
        })
    }
}

fn write<T: Pod>(queue: &wgpu::Queue, array: &GrowingBuffer, first: u32, items: &[T]) {
    let offset = u64::from(first) * size_of::<T>() as u64;
    queue.write_buffer(array.buffer(), offset, bytemuck::cast_slice(items));
}

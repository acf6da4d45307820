//! A scene's buffers on the GPU.

use bytemuck::Pod;
use driftengine_material::{AtlasViews, GpuAtlas};
use driftengine_pass::{
    buffer::{GrowingBuffer, TooLarge},
    wgpu,
};

use crate::Scene;

/// The buffers as they are now. They are replaced when they grow.
///
/// Two are equal when bind groups made from one serve the other, whatever their `upload`.
#[derive(Clone, Debug, Eq)]
pub struct SceneBuffers {
    /// Clusters, groups, shapes and materials.
    pub pool: wgpu::Buffer,
    /// Each slot's instance.
    pub instances: wgpu::Buffer,
    /// Each slot's id and tint: WGSL's `instance_looks`.
    pub looks: wgpu::Buffer,
    /// Each moved slot's instance from before it last moved.
    pub previous_instances: wgpu::Buffer,
    /// The texels.
    pub atlas: AtlasViews,
    /// How many uploads have moved an instance. See [`InstanceLook::moved_at`].
    ///
    /// [`InstanceLook::moved_at`]: crate::records::InstanceLook::moved_at
    pub upload: u32,
}

impl PartialEq for SceneBuffers {
    fn eq(&self, other: &Self) -> bool {
        let Self { pool, instances, looks, previous_instances, atlas, upload: _ } = self;
        (pool, instances, looks) == (&other.pool, &other.instances, &other.looks)
            && (previous_instances, atlas) == (&other.previous_instances, &other.atlas)
    }
}

/// Keeps buffers in step with one [`Scene`].
#[derive(Debug)]
pub struct GpuScene {
    pool: GrowingBuffer,
    instances: GrowingBuffer,
    looks: GrowingBuffer,
    previous: GrowingBuffer,
    atlas: GpuAtlas,
}

impl GpuScene {
    /// Empty buffers.
    pub fn new(device: &wgpu::Device) -> Self {
        Self {
            pool: GrowingBuffer::new(device, "geometry"),
            instances: GrowingBuffer::new(device, "instances"),
            looks: GrowingBuffer::new(device, "instance looks"),
            previous: GrowingBuffer::new(device, "previous instances"),
            atlas: GpuAtlas::new(device),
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
        self.looks.reserve(device, queue, size_of_val(&scene.table.looks[..]) as u64)?;
        self.previous.reserve(device, queue, size_of_val(&scene.table.previous[..]) as u64)?;
        let atlas = self.atlas.sync(device, queue, &mut scene.atlas)?;
        scene.pool.flush(|address, blocks| write(queue, &self.pool, address, blocks));
        scene.table.flush(|run| {
            write(queue, &self.instances, run.first, run.records);
            write(queue, &self.looks, run.first, run.looks);
            if let Some(previous) = run.previous {
                write(queue, &self.previous, run.first, previous);
            }
        });
        Ok(SceneBuffers {
            pool: self.pool.buffer().clone(),
            instances: self.instances.buffer().clone(),
            looks: self.looks.buffer().clone(),
            previous_instances: self.previous.buffer().clone(),
            atlas,
            upload: scene.table.upload,
        })
    }
}

fn write<T: Pod>(queue: &wgpu::Queue, array: &GrowingBuffer, first: u32, items: &[T]) {
    let offset = u64::from(first) * size_of::<T>() as u64;
    queue.write_buffer(array.buffer(), offset, bytemuck::cast_slice(items));
}

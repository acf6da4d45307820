//! A scene's buffers on the GPU.

use driftengine_cluster::layout::Block;
use driftengine_cull::instance::Instance;
use driftengine_material::{Atlas, AtlasViews, GpuAtlas};
use driftengine_pass::{
    Gpu,
    buffer::{GrowingBuffer, TooLarge, storage_limit},
    wgpu,
};

use crate::{Scene, instances::InstanceTable, patch_pass::PatchPass, upload::Mirror};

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

/// Why a scene's changes were not uploaded.
#[derive(Clone, Debug, thiserror::Error)]
pub enum UploadError {
    /// Some of its changes have gone to other buffers, so these can never hold all of it.
    #[error("the scene was uploaded elsewhere and does not keep its geometry; build a new one")]
    ForeignScene,
    /// The scene is too large for the device.
    #[error(transparent)]
    TooLarge(#[from] TooLarge),
}

/// Keeps buffers in step with one [`Scene`].
#[derive(Debug)]
pub struct GpuScene {
    pool: GrowingBuffer,
    instances: GrowingBuffer,
    looks: GrowingBuffer,
    previous: GrowingBuffer,
    atlas: GpuAtlas,
    patches: PatchPass,
    /// The id of the scene that was last uploaded, and its count of uploads then.
    last: Option<(u64, u64)>,
}

impl Scene {
    /// An empty scene that refuses what `device` could not hold.
    pub fn for_device(device: &wgpu::Device) -> Self {
        Self::with_texture_layers(storage_limit(device), device.limits().max_texture_array_layers)
    }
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
            patches: PatchPass::new(device),
            last: None,
        }
    }

    /// Uploads the changes to `scene` since they were last taken, within its upload budget.
    ///
    /// It makes small submissions of its own, and never waits for them.
    pub fn sync(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        scene: &mut Scene,
    ) -> Result<SceneBuffers, UploadError> {
        if scene.uploads > 0 && self.last != Some((scene.id(), scene.uploads)) {
            return Err(UploadError::ForeignScene);
        }
        let gpu = Gpu { device: device.clone(), queue: queue.clone() };
        let uploaded = scene.upload(&mut Upload { gpu, to: self });
        self.last = Some((scene.id(), scene.uploads));
        uploaded?;
        Ok(SceneBuffers {
            pool: self.pool.buffer().clone(),
            instances: self.instances.buffer().clone(),
            looks: self.looks.buffer().clone(),
            previous_instances: self.previous.buffer().clone(),
            atlas: self.atlas.views().clone(),
            upload: scene.table.upload,
        })
    }
}

struct Upload<'a> {
    gpu: Gpu,
    to: &'a mut GpuScene,
}

impl Mirror for Upload<'_> {
    type Error = TooLarge;

    fn reserve(&mut self, scene: &Scene) -> Result<(), TooLarge> {
        let (Gpu { device, queue }, Scene { pool, table, .. }) = (&self.gpu, scene);
        let (bytes, most) = (pool.buffer_bytes(), pool.most_buffer_bytes());
        self.to.pool.reserve_within(device, queue, bytes, most)?;
        self.to.instances.reserve(device, queue, size_of_val(&table.records[..]) as u64)?;
        self.to.looks.reserve(device, queue, size_of_val(&table.looks[..]) as u64)?;
        self.to.previous.reserve(device, queue, (table.moved_end * size_of::<Instance>()) as u64)
    }

    fn write_texels(&mut self, atlas: &mut Atlas, budget: u64) -> Result<(), TooLarge> {
        self.to.atlas.sync_within(&self.gpu.device, &self.gpu.queue, atlas, budget).map(drop)
    }

    fn write_pool(&mut self, address: u32, blocks: &[Block]) {
        let offset = u64::from(address) * size_of::<Block>() as u64;
        self.gpu.queue.write_buffer(self.to.pool.buffer(), offset, bytemuck::cast_slice(blocks));
    }

    fn write_pages(&mut self, pages: &[(u32, Vec<Block>)]) -> Result<(), TooLarge> {
        self.to.patches.write_pages(&self.gpu, self.to.pool.buffer(), pages)
    }

    fn patch_pool(&mut self, places: &[u32], blocks: &[Block]) -> Result<(), TooLarge> {
        self.to.patches.patch_pool(&self.gpu, self.to.pool.buffer(), places, blocks)
    }

    fn patch_instances(&mut self, table: &InstanceTable) -> Result<(), TooLarge> {
        let GpuScene { instances, looks, previous, patches, .. } = self.to;
        let arrays = [instances.buffer(), looks.buffer(), previous.buffer()];
        patches.patch_instances(&self.gpu, arrays, table)
    }
}

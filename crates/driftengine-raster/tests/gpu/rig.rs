//! Runs the rasterisers on a case's clusters, which stand in for what culling would queue.

use driftengine_cluster::ClusterRef;
use driftengine_cull::{
    Cull, CullInputs, CullPass, Phase,
    capacity::{Capacity, Lengths},
    layout::{Batch, Entry, NO_LABEL, SIZE_CLASSES},
};
use driftengine_pass::{Recorder, Timer, buffer, readback::Readback};
use driftengine_raster::{
    Pixel, RasterInputs, RasterOptions, RasterPass, capacity::LargeCapacity, layout::LargeCounters,
    visibility_buffer,
};
use driftengine_testkit::{Gpu, gpu, read};
use glam::UVec4;

use crate::cases::Case;

/// More than any case queues.
pub const AMPLE: LargeCapacity = LargeCapacity(Lengths([1 << 12, 1 << 15]));

pub struct Rig {
    gpu: Gpu,
    cull: CullPass,
    raster: RasterPass,
}

pub struct Drawn {
    pub pixels: Vec<Pixel>,
    pub counters: [LargeCounters; 2],
}

/// Each cluster in the smallest size class that holds it.
pub fn by_size(case: &Case) -> [Vec<Entry>; SIZE_CLASSES as usize] {
    let mut classes: [Vec<Entry>; _] = Default::default();
    for &entry in &case.entries {
        let header = ClusterRef::new(&case.scene.pool, entry.address).header;
        let size = header.triangles().max(header.vertices());
        classes[(128 / size).ilog2().min(SIZE_CLASSES - 1) as usize].push(entry);
    }
    classes
}

impl Rig {
    pub fn new(options: RasterOptions) -> Self {
        let gpu = gpu(options.tier);
        Self {
            cull: CullPass::new(&gpu.device),
            raster: RasterPass::new(&gpu.device, options),
            gpu,
        }
    }

    /// Draws a third of each size class in the early phase, and the rest in the late one.
    pub fn draw(&self, case: &Case, classes: &[Vec<Entry>; 4], capacity: &LargeCapacity) -> Drawn {
        let Gpu { device, queue } = &self.gpu;
        let pool = &buffer::storage_from(device, "pool", &case.scene.pool);
        let instances = &buffer::storage_from(device, "instances", &case.scene.instances);
        let cull = &self.queued(case, classes, CullInputs { pool, instances, pyramid: pool });
        let size = case.view.size;
        let visibility = &visibility_buffer(device, size).unwrap();
        let inputs = RasterInputs { pool, instances, cull, visibility, size };
        let raster = self.raster.prepare(inputs, capacity).unwrap();
        // What an earlier frame left, for `clear` to remove.
        for stale in [visibility, raster.counters().buffer()] {
            queue.write_buffer(stale, 0, &vec![0x3f; stale.size() as usize]);
        }

        let (mut encoder, mut timer) =
            (device.create_command_encoder(&Default::default()), Timer::default());
        let mut recorder = Recorder::new(&mut encoder, &mut timer);
        raster.clear(recorder.compute("clear"));
        raster.record(&mut recorder, Phase::Early);
        raster.record(&mut recorder, Phase::Late);
        raster.resolve(&mut recorder);
        drop(recorder);
        let mut counters = Readback::default();
        counters.request(device, &mut encoder, &[raster.counters()], ());
        driftengine_pass::readback::submit_and_wait(device, queue, encoder).unwrap();

        let mut pixels: Vec<Pixel> = read(&self.gpu, visibility);
        let spare = pixels.split_off(size.element_product() as usize);
        assert!(
            spare.iter().all(|&pixel| pixel == Pixel::default()),
            "a write past the last pixel"
        );
        Drawn { pixels, counters: counters.take_newest().unwrap().0 }
    }

    fn queued(&self, case: &Case, classes: &[Vec<Entry>; 4], inputs: CullInputs<'_>) -> Cull {
        let (mut entries, mut first, mut count) = (Vec::new(), UVec4::ZERO, UVec4::ZERO);
        for (class, clusters) in classes.iter().enumerate() {
            first[class] = entries.len() as u32;
            entries.extend(clusters);
            // Neither a cluster with no label nor an entry past the end may be drawn.
            entries.extend(clusters.first().map(|&entry| Entry { link: NO_LABEL, ..entry }));
            count[class] = entries.len() as u32 - first[class];
            entries.extend(clusters.first());
        }
        let early = count / 3;
        let plan = [(first, early), (first + early, count - early), (first, count)]
            .map(|(first, count)| Batch::new(first, count));

        let mut capacity = Capacity::default();
        capacity.queues.0[0] = entries.len() as u32;
        let mut cull = self.cull.prepare(inputs, &capacity).unwrap();
        cull.update(&self.gpu.queue, &case.view, case.scene.instances.len() as u32);
        self.gpu.queue.write_buffer(&cull.entries, 0, bytemuck::cast_slice::<Entry, u8>(&entries));
        self.gpu.queue.write_buffer(&cull.plan, 0, bytemuck::cast_slice(&plan));
        cull
    }
}

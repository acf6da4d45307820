//! Building cascades on the GPU.

use std::mem::offset_of;

use bytemuck::{Pod, Zeroable};
use driftengine_cull::{
    Cull, CullInputs, Phase,
    capacity::Capacity,
    layout::{Counters, Surfaces},
};
use driftengine_pass::{
    Recorder,
    buffer::{self, TooLarge},
    readback::Readback,
    wgpu,
};
use driftengine_scene::{Scene, SceneBuffers, Wishing};

use super::pass::{GiPass, bind};
use crate::{
    GiError,
    cascades::{Cascades, Placement},
    layout::{FIELD_TRIANGLES, FIELD_VOXELS, FieldTriangle, MAX_CASCADES, Voxels},
    records::{BUILD_GROUP, BuildCounters, Building, Scratch},
};

/// Enough workgroups to fill a large GPU. They stride over longer lists.
const STRIDING_GROUPS: u32 = 1024;
/// The entries that each of culling's queues starts with.
const FIRST_QUEUE: u64 = 1 << 16;

/// What a build asked for, whether or not it fitted.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Demand {
    cull: Counters,
    build: BuildCounters,
}

/// The field's buffers, and the queues that fill them.
#[derive(Debug)]
pub(super) struct FieldBuffers {
    pub voxels: wgpu::Buffer,
    pub triangles: wgpu::Buffer,
    scratch: wgpu::Buffer,
    building: wgpu::Buffer,
    capacity: Capacity,
    /// The most bytes that the queues may take.
    limit: u64,
    cull: Option<(Cull, (Capacity, u32), SceneBuffers)>,
    /// For each slot.
    demands: [Readback<Demand, (Placement, Capacity)>; MAX_CASCADES as usize],
    wishing: [Wishing; MAX_CASCADES as usize],
}

impl FieldBuffers {
    pub fn new(device: &wgpu::Device) -> Result<Self, TooLarge> {
        let triangles = MAX_CASCADES * FIELD_TRIANGLES;
        Ok(Self {
            voxels: buffer::array::<Voxels>(device, "field", MAX_CASCADES)?,
            triangles: buffer::array::<FieldTriangle>(device, "field's triangles", triangles)?,
            scratch: buffer::array::<Scratch>(device, "field's scratch", 1)?,
            building: buffer::uniform(device, "building", &Building::default()),
            capacity: Capacity { labels: 1, ..Capacity::default() },
            limit: buffer::storage_limit(device),
            cull: None,
            demands: Default::default(),
            wishing: Default::default(),
        })
    }

    pub fn bytes(&self) -> u64 {
        let queues = self.cull.iter().map(|(cull, ..)| &cull.entries);
        queues.chain([&self.voxels, &self.triangles, &self.scratch]).map(wgpu::Buffer::size).sum()
    }

    /// Tells `cascades` of the builds that have finished since the last call.
    pub fn report(&mut self, cascades: &mut Cascades) {
        for (slot, wishing) in (0..).zip(&mut self.wishing) {
            if cascades.placements().all(|placement| placement.slot != slot) {
                *wishing = Wishing::default();
            }
        }
        for (demand, (placement, capacity)) in
            self.demands.iter_mut().flat_map(|of| of.take_newest())
        {
            let dropped = !capacity.held(&demand.cull);
            let queues =
                self.capacity.fit(Default::default(), &[], &demand.cull, Some(0), self.limit);
            cascades.observe(&placement, demand.build.load().max(queues), dropped);
        }
    }

    pub fn record(
        &mut self,
        (pass, queue): (&GiPass, &wgpu::Queue),
        recorder: &mut Recorder<'_>,
        (scene, buffers): (&Scene, &SceneBuffers),
        placement: Placement,
    ) -> Result<(), GiError> {
        let kernels = pass.field();
        let first_guess = scene.totals().clusters.min(FIRST_QUEUE) as u32;
        let (surfaces, unknown) = ([Surfaces::Cutout], Counters::default());
        self.capacity.fit(scene.totals(), &surfaces, &unknown, Some(first_guess), self.limit);
        let lengths = (self.capacity, scene.page_numbers());
        let kept = self.cull.take().filter(|(_, of, bound)| (of, bound) == (&lengths, buffers));
        let cull = match kept {
            Some((cull, ..)) => cull,
            None => {
                let (pool, instances, unused) =
                    (&buffers.pool, &buffers.instances, &kernels.no_depths);
                let inputs = CullInputs {
                    pool,
                    instances,
                    pyramid: unused,
                    depths: unused,
                    page_numbers: scene.page_numbers(),
                };
                kernels.cull.prepare(inputs, &self.capacity)?
            }
        };
        let (cull, ..) = self.cull.insert((cull, lengths, buffers.clone()));
        let views = [placement.view()?];
        cull.update(queue, &views, scene.totals().instances);
        queue.write_buffer(&self.building, 0, bytemuck::bytes_of(&placement.building()));

        let named = [
            ("view", &cull.view),
            ("entries", &cull.entries),
            ("plan", &cull.plan),
            ("pool", &buffers.pool),
            ("instances", &buffers.instances),
            ("instance_looks", &buffers.looks),
            ("building", &self.building),
            ("field", &self.voxels),
            ("field_triangles", &self.triangles),
            ("scratch", &self.scratch),
        ];
        let mut all = named.map(|(name, buffer)| (name, buffer.as_entire_binding())).to_vec();
        all.extend(buffers.atlas.surface_bindings());
        let counters = size_of::<BuildCounters>() as u64;
        recorder.encoder().clear_buffer(&self.scratch, 0, Some(offset_of!(Scratch, gaps) as u64));
        cull.record(recorder.compute("gi/cull"), Phase::Early);
        cull.record_wishes(recorder.compute("gi/cull"), Phase::Early);
        let collect = pass.collect(scene.features()).bind(&all);
        collect.dispatch(recorder.compute("gi/collect"), STRIDING_GROUPS);
        let touch_voxels = bind(&kernels.touch_voxels, &all, "building field_triangles scratch");
        touch_voxels.dispatch(recorder.compute("gi/touch"), STRIDING_GROUPS);
        let [x, y, z] = &kernels.spread;
        let (voxels, writes) = (FIELD_VOXELS / BUILD_GROUP, "building field scratch");
        for (kernel, names, groups) in [
            (&kernels.begin_bricks, writes, voxels),
            (x, "scratch", voxels),
            (y, "scratch", voxels),
            (z, writes, voxels),
            (&kernels.fill_lists, writes, STRIDING_GROUPS),
            (&kernels.sum_emitters, writes, 1),
        ] {
            bind(kernel, &all, names).dispatch(recorder.compute("gi/spread"), groups);
        }

        let wishing = &mut self.wishing[placement.slot as usize];
        wishing.look(scene, &views);
        wishing.end_frame(&pass.device, recorder.encoder(), cull.wishes.as_ref());
        let parts = [
            (offset_of!(Demand, cull), cull.counters.slice(..)),
            (offset_of!(Demand, build), self.scratch.slice(..counters)),
        ];
        let (demand, tag) =
            (&mut self.demands[placement.slot as usize], (placement, self.capacity));
        demand.request(&pass.device, recorder.encoder(), &parts, tag);
        Ok(())
    }
}

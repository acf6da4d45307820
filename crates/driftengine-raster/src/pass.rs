//! Rasterising on the GPU.

use driftengine_cull::{
    Cull, Phase,
    layout::{BOTH_PHASES, Batch},
};
use driftengine_pass::{
    BoundKernel, Kernel, Recorder, Shader, Tier,
    buffer::{self, TooLarge},
    pick, wgpu,
};
use driftengine_shaders::raster as programs;
use glam::UVec2;

use crate::{
    Pixel, Writes,
    capacity::LargeCapacity,
    hardware::{HardwareDraw, HardwarePass},
    layout::{LARGE_WORDS, LargeCounters, Sweep},
};

/// The bytes that a workgroup of `clear` empties.
const CLEAR_BYTES: u64 = 16 << 10;
/// The tiles that a workgroup draws at once.
const TILES_PER_GROUP: u32 = 4;
/// Enough workgroups to fill a large GPU. They stride over longer queues.
const MOST_TILE_GROUPS: u32 = 2048;
/// The [`Sweep::writes`] of the sweep that finds depths.
const DEPTHS: u32 = 0;

/// What draws triangles that are large or cross the near or far plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LargeTriangles {
    /// A compute kernel, a few rows at a time.
    #[default]
    Tiles,
    /// The GPU's rasteriser, in one indirect draw.
    Hardware,
}

/// What a [`RasterPass`] is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct RasterOptions {
    /// The device must run it.
    pub tier: Tier,
    /// What draws large triangles.
    pub large: LargeTriangles,
    /// What pixels hold beside their depth.
    pub writes: Writes,
}

impl RasterOptions {
    /// Whether one 64-bit atomic writes depth and id together.
    fn is_wide(self) -> bool {
        self.tier == Tier::Native && self.writes == Writes::Ids
    }
}

#[derive(Clone, Debug)]
enum Large<Tiles, Hardware> {
    Tiles(Tiles),
    Hardware(Hardware),
}

/// The rasterisers' pipelines: one for each device and set of options.
#[derive(Clone, Debug)]
pub struct RasterPass {
    device: wgpu::Device,
    options: RasterOptions,
    clear: Kernel,
    clusters: Kernel,
    large: Large<Kernel, HardwarePass>,
}

/// What rasterising reads and writes.
#[derive(Clone, Copy, Debug)]
pub struct RasterInputs<'a> {
    /// The pool that culling read.
    pub pool: &'a wgpu::Buffer,
    /// The instances that culling read.
    pub instances: &'a wgpu::Buffer,
    /// The view and its clusters.
    pub cull: &'a Cull,
    /// From [`visibility_buffer`].
    pub visibility: &'a wgpu::Buffer,
    /// The view's size.
    pub size: UVec2,
}

/// A buffer of [`Pixel`]s, row by row.
pub fn visibility_buffer(device: &wgpu::Device, size: UVec2) -> Result<wgpu::Buffer, TooLarge> {
    // It is cleared two pixels at a time.
    buffer::array::<Pixel>(device, "visibility buffer", size.element_product().next_multiple_of(2))
}

/// A batch of clusters, then the large triangles of each phase in it.
#[derive(Debug)]
struct Stage {
    batch: u32,
    clusters: BoundKernel,
    large: Vec<(u32, Large<BoundKernel, HardwareDraw>)>,
}

/// One view's rasteriser.
#[derive(Debug)]
pub struct Raster {
    plan: wgpu::Buffer,
    large: wgpu::Buffer,
    clear: BoundKernel,
    clear_groups: u32,
    tile_groups: u32,
    phases: [Stage; 2],
    resolve: Option<Stage>,
}

impl RasterPass {
    /// Compiles the pipelines.
    pub fn new(device: &wgpu::Device, options: RasterOptions) -> Self {
        let (small, large) = if options.is_wide() {
            (programs::SMALL_WIDE, programs::LARGE_WIDE)
        } else {
            (programs::SMALL_NARROW, programs::LARGE_NARROW)
        };
        let large = Shader::new(device, large);
        Self {
            device: device.clone(),
            options,
            clear: Kernel::new(&Shader::new(device, programs::CLEAR), "clear"),
            clusters: Kernel::new(&Shader::new(device, small), "draw_clusters"),
            large: match options.large {
                LargeTriangles::Tiles => Large::Tiles(Kernel::new(&large, "draw_tiles")),
                LargeTriangles::Hardware => Large::Hardware(HardwarePass::new(device, large)),
            },
        }
    }

    /// Allocates for one view. Call it again when an input is replaced or the capacity changes.
    pub fn prepare(
        &self,
        inputs: RasterInputs<'_>,
        capacity: &LargeCapacity,
    ) -> Result<Raster, TooLarge> {
        let device = &self.device;
        let large = buffer::storage(device, "queue of large triangles", capacity.bytes().max(64))?;
        let [triangle_capacity, tile_capacity] = capacity.0.0;
        let sweep = |batch: u32, writes: u32| {
            let first_triangle = batch * (triangle_capacity * LARGE_WORDS + tile_capacity);
            let sweep = Sweep {
                batch,
                writes,
                hardware: u32::from(self.options.large == LargeTriangles::Hardware),
                first_triangle,
                triangle_capacity,
                first_tile: first_triangle + triangle_capacity * LARGE_WORDS,
                tile_capacity,
            };
            buffer::uniform(device, "sweep", &sweep)
        };
        let buffers = [
            ("view", &inputs.cull.view),
            ("visibility", inputs.visibility),
            ("large", &large),
            ("pool", inputs.pool),
            ("instances", inputs.instances),
            ("entries", &inputs.cull.entries),
            ("plan", &inputs.cull.plan),
        ];
        let attachment = std::cell::LazyCell::new(|| HardwarePass::attachment(device, inputs.size));
        let bind_large = |phase: u32, writes: u32| {
            let sweep = sweep(phase, writes);
            let mut bindings = pick(&buffers, &["view", "visibility", "large"]);
            bindings.push(("sweep", sweep.as_entire_binding()));
            match &self.large {
                Large::Tiles(kernel) => Large::Tiles(kernel.bind(&bindings)),
                Large::Hardware(pass) => Large::Hardware(pass.bind(&bindings, &attachment)),
            }
        };
        let stage = |batch: u32, phases: &[u32], writes: u32| {
            let sweep = sweep(batch, writes);
            let all = buffers.into_iter().chain([("sweep", &sweep)]);
            let bindings: Vec<_> = all.map(|(name, all)| (name, all.as_entire_binding())).collect();
            let large = phases.iter().map(|&phase| (phase, bind_large(phase, writes))).collect();
            Stage { batch, clusters: self.clusters.bind(&bindings), large }
        };
        let resolve = || stage(BOTH_PHASES, &[0, 1], self.options.writes as u32);
        Ok(Raster {
            plan: inputs.cull.plan.clone(),
            clear: self.clear.bind(&pick(&buffers, &["visibility", "large"])),
            clear_groups: inputs.visibility.size().div_ceil(CLEAR_BYTES) as u32,
            tile_groups: tile_capacity.div_ceil(TILES_PER_GROUP).min(MOST_TILE_GROUPS),
            phases: [0, 1].map(|phase| stage(phase, &[phase], DEPTHS)),
            resolve: (!self.options.is_wide()).then(resolve),
            large: large.clone(),
        })
    }
}

impl Raster {
    /// The frame's [`LargeCounters`], one for each phase.
    pub fn counters(&self) -> wgpu::BufferSlice<'_> {
        self.large.slice(..size_of::<[LargeCounters; 2]>() as u64)
    }

    /// Starts a frame.
    pub fn clear(&self, pass: &mut wgpu::ComputePass<'_>) {
        self.clear.dispatch(pass, self.clear_groups);
    }

    /// Draws the clusters that a phase of culling chose. The depths are then ready.
    pub fn record(&self, recorder: &mut Recorder<'_>, phase: Phase) {
        let name = ["visibility/early_raster", "visibility/late_raster"][phase as usize];
        self.run(&self.phases[phase as usize], name, recorder);
    }

    /// Ends a frame. The ids are then ready: with 32-bit atomics, this is what writes them.
    pub fn resolve(&self, recorder: &mut Recorder<'_>) {
        if let Some(stage) = &self.resolve {
            self.run(stage, "visibility/id_raster", recorder);
        }
    }

    fn run(&self, stage: &Stage, name: &'static str, recorder: &mut Recorder<'_>) {
        let pass = recorder.compute(name);
        let batch = u64::from(stage.batch) * size_of::<Batch>() as u64;
        stage.clusters.dispatch_indirect(pass, &self.plan, batch);
        for (_, large) in &stage.large {
            if let Large::Tiles(kernel) = large {
                kernel.dispatch(pass, self.tile_groups);
            }
        }
        for (phase, large) in &stage.large {
            if let Large::Hardware(draw) = large {
                let offset = u64::from(*phase) * size_of::<LargeCounters>() as u64;
                draw.record(recorder, &self.large, offset);
            }
        }
    }
}

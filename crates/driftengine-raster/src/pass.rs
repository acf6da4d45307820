//! Rasterising one kind of surface on the GPU.

use driftengine_cull::{
    Cull, Phase,
    layout::{BOTH_PHASES, Batch, Surfaces},
};
use driftengine_pass::{
    Binding, BoundKernel, Kernel, Recorder, Shader, Tier,
    buffer::{self, TooLarge},
    wgpu::{self, BindingResource},
};
use driftengine_scene::SceneBuffers;
use driftengine_shaders::raster as programs;
use glam::UVec2;

use crate::{
    Writes,
    capacity::LargeCapacity,
    hardware::{HardwareDraw, HardwarePass},
    layout::{CLEAR_BYTES, LARGE_WORDS, LargeCounters, Sweep, TEAMS, head_bytes},
};

/// Enough workgroups to fill a large GPU. They stride over longer queues.
const MOST_TILE_GROUPS: u32 = 2048;

/// What draws triangles that are large or cross the near or far plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum LargeTriangles {
    /// A compute kernel, a few rows at a time.
    #[default]
    Tiles,
    /// The GPU's rasteriser, in one indirect draw. Lights always use tiles, since one draw cannot
    /// clip to each of many maps.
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
    /// Which of culling's clusters it draws.
    pub surfaces: Surfaces,
    /// Whether any mesh deforms. Otherwise posing is compiled out.
    pub deforms: bool,
}

impl RasterOptions {
    /// Whether one 64-bit atomic writes a pixel.
    fn is_64_bit(self) -> bool {
        self.tier == Tier::Native
            && self.writes == Writes::Ids
            && self.surfaces != Surfaces::Blended
    }

    /// Whether ids or counts take a second sweep, with 32-bit atomics.
    fn resolves(self) -> bool {
        !self.is_64_bit() && self.writes != Writes::Depths && self.surfaces != Surfaces::Blended
    }

    fn uses_hardware(self) -> bool {
        self.large == LargeTriangles::Hardware && self.writes != Writes::Depths
    }

    fn programs(self) -> programs::Rasterisers {
        match (self.surfaces, self.writes, self.resolves()) {
            (Surfaces::Solid, Writes::Depths, _) => programs::SOLID_DEPTHS,
            (_, Writes::Depths, _) => programs::CUTOUT_DEPTHS,
            (Surfaces::Solid, _, false) => programs::SOLID_64,
            (Surfaces::Solid, _, true) => programs::SOLID_32,
            (Surfaces::Cutout, _, false) => programs::CUTOUT_64,
            (Surfaces::Cutout, _, true) => programs::CUTOUT_32,
            (Surfaces::Blended, ..) => programs::BLENDED,
        }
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
    /// The scene that culling read.
    pub scene: &'a SceneBuffers,
    /// The views and their clusters.
    pub cull: &'a Cull,
    /// From [`visibility_buffer`]. Blended surfaces only read it.
    pub visibility: &'a wgpu::Buffer,
    /// For blended surfaces, the lists that they write: see [`FRAGMENT_HEADS`](crate::layout::FRAGMENT_HEADS).
    pub fragments: Option<&'a wgpu::Buffer>,
    /// The buffer's size in pixels.
    pub size: UVec2,
}

/// A buffer of [`Pixel`](crate::Pixel)s, or of depths alone, row by row.
pub fn visibility_buffer(
    device: &wgpu::Device,
    size: UVec2,
    writes: Writes,
) -> Result<wgpu::Buffer, TooLarge> {
    let (name, bytes) = match writes {
        Writes::Depths => ("shadow maps", 4),
        _ => ("visibility buffer", 8),
    };
    // It is cleared sixteen bytes at a time.
    buffer::storage(
        device,
        name,
        (size.as_u64vec2().element_product() * bytes).next_multiple_of(16),
    )
}

/// A batch of clusters, then the large triangles of each phase in it.
#[derive(Debug)]
struct Stage {
    batch: u32,
    clusters: BoundKernel,
    large: Vec<(u32, Large<BoundKernel, HardwareDraw>)>,
}

/// The rasteriser of one buffer and one kind of surface.
#[derive(Debug)]
pub struct Raster {
    plan: wgpu::Buffer,
    large: wgpu::Buffer,
    clear: BoundKernel,
    clear_groups: u32,
    tile_groups: u32,
    /// What follows the early phase of culling, the late one, and both.
    stages: [Option<Stage>; 3],
}

impl RasterPass {
    /// Starts compiling the pipelines.
    pub fn new(device: &wgpu::Device, options: RasterOptions) -> Self {
        let overrides = [("DEFORMS", f64::from(options.deforms))];
        let (small, large) = (
            Shader::new(device, options.programs().small),
            Shader::new(device, options.programs().large),
        );
        Self {
            device: device.clone(),
            options,
            clear: Kernel::new(&Shader::new(device, programs::CLEAR), "clear"),
            clusters: Kernel::with_overrides(&small, "draw_clusters", &overrides),
            large: if options.uses_hardware() {
                Large::Hardware(HardwarePass::new(device, large, &overrides))
            } else {
                Large::Tiles(Kernel::with_overrides(&large, "draw_tiles", &overrides))
            },
        }
    }

    /// Allocates for one buffer. Call it again when an input is replaced or the capacity changes.
    pub fn prepare(
        &self,
        inputs: RasterInputs<'_>,
        capacity: &LargeCapacity,
    ) -> Result<Raster, TooLarge> {
        let (device, options) = (&self.device, self.options);
        let large = buffer::storage(device, "queue of large triangles", capacity.bytes().max(64))?;
        let [triangle_capacity, tile_capacity] = capacity.0.0;
        let sweep = |batch: u32, phase: u32, writes: Writes| {
            let first_triangle = phase * (triangle_capacity * LARGE_WORDS + tile_capacity);
            let sweep = Sweep {
                writes: writes as u32,
                hardware: u32::from(options.uses_hardware()),
                batch,
                phase,
                first_triangle,
                triangle_capacity,
                first_tile: first_triangle + triangle_capacity * LARGE_WORDS,
                tile_capacity,
            };
            buffer::uniform(device, "sweep", &sweep)
        };
        let attachment = std::cell::LazyCell::new(|| HardwarePass::attachment(device, inputs.size));
        let stage = |when: u32, phases: &[u32], writes: Writes| {
            let batch = options.surfaces.batch(when);
            let bind_large = |&phase: &u32| {
                let sweep = sweep(batch, phase, writes);
                let bindings = self.bindings(&inputs, &large, &sweep, false);
                let bound = match &self.large {
                    Large::Tiles(kernel) => Large::Tiles(kernel.bind(&bindings)),
                    Large::Hardware(pass) => Large::Hardware(pass.bind(&bindings, &attachment)),
                };
                (phase, bound)
            };
            let sweep = sweep(batch, phases[0], writes);
            let clusters = self.clusters.bind(&self.bindings(&inputs, &large, &sweep, true));
            Stage { batch, clusters, large: phases.iter().map(bind_large).collect() }
        };
        let stages = match options.surfaces {
            Surfaces::Blended => [None, None, Some(stage(BOTH_PHASES, &[0], Writes::Depths))],
            _ => [
                Some(stage(0, &[0], Writes::Depths)),
                Some(stage(1, &[1], Writes::Depths)),
                options.resolves().then(|| stage(BOTH_PHASES, &[0, 1], options.writes)),
            ],
        };

        let (cleared, bytes) = match (options.surfaces, inputs.fragments) {
            (Surfaces::Blended, Some(fragments)) => (fragments, head_bytes(inputs.size)),
            (Surfaces::Solid, _) => (inputs.visibility, inputs.visibility.size()),
            // The solid surfaces' rasteriser clears the pixels; this one has only its queues.
            _ => (inputs.visibility, 16),
        };
        let cleared =
            wgpu::BufferBinding { buffer: cleared, offset: 0, size: bytes.try_into().ok() };
        let clear = [
            ("visibility", BindingResource::Buffer(cleared)),
            ("large", large.as_entire_binding()),
        ];
        Ok(Raster {
            plan: inputs.cull.plan.clone(),
            clear: self.clear.bind(&clear),
            clear_groups: bytes.div_ceil(CLEAR_BYTES) as u32,
            tile_groups: tile_capacity.div_ceil(TEAMS).min(MOST_TILE_GROUPS),
            stages,
            large: large.clone(),
        })
    }

    /// What the kernel of `clusters`, or else that of large triangles, uses.
    fn bindings<'a>(
        &self,
        inputs: &RasterInputs<'a>,
        large: &'a wgpu::Buffer,
        sweep: &'a wgpu::Buffer,
        clusters: bool,
    ) -> Vec<Binding<'a>> {
        let RasterInputs { scene, cull, visibility, fragments, .. } = *inputs;
        let views = if self.options.writes == Writes::Depths { "views" } else { "view" };
        let tests_alpha = self.options.surfaces != Surfaces::Solid;
        let computes = clusters || !self.options.uses_hardware();
        let geometry = clusters || tests_alpha;
        let buffers = [
            (true, views, &cull.view),
            (true, "sweep", sweep),
            (true, "visibility", visibility),
            (tests_alpha && computes && self.options.is_64_bit(), "visibility_words", visibility),
            (true, "large", large),
            (clusters, "plan", &cull.plan),
            (geometry, "entries", &cull.entries),
            (geometry, "pool", &scene.pool),
            (geometry, "instances", &scene.instances),
            (tests_alpha, "instance_looks", &scene.looks),
        ];
        let used = buffers.into_iter().filter(|&(used, ..)| used);
        let mut bindings: Vec<_> =
            used.map(|(_, name, all)| (name, all.as_entire_binding())).collect();
        if tests_alpha {
            bindings.extend(scene.atlas.cutout_bindings());
        }
        let fragments = fragments.filter(|_| self.options.surfaces == Surfaces::Blended);
        bindings.extend(fragments.map(|lists| ("fragments", lists.as_entire_binding())));
        bindings
    }
}

impl Raster {
    /// The frame's [`LargeCounters`], one for each phase.
    pub fn counters(&self) -> wgpu::BufferSlice<'_> {
        self.large.slice(..size_of::<[LargeCounters; 2]>() as u64)
    }

    /// Starts a frame, before any rasteriser of the same buffer draws.
    pub fn clear(&self, pass: &mut wgpu::ComputePass<'_>) {
        self.clear.dispatch(pass, self.clear_groups);
    }

    /// Draws the depths of the clusters that a phase of culling chose, as the step `name`.
    pub fn record(&self, recorder: &mut Recorder<'_>, name: &'static str, phase: Phase) {
        self.run(recorder, name, phase as u32);
    }

    /// Ends a frame: writes the ids where that takes a second sweep, or draws blended surfaces.
    pub fn resolve(&self, recorder: &mut Recorder<'_>, name: &'static str) {
        self.run(recorder, name, BOTH_PHASES);
    }

    fn run(&self, recorder: &mut Recorder<'_>, name: &'static str, when: u32) {
        let Some(stage) = &self.stages[when as usize] else { return };
        let batch = u64::from(stage.batch) * size_of::<Batch>() as u64;
        stage.clusters.dispatch_indirect(recorder.compute(name), &self.plan, batch);
        for (phase, large) in &stage.large {
            match large {
                Large::Tiles(kernel) => kernel.dispatch(recorder.compute(name), self.tile_groups),
                Large::Hardware(draw) => {
                    let offset = u64::from(*phase) * size_of::<LargeCounters>() as u64;
                    draw.record(recorder, &self.large, offset);
                }
            }
        }
    }
}

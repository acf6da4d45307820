//! Culling a scene of clusters on the GPU.

use std::sync::OnceLock;

use driftengine_pass::{
    BoundKernel, Kernel, Shader,
    buffer::{self, TooLarge},
    pick, wgpu,
};
use driftengine_shaders::Program;
use glam::UVec4;

use crate::{
    Phase, View,
    capacity::Capacity,
    layout::{
        BATCHES, Batch, Counters, Entry, GROUP_ITEMS, GROUPS, HIDDEN_CLUSTERS, HIDDEN_INSTANCES,
        Label, Queues, RUN_ITEMS, RUNS, WORKGROUP,
    },
    view::MAX_VIEWS,
};

/// Enough workgroups to fill a large GPU. They stride over longer queues.
const MOST_GROUPS: u32 = 1024;

/// The culling kernels: one for each device.
#[derive(Clone, Debug)]
pub struct CullPass {
    device: wgpu::Device,
    /// The name of the views' uniform.
    views: &'static str,
    begin_frame: Kernel,
    select_instances: Kernel,
    select_groups: Kernel,
    select_clusters: Kernel,
    end_phase: Kernel,
    /// Compiled from `shader` for the first scene that streams.
    wish_pages: OnceLock<Kernel>,
    shader: Shader,
    phases: [wgpu::Buffer; 2],
}

/// The storage buffers that culling reads.
#[derive(Clone, Copy, Debug)]
pub struct CullInputs<'a> {
    /// The pool of clusters, groups and [`Shape`](crate::instance::Shape)s.
    pub pool: &'a wgpu::Buffer,
    /// The [`Instance`](crate::instance::Instance)s.
    pub instances: &'a wgpu::Buffer,
    /// The view's depth pyramid, which the caller rebuilds between the phases.
    pub pyramid: &'a wgpu::Buffer,
    /// Its source: an id and a depth for each pixel, or for lights just a depth. The early phase
    /// reads the last frame's, so clear it after that.
    pub depths: &'a wgpu::Buffer,
    /// The pool's [page numbers](driftengine_cluster::Pool::page_numbers), or 0 if nothing streams.
    pub page_numbers: u32,
}

/// One view's queues.
#[derive(Debug)]
pub struct Cull {
    /// The [`View`]s, as a uniform.
    pub view: wgpu::Buffer,
    /// Every queue's [`Entry`]s.
    pub entries: wgpu::Buffer,
    /// The [`Batch`]es, as [`Surfaces::batch`](crate::layout::Surfaces::batch) numbers them.
    pub plan: wgpu::Buffer,
    /// The table of [`Label`]s. Those that no entry names are left from earlier frames.
    pub labels: wgpu::Buffer,
    /// A bit for each label that the frame has taken: of `n` words, bit `label / n` of word `label % n`.
    pub claims: wgpu::Buffer,
    /// The frame's [`Counters`].
    pub counters: wgpu::Buffer,
    /// For each page number, the greatest [urgency](crate::wish::urgency) since it was last
    /// cleared, if anything streams.
    pub wishes: Option<wgpu::Buffer>,
    wish_pages: Option<[BoundKernel; 2]>,
    views: u32,
    queues: Queues,
    queues_uniform: wgpu::Buffer,
    begin_frame: BoundKernel,
    phases: [[BoundKernel; 4]; 2],
}

impl CullPass {
    /// Starts compiling the kernels for one camera. They need only WebGPU's defaults.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::compile(device, driftengine_shaders::cull::CLUSTERS, "view")
    }

    /// Starts compiling the kernels for up to [`MAX_VIEWS`] lights' views at once.
    pub fn for_lights(device: &wgpu::Device) -> Self {
        Self::compile(device, driftengine_shaders::cull::CASTERS, "views")
    }

    fn compile(device: &wgpu::Device, program: Program, views: &'static str) -> Self {
        let shader = Shader::new(device, program);
        Self {
            device: device.clone(),
            views,
            begin_frame: Kernel::new(&shader, "begin_frame"),
            select_instances: Kernel::new(&shader, "select_instances"),
            select_groups: Kernel::new(&shader, "select_groups"),
            select_clusters: Kernel::new(&shader, "select_clusters"),
            end_phase: Kernel::new(&shader, "end_phase"),
            phases: [0u32, 1].map(|number| buffer::uniform(device, "phase", &[number, 0, 0, 0])),
            wish_pages: OnceLock::new(),
            shader,
        }
    }

    /// Allocates for one view. Call it again when an input is replaced or the capacity changes.
    pub fn prepare(&self, inputs: CullInputs<'_>, capacity: &Capacity) -> Result<Cull, TooLarge> {
        let device = &self.device;
        let mut end = 0;
        let spans = capacity.queues.0.map(|length| {
            end += length;
            UVec4::new(end - length, length, 0, 0)
        });
        let label_shift = 32 - capacity.labels.max(1).ilog2();
        let queues = Queues { spans, instances: 0, label_shift, padding: [0; 2] };
        let queues_uniform = buffer::uniform(device, "queues", &queues);
        let view = buffer::uniform(
            device,
            "view",
            &[<View as bytemuck::Zeroable>::zeroed(); MAX_VIEWS as usize],
        );
        let entries = buffer::array::<Entry>(device, "work queues", end)?;
        let labels = buffer::array::<Label>(device, "labels", capacity.labels)?;
        let claims = buffer::array::<u32>(device, "claims", capacity.labels.div_ceil(32))?;
        let plan = buffer::array::<Batch>(device, "plan", BATCHES)?;
        let counters = buffer::array::<Counters>(device, "counters", 1)?;
        let wishes = || buffer::array::<u32>(device, "wishes", inputs.page_numbers);
        let wishes = (inputs.page_numbers > 0).then(wishes).transpose()?;

        let bind = |kernel: &Kernel, phase: Phase, names: &[&[&str]]| {
            let buffers = [
                (self.views, &view),
                ("phase", &self.phases[phase as usize]),
                ("queues", &queues_uniform),
                ("pyramid", inputs.pyramid),
                ("depths", inputs.depths),
                ("pool", inputs.pool),
                ("instances", inputs.instances),
                ("entries", &entries),
                ("counters", &counters),
                ("plan", &plan),
                ("labels", &labels),
                ("claims", &claims),
            ];
            let buffers: Vec<_> =
                buffers.into_iter().chain(["wishes"].into_iter().zip(&wishes)).collect();
            kernel.bind(&pick(&buffers, &names.concat()))
        };
        let scene: &[&str] = &[self.views, "pool", "instances"];
        let work: &[&str] = &["queues", "counters", "entries", "labels", "claims"];
        let phases = [Phase::Early, Phase::Late].map(|phase| {
            [
                bind(
                    &self.select_instances,
                    phase,
                    &[scene, work, &["phase", "pyramid", "depths"]],
                ),
                bind(&self.select_groups, phase, &[scene, work]),
                bind(&self.select_clusters, phase, &[scene, work, &["phase", "pyramid", "depths"]]),
                bind(&self.end_phase, phase, &[&["phase", "queues", "counters", "plan"]]),
            ]
        });
        let begin_frame = bind(&self.begin_frame, Phase::Early, &[&["counters", "claims"]]);
        let wish_pages = wishes.is_some().then(|| {
            let kernel = self.wish_pages.get_or_init(|| Kernel::new(&self.shader, "wish_pages"));
            let own = ["queues", "counters", "entries", "phase", "pyramid", "depths", "wishes"];
            [Phase::Early, Phase::Late].map(|phase| bind(kernel, phase, &[scene, &own]))
        });
        Ok(Cull {
            wishes,
            wish_pages,
            view,
            entries,
            plan,
            labels,
            claims,
            counters,
            views: 0,
            queues,
            queues_uniform,
            begin_frame,
            phases,
        })
    }
}

impl Cull {
    /// Sets the views, and the number of instance slots, for the next submission. Views past
    /// [`MAX_VIEWS`] are left out.
    pub fn update(&mut self, queue: &wgpu::Queue, views: &[View], instances: u32) {
        let views = &views[..views.len().min(MAX_VIEWS as usize)];
        queue.write_buffer(&self.view, 0, bytemuck::cast_slice(views));
        self.views = views.len() as u32;
        if self.queues.instances != instances {
            self.queues.instances = instances;
            queue.write_buffer(&self.queues_uniform, 0, bytemuck::bytes_of(&self.queues));
        }
    }

    /// Where the queues are in [`Cull::entries`].
    pub fn queues(&self) -> &Queues {
        &self.queues
    }

    /// Records a phase, which leaves its clusters in its [`Batch`].
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>, phase: Phase) {
        let length = |queue: u32| self.queues.spans[queue as usize].y;
        if phase == Phase::Early {
            self.begin_frame.dispatch(pass, groups((self.claims.size() / 4) as u32));
        }
        let [instances, runs, clusters, end_phase] = &self.phases[phase as usize];
        match phase {
            Phase::Early => {
                instances.dispatch_grid(pass, groups(self.queues.instances), self.views)
            }
            Phase::Late => instances.dispatch(pass, groups(length(HIDDEN_INSTANCES))),
        }
        runs.dispatch(pass, groups(length(RUNS) * RUN_ITEMS));
        clusters.dispatch(pass, groups(length(GROUPS) * GROUP_ITEMS + length(HIDDEN_CLUSTERS)));
        end_phase.dispatch(pass, 1);
    }

    /// Adds a phase's wishes for pages to [`Cull::wishes`], if anything streams. Record it before
    /// the next phase and, if occlusion is culled, once the pyramid holds this frame's depths.
    pub fn record_wishes(&self, pass: &mut wgpu::ComputePass<'_>, phase: Phase) {
        if let Some(kernels) = &self.wish_pages {
            let items = self.queues.spans[RUNS as usize].y * RUN_ITEMS;
            kernels[phase as usize].dispatch(pass, groups(items));
        }
    }
}

fn groups(items: u32) -> u32 {
    items.div_ceil(WORKGROUP).clamp(1, MOST_GROUPS)
}

//! Writing the draws on the GPU.

use bytemuck::{Pod, Zeroable};
use driftengine_depth::{Camera, GpuPyramid, Pyramid, PyramidSource, convention::CLEAR};
use driftengine_pass::{BoundKernel, Kernel, Shader, buffer, indirect::IndexedDrawArguments, wgpu};
use glam::UVec2;

use super::{
    DrawError, Objects, Precision,
    depth::{Depth, DepthPass, depth_slack},
};
use crate::{Phase, View};

/// The objects that one workgroup tests.
pub const DRAW_WORKGROUP: u32 = 256;

/// The work of one dispatch, as the GPU reads it.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct DrawJob {
    /// The [`Phase`]'s number.
    pub phase: u32,
    /// 1 for [`DrawLayout::Compact`].
    pub compact: u32,
    /// The number of slots.
    pub objects: u32,
    /// Unused.
    pub padding: u32,
}

/// How the draws lie in [`Draws::arguments`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DrawLayout {
    /// Each object's draw is at its slot, with 0 or 1 instances. Any device can draw these.
    #[default]
    Slots,
    /// Only the draws to make, in no set order, for `multi_draw_indexed_indirect_count`. What
    /// follows the first [`Draws::count`] of them is stale.
    Compact,
}

/// How one view is culled. The default is by the frustum alone, into fixed slots.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawOptions<'a> {
    /// How the draws are laid out.
    pub layout: DrawLayout,
    /// The depth that you draw to, which turns occlusion culling on. It may be multisampled.
    pub depth: Option<PyramidSource<'a>>,
    /// Also drops what falls between pixel centres. Leave it off with MSAA or conservative
    /// rasterisation.
    pub pixel_centres_only: bool,
}

/// The kernels that write draws: one for each device. WebGPU's defaults are enough.
#[derive(Debug)]
pub struct DrawPass {
    device: wgpu::Device,
    clear_count: Kernel,
    select_draws: Kernel,
    depth: DepthPass,
}

/// One view's draws. It is culled at most once in a submission.
#[derive(Debug)]
pub struct Draws {
    slots: u32,
    precision: Precision,
    depth: Option<Depth>,
    view: wgpu::Buffer,
    previous: Option<View>,
    phases: [PhaseDraws; 2],
}

#[derive(Debug)]
struct PhaseDraws {
    arguments: wgpu::Buffer,
    count: wgpu::Buffer,
    clear_count: BoundKernel,
    select_draws: BoundKernel,
}

impl DrawPass {
    /// Starts compiling the kernels.
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = Shader::new(device, driftengine_shaders::cull::DRAWS);
        Self {
            device: device.clone(),
            clear_count: Kernel::new(&shader, "clear_count"),
            select_draws: Kernel::new(&shader, "select_draws"),
            depth: DepthPass::new(device),
        }
    }

    /// Allocates for one view. Call it again when the objects or the depth texture are replaced.
    pub fn prepare(&self, objects: &Objects, options: DrawOptions<'_>) -> Result<Draws, DrawError> {
        let (device, slots) = (&self.device, objects.slots());
        let depth = options.depth.map(|source| self.depth.prepare(source)).transpose()?;
        let pyramid = match &depth {
            Some(depth) => depth.pyramid.buffer().clone(),
            None => {
                let unread = Pyramid::build(&[CLEAR], UVec2::ONE);
                buffer::storage_from(device, "no pyramid", &unread.to_words())
            }
        };
        let view = buffer::uniform(device, "view", &View::zeroed());
        let hidden = buffer::array::<u32>(device, "hidden objects", slots)?;
        let phase_draws = |phase: Phase| {
            let compact = u32::from(options.layout == DrawLayout::Compact);
            let job = DrawJob { phase: phase as u32, compact, objects: slots, padding: 0 };
            let job = buffer::uniform(device, "draw job", &job);
            let arguments = buffer::array::<IndexedDrawArguments>(device, "draws", slots)?;
            let count = buffer::array::<u32>(device, "draw count", 1)?;
            let clear_count = self.clear_count.bind(&[("count", count.as_entire_binding())]);
            let select_draws = self.select_draws.bind(&[
                ("view", view.as_entire_binding()),
                ("job", job.as_entire_binding()),
                ("pyramid", pyramid.as_entire_binding()),
                ("objects", objects.buffer().as_entire_binding()),
                ("hidden", hidden.as_entire_binding()),
                ("arguments", arguments.as_entire_binding()),
                ("count", count.as_entire_binding()),
            ]);
            Ok::<_, DrawError>(PhaseDraws { arguments, count, clear_count, select_draws })
        };
        let phases = [phase_draws(Phase::Early)?, phase_draws(Phase::Late)?];
        let safe = Precision::default();
        let precision = Precision {
            sample_reach: if options.pixel_centres_only { 0.0 } else { safe.sample_reach },
            depth_slack: options.depth.map_or(safe.depth_slack, depth_slack),
        };
        Ok(Draws { slots, precision, depth, view, previous: None, phases })
    }
}

impl Draws {
    /// Sets the camera, and the picture's size in pixels, for the next submission.
    ///
    /// The camera is reversed-Z whichever way your depth runs: pass a conventional projection
    /// through [`flip_matrix`](driftengine_depth::convention::flip_matrix). It may jump anywhere.
    pub fn update(
        &mut self,
        queue: &wgpu::Queue,
        camera: &Camera,
        size: UVec2,
    ) -> Result<(), DrawError> {
        let mut view = self.precision.view(camera, size)?;
        if let Some(depth) = &self.depth {
            if depth.size() != size {
                return Err(DrawError::DepthSize { picture: size, depth: depth.size() });
            }
            view = view.with_occlusion(self.previous.as_ref());
        }
        queue.write_buffer(&self.view, 0, bytemuck::bytes_of(&view));
        self.previous = Some(view);
        Ok(())
    }

    /// Records a phase, which fills its [`Draws::arguments`] and [`Draws::count`].
    ///
    /// The late phase first builds the pyramid, so record it once the early draws are in the
    /// depth. Without a depth, the early phase is the whole frame and the late one is empty.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>, phase: Phase) {
        if let (Some(depth), Phase::Late) = (&self.depth, phase) {
            depth.record(pass);
        }
        let draws = &self.phases[phase as usize];
        draws.clear_count.dispatch(pass, 1);
        draws.select_draws.dispatch(pass, self.slots.div_ceil(DRAW_WORKGROUP));
    }

    /// A phase's [`IndexedDrawArguments`], with room for one for each slot.
    pub fn arguments(&self, phase: Phase) -> &wgpu::Buffer {
        &self.phases[phase as usize].arguments
    }

    /// Where in [`Draws::arguments`] the draw at `slot` starts, in bytes.
    pub fn offset(slot: u32) -> u64 {
        u64::from(slot) * size_of::<IndexedDrawArguments>() as u64
    }

    /// One `u32`: how many objects a phase draws, in either layout.
    pub fn count(&self, phase: Phase) -> &wgpu::Buffer {
        &self.phases[phase as usize].count
    }

    /// What the cull allows for, given its options and the depth's format.
    pub fn precision(&self) -> Precision {
        self.precision
    }

    /// The pyramid that the late phase builds, if there is a depth.
    pub fn pyramid(&self) -> Option<&GpuPyramid> {
        self.depth.as_ref().map(|depth| &depth.pyramid)
    }
}

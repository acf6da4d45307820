//! One camera's settings, and what it remembers between frames.

use bytemuck::{Pod, Zeroable};
use driftengine_cull::{
    capacity::{Capacity, Coarsening, SceneTotals},
    layout::Counters,
};
use driftengine_pass::{PassTime, Timer, readback::Readback};
use driftengine_raster::{LargeTriangles, capacity::LargeCapacity, layout::LargeCounters};
use driftengine_shade::{Look, Shade};
use glam::UVec2;

use crate::frame::Frame;

/// How a [`Viewport`] draws. Any of it may change between frames.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// How many pixels a surface may stray from its source triangles. 0 draws every one of them.
    pub lod_error: f32,
    /// Whether hidden geometry is culled. The picture is the same either way.
    pub occlusion: bool,
    /// What draws large triangles.
    pub large_triangles: LargeTriangles,
    /// The lighting, and what to show.
    pub look: Look,
    /// The entries that each work queue starts with; they grow as frames need. By default they
    /// start long enough for nearly any view of the scene.
    pub queue_length: Option<u32>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lod_error: 1.0,
            occlusion: true,
            large_triangles: LargeTriangles::default(),
            look: Look::default(),
            queue_length: None,
        }
    }
}

/// What a finished frame did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStats {
    /// The clusters sent to the rasterisers.
    pub clusters: u64,
    /// Their triangles.
    pub triangles: u64,
    /// Whether a work queue was too short, so that something is missing from the picture. The
    /// viewport then grows it or, if the device has no room, raises the LOD error.
    pub overflowed: bool,
    /// The LOD error that it was drawn with.
    pub lod_error: f32,
}

#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Demand {
    cull: Counters,
    large: [LargeCounters; 2],
}

/// What a frame had to work within.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Budget {
    pub(crate) cull: Capacity,
    pub(crate) large: LargeCapacity,
    pub(crate) lod_error: f32,
}

/// One camera's settings, and what it remembers between frames.
///
/// It belongs with one [`Renderer`](crate::Renderer), and is drawn at most once in a submission.
/// It needs no reset when the camera jumps, the scene changes or the target is resized.
#[derive(Default)]
pub struct Viewport {
    /// How it draws.
    pub settings: Settings,
    pub(crate) frame: Option<Frame>,
    pub(crate) shade: Option<Shade>,
    pub(crate) timer: Timer,
    pub(crate) readback: Readback<Demand, Budget>,
    budget: Budget,
    coarsening: Coarsening,
    /// The newest demand, and its frame's LOD error, until the budget has taken them in.
    unheeded: Option<(Demand, f32)>,
    stats: Option<FrameStats>,
}

impl Viewport {
    /// A viewport that has drawn nothing yet.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The figures of the newest frame that the GPU is known to have finished. It never waits:
    /// they arrive when the device is polled or the queue is submitted to.
    pub fn stats(&mut self) -> Option<FrameStats> {
        if let Some((demand, budget)) = self.readback.take_newest() {
            self.unheeded = Some((demand, budget.lod_error));
            self.stats = Some(FrameStats {
                clusters: demand.cull.clusters(),
                triangles: demand.cull.triangles.into(),
                overflowed: !budget.cull.held(&demand.cull) || !budget.large.held(&demand.large),
                lod_error: budget.lod_error,
            });
        }
        self.stats
    }

    /// The GPU times of the newest frame that has finished since the last call, once
    /// [`Renderer::time_passes`](crate::Renderer::time_passes) has turned them on.
    pub fn take_pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.take_newest()
    }

    /// The budget for the next frame, given what earlier ones wanted.
    pub(crate) fn next_budget(&mut self, scene: SceneTotals, size: UVec2, limit: u64) -> Budget {
        self.stats();
        let heard = self.unheeded.take();
        let demand = heard.unwrap_or_default().0;
        let guess = self.settings.queue_length;
        let cull_load = self.budget.cull.fit(scene, &demand.cull, guess, limit);
        let large_load = self.budget.large.fit(scene, size, &demand.large, guess, limit);
        if let Some((_, lod_error)) = heard {
            self.coarsening.observe(lod_error, cull_load.max(large_load));
        }
        self.budget.lod_error = self.coarsening.lod_error(self.settings.lod_error);
        self.budget
    }
}

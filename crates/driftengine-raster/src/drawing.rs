//! A buffer that is drawn frame after frame, with queues that grow as its frames need.

use std::mem::offset_of;

use driftengine_cull::{View, capacity::Coarsening, layout::Surfaces, view::MAX_VIEWS};
use driftengine_pass::{Recorder, readback::Readback, wgpu};
use driftengine_scene::{Scene, SceneBuffers, Wishing};
use glam::UVec2;

use crate::{
    DrawingError, DrawingPass, Frame, LargeTriangles, Writes,
    budget::{Budget, Demand, Workload},
    frame::FrameKey,
    layout::LargeCounters,
};

/// How a frame is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawingOptions {
    /// [`Writes::Depths`] for lights' views, and otherwise for one camera's.
    pub writes: Writes,
    /// What draws large triangles.
    pub large: LargeTriangles,
    /// Whether hidden geometry is culled.
    pub occlusion: bool,
    /// The entries that each queue starts with. By default, enough for nearly any view.
    pub queue_length: Option<u32>,
}

/// What a frame draws.
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// Its buffers, up to date.
    pub buffers: &'a SceneBuffers,
    /// A camera's view, or lights' views placed side by side.
    pub views: &'a [View],
    /// What the views were made with: see [`Drawing::lod_error`].
    pub lod_error: f32,
    /// The whole buffer's size.
    pub size: UVec2,
}

/// What a finished frame did.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FrameStats {
    /// The clusters sent to the rasterisers.
    pub clusters: u64,
    /// Their triangles.
    pub triangles: u64,
    /// Whether a work queue was too short, so that something is missing from the picture. Later
    /// frames grow it or, if the device has no room, raise the LOD error.
    pub overflowed: bool,
    /// The LOD error that it was drawn with.
    pub lod_error: f32,
    /// The fragments of blended surfaces that were left out because their buffer was full. Unless
    /// the frame `overflowed`, it can grow no further, and later frames will lack them too.
    pub dropped_fragments: u32,
    /// The lights in view that should cast shadows and got no map. Only a viewport counts them.
    pub unshadowed_lights: u32,
    /// Whether the last frame that was recorded may lack pages that will still come.
    pub wishes_pending: bool,
}

/// A visibility buffer or a set of depth maps, and what it remembers between frames.
///
/// Each frame: [`prepare`](Self::prepare), [`record`](Self::record), use the [`Frame`], and
/// [`end_frame`](Self::end_frame).
#[derive(Debug, Default)]
pub struct Drawing {
    frame: Option<Frame>,
    budget: Budget,
    coarsening: Coarsening,
    /// The views that the frame and its pyramid hold.
    drawn: Vec<View>,
    /// The scene's version then.
    drawn_version: u64,
    /// The views to draw next, with their LOD error and whether occlusion is culled.
    next: (Vec<View>, f32, bool),
    next_version: u64,
    onlooker: Option<(wgpu::Device, View)>,
    instances: u32,
    readback: Readback<Demand, (Budget, f32)>,
    /// The newest demand, and its frame's LOD error, until the budget has taken them in.
    unheeded: Option<(Demand, f32)>,
    stats: Option<FrameStats>,
    wishing: Wishing,
}

impl Drawing {
    /// The LOD error to make the next views with: `asked`, unless the device cannot hold that cut.
    pub fn lod_error(&self, asked: f32) -> f32 {
        self.coarsening.lod_error(asked)
    }

    /// The figures of the newest frame that the GPU is known to have finished. It never waits:
    /// they arrive when the device is polled or the queue is submitted to.
    pub fn stats(&mut self) -> Option<FrameStats> {
        if let Some((demand, (budget, lod_error))) = self.readback.take_newest() {
            self.unheeded = Some((demand, lod_error));
            self.stats = Some(FrameStats {
                clusters: demand.cull.clusters(),
                triangles: demand.cull.triangles.into(),
                overflowed: !budget.held(&demand),
                lod_error,
                dropped_fragments: demand.fragments.saturating_sub(budget.fragments.0[0]),
                unshadowed_lights: 0,
                wishes_pending: false,
            });
        }
        let wishes_pending = self.wishing.is_pending();
        self.stats.map(|stats| FrameStats { wishes_pending, ..stats })
    }

    /// Makes the buffers for the next frame, if the last ones will not do. Records nothing.
    pub fn prepare(
        &mut self,
        pass: &DrawingPass,
        subject: Subject<'_>,
        options: DrawingOptions,
    ) -> Result<(), DrawingError> {
        let Subject { scene, buffers, views, lod_error, size } = subject;
        let DrawingOptions { writes, large, occlusion, queue_length } = options;
        let (features, lights) = (scene.features(), writes == Writes::Depths);
        if !(1..=if lights { MAX_VIEWS as usize } else { 1 }).contains(&views.len()) {
            return Err(DrawingError::Views(views.len()));
        }
        let present =
            [true, features.masked || (features.blended && lights), features.blended && !lights];
        let surfaces: Vec<_> =
            Surfaces::ALL.into_iter().filter(|&kind| present[kind as usize]).collect();

        if lights {
            self.budget.cull.labels = 1;
        }
        self.stats();
        let heard = self.unheeded.take();
        let work = Workload {
            scene: scene.totals().times(views.len() as u32),
            size,
            surfaces: &surfaces,
            first_guess: queue_length,
            limit: pass.storage_limit(),
        };
        let load = self.budget.fit(work, &heard.unwrap_or_default().0);
        if let Some((_, lod_error)) = heard {
            self.coarsening.observe(lod_error, load);
        }

        let key = FrameKey {
            size,
            scene: buffers.clone(),
            writes,
            large,
            surfaces,
            deforms: features.deforming,
            budget: self.budget,
            page_numbers: scene.page_numbers(),
        };
        self.wishing.look(scene, views);
        if self.frame.take_if(|frame| frame.key != key).is_some() || self.frame.is_none() {
            self.drawn.clear();
            self.frame = Some(pass.frame(key)?);
        }
        self.next = (views.to_vec(), lod_error, occlusion);
        (self.next_version, self.instances) = (scene.version(), scene.totals().instances);
        Ok(())
    }

    /// From now on, clusters are still chosen for the subject's one view, but the frame shows them
    /// as `view` sees them. It must have the same size.
    pub fn set_onlooker(&mut self, pass: &DrawingPass, view: Option<View>) {
        self.onlooker = view.map(|view| (pass.device.clone(), view));
    }

    /// Whether the frame already holds what was prepared, so that recording it would change nothing.
    pub fn is_current(&self) -> bool {
        self.drawn == self.next.0 && self.drawn_version == self.next_version
    }

    /// The buffers, once [`Drawing::prepare`] has succeeded.
    pub fn frame(&self) -> Option<&Frame> {
        self.frame.as_ref()
    }

    /// Records what was prepared.
    pub fn record(&mut self, queue: &wgpu::Queue, recorder: &mut Recorder<'_>) {
        let Some(frame) = &mut self.frame else { return };
        let (views, _, occlusion) = &self.next;
        let guessing = |view: &View| {
            let same_place = |old: &&View| (old.origin, old.size) == (view.origin, view.size);
            if *occlusion { view.with_occlusion(self.drawn.iter().find(same_place)) } else { *view }
        };
        frame.cull.update(queue, &views.iter().map(guessing).collect::<Vec<_>>(), self.instances);
        frame.record(recorder, *occlusion);
        match &self.onlooker {
            Some((device, view)) => frame.record_onlooker(device, recorder, view),
            None => frame.set_aside = None,
        }
        self.drawn.clone_from(views);
        self.drawn_version = self.next_version;
    }

    /// Asks for the figures of the frame that was recorded.
    pub fn end_frame(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        let Some(frame) = &self.frame else { return };
        let mut parts = vec![(offset_of!(Demand, cull), frame.cull.counters.slice(..))];
        for (&kind, raster) in frame.key.surfaces.iter().zip(&frame.rasters) {
            let offset =
                offset_of!(Demand, large) + kind as usize * size_of::<[LargeCounters; 2]>();
            parts.push((offset, raster.counters()));
        }
        parts.extend(
            frame.fragments.iter().map(|lists| (offset_of!(Demand, fragments), lists.slice(..4))),
        );
        let tag = (frame.key.budget, self.next.1);
        self.readback.request(device, encoder, &parts, tag);
        self.wishing.end_frame(device, encoder, frame.cull.wishes.as_ref());
    }
}

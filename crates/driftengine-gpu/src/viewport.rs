//! One camera's settings, and what it remembers between frames.

use driftengine_gi::Gi;
use driftengine_pass::{Detail, PassTime, Past, RecordedTwice, Submissions, Timer, Watch, wgpu};
use driftengine_raster::FrameStats;
use driftengine_scene::Scene;

use crate::{Outputs, RenderError, Settings, pick::Picking, state::State};

/// One camera's settings, and what it remembers between frames.
///
/// It is drawn at most once in a submission. It needs no reset when the camera jumps, the scene
/// changes or the target is resized. It starts afresh by itself when another
/// [`Renderer`](crate::Renderer) draws it, and after a frame that failed or was never submitted.
#[derive(Debug, Default)]
pub struct Viewport {
    /// How it draws.
    pub settings: Settings,
    pub(crate) timing: Option<Detail>,
    pub(crate) timer: Option<Timer>,
    pub(crate) picking: Picking,
    /// Made by its first frame, which brings the device.
    pub(crate) state: Option<State>,
    pub(crate) submissions: Submissions,
    watch: Watch,
}

impl Viewport {
    /// A viewport that has drawn nothing yet.
    pub fn new(settings: Settings) -> Self {
        Self { settings, ..Self::default() }
    }

    /// The camera's figures for the newest frame that the GPU is known to have finished. It never
    /// waits: they arrive when the device is polled or the queue is submitted to.
    pub fn stats(&mut self) -> Option<FrameStats> {
        self.state.as_mut()?.stats()
    }

    /// Whether more frames would leave the picture as it is, as long as nothing changes. It is
    /// not while the scene is loading, or a [pick](Self::pick) is unanswered.
    pub fn is_settled(&mut self) -> bool {
        let whole = self.stats().is_some_and(|stats| !stats.overflowed && !stats.wishes_pending);
        whole
            && self.picking.waiting().is_none()
            && !self.submissions.any_dropped()
            && self.state.as_ref().is_some_and(State::is_finished)
    }

    /// The last frame's global illumination, to trace your own rays with.
    pub fn gi(&self) -> Option<&Gi> {
        self.state.as_ref()?.gi.as_ref()
    }

    /// The last frame's colour, depth and motion, if it was lit and [`Settings::outputs`] is on.
    pub fn outputs(&self) -> Option<&Outputs> {
        self.state.as_ref()?.outputs.as_ref().filter(|_| self.settings.outputs)
    }

    /// The last frame's `R32Uint` [id](crate::Scene::set_id) of the nearest instance at each pixel,
    /// and 0 where there is none. It needs [`Settings::ids`], and any view but overdraw. With
    /// anti-aliasing, each pixel is sampled up to half a pixel from its centre.
    pub fn ids(&self) -> Option<&wgpu::Texture> {
        self.state.as_ref()?.ids.as_ref().filter(|_| self.settings.ids)
    }

    /// The last frame's reversed Z, in [`DEPTH_FORMAT`](crate::DEPTH_FORMAT). It needs
    /// [`Settings::depth`]. Attach it to your own passes with `CompareFunction::Greater`; they may
    /// write to it, as every frame fills it again. Blended surfaces are not in it. With
    /// anti-aliasing, each pixel is sampled up to half a pixel from its centre.
    pub fn depth(&self) -> Option<&wgpu::Texture> {
        self.state.as_ref()?.depth.as_ref()
    }

    /// The GPU times of the newest frame that has finished since the last call, once
    /// [`Renderer::time_passes`](crate::Renderer::time_passes) has turned them on.
    pub fn take_pass_times(&mut self) -> Option<Vec<PassTime>> {
        self.timer.as_mut()?.take_newest()
    }

    /// Forgets what the next frame cannot build on.
    pub(crate) fn resume(
        &mut self,
        encoder: &wgpu::CommandEncoder,
        scene: &Scene,
    ) -> Result<(), RecordedTwice> {
        let past = self.submissions.resume(encoder, scene.id())?;
        if past == Past::OfAnother {
            self.picking.forget_answers();
        }
        if past != Past::Whole {
            self.restart();
        }
        Ok(())
    }

    /// Does a part of a frame. One that fails may be half done, so nothing of it is kept.
    pub(crate) fn attempt(
        &mut self,
        device: &wgpu::Device,
        work: impl FnOnce(&mut Self) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        let mut watch = std::mem::take(&mut self.watch);
        let result = watch.attempt(device, || work(self));
        self.watch = watch;
        result.map_err(RenderError::of_frame).flatten().inspect_err(|_| self.restart())
    }

    fn restart(&mut self) {
        (self.state, self.timer, self.watch) = Default::default();
        self.submissions.forget();
    }
}

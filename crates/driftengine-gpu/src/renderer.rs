//! The renderer.

use std::{sync::Arc, time::Duration};

use driftengine_depth::Camera;
use driftengine_gi::{Gi, GiPass};
use driftengine_lighting::{EnvironmentSettings, Panorama, Surroundings};
use driftengine_pass::{
    Detail, DeviceError, RecordedTwice, Recorder, Tier, Timer, Watch, readback, wgpu,
};
use driftengine_post::{PostPass, STILL_SAMPLES};
use driftengine_raster::{DrawingPass, FrameStats};
use driftengine_scene::{GpuScene, Scene, SceneBuffers};
use driftengine_shade::ShadePass;

use crate::{
    RenderError, Viewport,
    frame::{Frame, Passes},
    state::State,
};

/// Each frame that overflows grows a queue or coarsens the cut, so few do.
const MOST_STILL_FRAMES: u32 = 16 * STILL_SAMPLES;
/// The bytes that are uploaded at a time when no frame is waiting.
const WAITING_BUDGET: u64 = 64 << 20;

/// Draws a [`Scene`] on the caller's device.
pub struct Renderer {
    passes: Arc<Passes>,
    tier: Tier,
    scene: Scene,
    uploads: GpuScene,
    surroundings: Surroundings,
    /// Over the scene and the environment, which cannot be uploaded again.
    watch: Watch,
}

impl Renderer {
    /// A renderer with an empty scene, on the best tier that `device` was made for. See
    /// [`Tier::requirements`].
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, DeviceError> {
        Self::with_tier(device, queue, Tier::best(device.features()))
    }

    /// A renderer that uses no more features than `tier` has.
    pub fn with_tier(
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        tier: Tier,
    ) -> Result<Self, DeviceError> {
        tier.check(device)?;
        let compile = || Passes {
            device: device.clone(),
            queue: queue.clone(),
            drawing: DrawingPass::new(device, tier),
            gi: GiPass::new(device),
            shade: ShadePass::new(device),
            post: PostPass::new(device),
        };
        let passes = Watch::default().attempt(device, compile)?;
        Ok(Self::empty(Arc::new(passes), tier, Surroundings::default()))
    }

    /// Another renderer with an empty scene, which shares this one's compiled pipelines.
    #[must_use]
    pub fn sibling(&self) -> Self {
        Self::empty(self.passes.clone(), self.tier, self.surroundings.sibling())
    }

    fn empty(passes: Arc<Passes>, tier: Tier, surroundings: Surroundings) -> Self {
        let scene = Scene::for_device(&passes.device);
        let mut watch = Watch::default();
        let uploads = watch.run(&passes.device, || GpuScene::new(&passes.device));
        Self { passes, tier, scene, uploads, surroundings, watch }
    }

    /// The tier in use.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// What is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What is drawn, to edit. The next frame uploads the changes. It can be replaced by a scene
    /// that has never been drawn.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Lights the scene with a panorama, or with no environment. At first it is [`Panorama::sky`].
    /// The filtering is submitted at once, and not waited for. The next frame reports a failure.
    pub fn set_environment(&mut self, panorama: Option<&Panorama>) {
        let Passes { device, queue, .. } = &*self.passes;
        self.watch.run(device, || self.surroundings.set(device, queue, panorama));
    }

    /// Sets the environment's intensity and rotation.
    pub fn adjust_environment(&mut self, settings: EnvironmentSettings) {
        let Passes { device, queue, .. } = &*self.passes;
        self.watch.run(device, || self.surroundings.adjust(queue, settings));
    }

    /// Times each pass of the viewport's frames, if the device has `TIMESTAMP_QUERY`. See
    /// [`Viewport::take_pass_times`].
    pub fn time_passes(&self, viewport: &mut Viewport, detail: Detail) {
        (viewport.timing, viewport.timer) = (Some(detail), None);
    }

    /// Records a frame that fills `target`. It never waits for the GPU. Submit the encoder: later
    /// frames build on this one.
    ///
    /// `Rgba8Unorm`, `Rgba16Float` and `Rgba32Float` targets with `STORAGE_BINDING` are written
    /// directly. The formats of a window's surface need `RENDER_ATTACHMENT`, and cost a copy.
    /// Float targets get linear radiance, and the others exposed, tone-mapped sRGB.
    ///
    /// After [`RenderError::RendererLost`] or [`RenderError::FrameFailed`], drop the encoder. After
    /// any other error it can still be submitted.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<(), RenderError> {
        self.record(encoder, viewport, (camera, target), false)
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        viewport: &mut Viewport,
        (camera, target): (&Camera, &wgpu::Texture),
        hurried: bool,
    ) -> Result<(), RenderError> {
        viewport.check(camera, target)?;
        viewport.resume(encoder, &self.scene)?;
        let buffers = self.upload()?;
        let Passes { device, queue, .. } = &*self.passes;
        let frame = Frame {
            passes: &self.passes,
            scene: &self.scene,
            buffers: &buffers,
            surroundings: &self.surroundings,
            settings: viewport.settings,
            camera,
            target,
            hurried,
        };
        viewport.attempt(device, |viewport| {
            let new_timer = |detail| Timer::new(device, queue, detail);
            let new_timer = || viewport.timing.map(new_timer).unwrap_or_default();
            let timer = viewport.timer.get_or_insert_with(new_timer);
            let state = viewport.state.get_or_insert_with(|| State::new(&self.passes));
            let mut recorder = Recorder::new(encoder, timer);
            frame.record(&mut recorder, state)?;
            frame.pick(&mut recorder, state, &mut viewport.picking);
            drop(recorder);
            timer.end_frame(device, encoder);
            viewport.submissions.follow(encoder);
            Ok(())
        })
    }

    /// Uploads the scene's changes, and makes the built-in sky if it is still needed.
    fn upload(&mut self) -> Result<SceneBuffers, RenderError> {
        let Passes { device, queue, .. } = &*self.passes;
        let upload = || {
            self.surroundings.maps(device, queue);
            self.uploads.sync(device, queue, &mut self.scene)
        };
        Ok(self.watch.attempt(device, upload).map_err(RenderError::RendererLost)??)
    }

    /// Waits until all of the scene is baked and uploaded, with the pages that frames have wished
    /// for so far, and draws nothing meanwhile. A mesh or a read that failed is no error here:
    /// [`Scene::is_ready`] and [`Scene::streaming_failure`] report those.
    pub fn finish_loading(&mut self) -> Result<(), RenderError> {
        self.scene.wait_for_baking();
        let budget = self.scene.upload_budget();
        while self.scene.is_loading() {
            self.scene.wait_for_reads(Duration::from_secs(1));
            self.scene.set_upload_budget(WAITING_BUDGET);
            let uploaded = self.upload();
            self.scene.set_upload_budget(budget);
            uploaded?;
            let Passes { device, queue, .. } = &*self.passes;
            let wait = || {
                queue.submit([]);
                readback::wait(device)
            };
            self.watch.attempt(device, wait).map_err(RenderError::RendererLost)??;
        }
        // With nothing left to load, the device may still be gone.
        self.watch.attempt(&self.passes.device, || ()).map_err(RenderError::RendererLost)
    }

    /// Draws, submits and waits until `target` holds a whole, settled picture. For tools and tests; a
    /// browser cannot wait.
    pub fn render_still(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<FrameStats, RenderError> {
        self.render_still_with(viewport, camera, target, |_| ())
    }

    /// Like [`Renderer::render_still`], and tells `progress` the share that is done after each step.
    pub fn render_still_with(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
        mut progress: impl FnMut(f32),
    ) -> Result<FrameStats, RenderError> {
        let (mut done, mut version) = (0, self.scene.version());
        while done < MOST_STILL_FRAMES {
            self.finish_loading()?;
            let stats = self.record_and_wait(viewport, (camera, target), true)?;
            // Pages that arrive start the picture again. Wishes only add up, so that ends.
            done = if version == self.scene.version() { done + 1 } else { 1 };
            version = self.scene.version();
            let left = viewport.gi().map_or(STILL_SAMPLES.saturating_sub(done), Gi::frames_left);
            progress(done as f32 / (done + left) as f32);
            if let Some(failure) = self.scene.streaming_failure() {
                return Err(RenderError::Streaming(failure.clone()));
            } else if viewport.is_settled() {
                return Ok(stats);
            }
        }
        let overflowed = viewport.stats().is_some_and(|stats| stats.overflowed);
        Err(if overflowed { RenderError::Overflow } else { RenderError::Unsettled(done) })
    }

    /// Draws one frame, submits it and waits for it.
    pub fn render_and_wait(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<FrameStats, RenderError> {
        self.record_and_wait(viewport, (camera, target), false)
    }

    fn record_and_wait(
        &mut self,
        viewport: &mut Viewport,
        shot: (&Camera, &wgpu::Texture),
        hurried: bool,
    ) -> Result<FrameStats, RenderError> {
        let mut encoder = self.passes.device.create_command_encoder(&Default::default());
        self.record(&mut encoder, viewport, shot, hurried)?;
        let Passes { device, queue, .. } = &*self.passes;
        viewport.attempt(device, |_| Ok(readback::submit_and_wait(device, queue, encoder)?))?;
        // A frame brings no figures only if it builds on others, and those are yet to be submitted.
        viewport.stats().ok_or(RecordedTwice.into())
    }
}

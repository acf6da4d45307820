//! The renderer.

use std::collections::HashMap;

use driftengine_cull::{CullPass, View};
use driftengine_depth::{Camera, PyramidPass};
use driftengine_pass::{Detail, DeviceError, Recorder, Tier, Timer, buffer, readback, wgpu};
use driftengine_raster::{RasterOptions, RasterPass, Writes};
use driftengine_scene::{GpuScene, Scene};
use driftengine_shade::{ShadeInputs, ShadePass, Show};
use glam::UVec2;

use crate::{
    FrameStats, RenderError, Viewport,
    frame::{Frame, FrameKey},
};

/// Each frame that overflows grows a queue or coarsens the cut, so few are needed.
const MOST_STILL_FRAMES: u32 = 64;

/// Draws a [`Scene`] on the caller's device.
pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    tier: Tier,
    scene: Scene,
    uploads: GpuScene,
    pyramid: PyramidPass,
    cull: CullPass,
    rasters: HashMap<RasterOptions, RasterPass>,
    shade: ShadePass,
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
        Ok(Self {
            device: device.clone(),
            queue: queue.clone(),
            tier,
            scene: Scene::new(buffer::storage_limit(device)),
            uploads: GpuScene::new(device),
            pyramid: PyramidPass::new(device),
            cull: CullPass::new(device),
            rasters: HashMap::new(),
            shade: ShadePass::new(device),
        })
    }

    /// The tier in use.
    pub fn tier(&self) -> Tier {
        self.tier
    }

    /// What is drawn.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// What is drawn, to edit. The next frame uploads the changes.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Times each pass of the viewport's frames, if the device has `TIMESTAMP_QUERY`. See
    /// [`Viewport::take_pass_times`].
    pub fn time_passes(&self, viewport: &mut Viewport, detail: Detail) {
        viewport.timer = Timer::new(&self.device, &self.queue, detail);
    }

    /// Records a frame that fills `target`. It never waits for the GPU.
    ///
    /// `Rgba8Unorm`, `Rgba16Float` and `Rgba32Float` targets with `STORAGE_BINDING` are written
    /// directly. The formats of a window's surface need `RENDER_ATTACHMENT`, and cost a copy.
    /// Float targets get linear radiance, and the others exposed, tone-mapped sRGB.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<(), RenderError> {
        let (device, queue, settings) = (&self.device, &self.queue, viewport.settings);
        ShadePass::check_target(target)?;
        let size = UVec2::new(target.width(), target.height());
        let asked = View::new(camera, size, settings.lod_error)?;
        let totals = self.scene.totals();
        let budget = viewport.next_budget(totals, size, buffer::storage_limit(device));
        let coarsened = budget.lod_error > settings.lod_error;
        let view = if coarsened { View::new(camera, size, budget.lod_error)? } else { asked };

        let scene = self.uploads.sync(device, queue, &mut self.scene)?;
        let writes =
            if settings.look.show == Show::Overdraw { Writes::Counts } else { Writes::Ids };
        let options = RasterOptions { tier: self.tier, large: settings.large_triangles, writes };
        let key =
            FrameKey { size, scene, raster: options, capacity: budget.cull, large: budget.large };
        let frame = match viewport.frame.take().filter(|frame| frame.key == key) {
            Some(frame) => frame,
            None => {
                let compile = || RasterPass::new(device, options);
                let raster = self.rasters.entry(options).or_insert_with(compile);
                Frame::new(device, (&self.pyramid, &self.cull, raster), key)?
            }
        };
        let frame = viewport.frame.insert(frame);
        frame.update(queue, view, totals.instances, settings.occlusion);
        let mut recorder = Recorder::new(encoder, &mut viewport.timer);
        frame.record(&mut recorder, settings.occlusion);

        let Frame { key, cull, visibility, raster, .. } = &*frame;
        let inputs =
            ShadeInputs { view: &view, look: &settings.look, scene: &key.scene, cull, visibility };
        let shade = viewport.shade.get_or_insert_with(|| self.shade.prepare());
        self.shade.record(queue, &mut recorder, shade, inputs, target)?;
        drop(recorder);

        let counters = [cull.counters.slice(..), raster.counters()];
        viewport.readback.request(device, encoder, &counters, budget);
        viewport.timer.end_frame(device, encoder);
        Ok(())
    }

    /// Draws, submits and waits until `target` holds a whole picture. For tools and tests; a
    /// browser cannot wait.
    pub fn render_still(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<FrameStats, RenderError> {
        for _ in 0..MOST_STILL_FRAMES {
            let stats = self.render_and_wait(viewport, camera, target)?;
            if !stats.overflowed {
                return Ok(stats);
            }
        }
        Err(RenderError::Overflow)
    }

    /// Draws one frame, submits it and waits for it.
    pub fn render_and_wait(
        &mut self,
        viewport: &mut Viewport,
        camera: &Camera,
        target: &wgpu::Texture,
    ) -> Result<FrameStats, RenderError> {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        self.render(&mut encoder, viewport, camera, target)?;
        readback::submit_and_wait(&self.device, &self.queue, encoder)?;
        viewport.stats().ok_or(RenderError::Overflow)
    }
}

//! Drawing the maps on the GPU.

use driftengine_depth::Camera;
use driftengine_pass::{Recorder, wgpu};
use driftengine_raster::{Drawing, DrawingOptions, DrawingPass, FrameStats, Subject, Writes};
use driftengine_scene::SceneLight;

use crate::{Extent, Plan, ShadowError, ShadowSettings};

/// One camera's shadows.
#[derive(Debug, Default)]
pub struct Shadows {
    drawing: Drawing,
    plan: Option<Plan>,
    redrawn: bool,
    unshadowed_lights: u32,
}

impl Shadows {
    /// Plans the maps for a frame that `camera` draws as `subject` and `options` say, and makes
    /// their buffers. Records nothing.
    pub fn prepare(
        &mut self,
        pass: &DrawingPass,
        settings: &ShadowSettings,
        (camera, subject, options): (&Camera, Subject<'_>, DrawingOptions),
        lights: &[SceneLight],
    ) -> Result<(), ShadowError> {
        (self.plan, self.unshadowed_lights) = (None, 0);
        let Some(bounds) = subject.scene.bounds() else { return settings.validate() };
        let extent =
            Extent { bounds, instance_radius: subject.scene.typical_instance_radius().into() };
        let lod_error = self.drawing.lod_error(settings.lod_error);
        let settings = ShadowSettings { lod_error, ..*settings };
        let plan =
            Plan::new(&settings, camera, subject.size, lights, &extent, pass.storage_limit())?;
        self.unshadowed_lights = plan.unshadowed_lights;
        if !plan.views.is_empty() {
            let subject = Subject { views: &plan.views, lod_error, size: plan.size, ..subject };
            self.drawing.prepare(
                pass,
                subject,
                DrawingOptions { writes: Writes::Depths, ..options },
            )?;
            self.plan = Some(plan);
        }
        Ok(())
    }

    /// The prepared plan, unless no light has a shadow.
    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    /// The prepared `shadow_depths`, unless no light has a shadow.
    pub fn depths(&self) -> Option<&wgpu::Buffer> {
        self.plan.as_ref().and(self.drawing.frame()).map(|frame| &frame.visibility)
    }

    /// Records the drawing of every map, unless none has changed.
    pub fn record(&mut self, queue: &wgpu::Queue, recorder: &mut Recorder<'_>) {
        self.redrawn = self.plan.is_some() && !self.drawing.is_current();
        if self.redrawn {
            self.drawing.record(queue, recorder);
        }
    }

    /// See [`Drawing::end_frame`].
    pub fn end_frame(&mut self, device: &wgpu::Device, encoder: &mut wgpu::CommandEncoder) {
        if self.redrawn {
            self.drawing.end_frame(device, encoder);
        }
    }

    /// The camera's figures, with what the maps in use overflowed, wished for and left out. See
    /// [`Drawing::stats`].
    pub fn add_stats(&mut self, mut camera: FrameStats) -> FrameStats {
        if let Some(maps) = self.drawing.stats().filter(|_| self.plan.is_some()) {
            camera.overflowed |= maps.overflowed;
            camera.wishes_pending |= maps.wishes_pending;
        }
        FrameStats { unshadowed_lights: self.unshadowed_lights, ..camera }
    }
}

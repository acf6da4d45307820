//! The passes of a frame, in order.

use driftengine_cull::View;
use driftengine_depth::Camera;
use driftengine_gi::{Gi, GiInputs, GiPass, Screen, pace};
use driftengine_lighting::{GpuEnvironment, Surroundings};
use driftengine_pass::{Recorder, rehearse, wgpu};
use driftengine_post::{PictureFormat, Plan, PostInputs, PostPass, Step};
use driftengine_raster::{Drawing, DrawingOptions, DrawingPass, Subject, Writes};
use driftengine_scene::{Scene, SceneBuffers, SceneLight};
use driftengine_shade::{
    Previous, ShadeInputs, ShadePass, Shading, Show,
    level::{bound_ranges, light_level},
    punctual::punctual_lights,
};
use driftengine_shadow::Shadows;
use glam::Vec2;

use crate::{
    Outputs, RenderError, Settings,
    outputs::pixels,
    state::{Content, State},
};

// A settled still is not drawn again, so the GI must not need more frames than its mean takes.
const _: () = assert!(pace::SETTLING_FRAMES <= driftengine_post::STILL_SAMPLES);

/// The pipelines of one device.
#[derive(Debug)]
pub(crate) struct Passes {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) drawing: DrawingPass,
    pub(crate) gi: GiPass,
    pub(crate) shade: ShadePass,
    pub(crate) post: PostPass,
}

/// What a frame is drawn from, and into.
pub(crate) struct Frame<'a> {
    pub(crate) passes: &'a Passes,
    pub(crate) scene: &'a Scene,
    pub(crate) buffers: &'a SceneBuffers,
    pub(crate) surroundings: &'a Surroundings,
    pub(crate) settings: Settings,
    pub(crate) camera: &'a Camera,
    pub(crate) target: &'a wgpu::Texture,
    /// Only the settled picture is wanted.
    pub(crate) hurried: bool,
}

impl Frame<'_> {
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        state: &mut State,
    ) -> Result<(), RenderError> {
        let Passes { device, queue, .. } = self.passes;
        let (settings, size) = (self.settings, pixels(self.target));
        let content = Content {
            view: View::new(self.camera, size, state.drawing.lod_error(settings.lod_error))?,
            settings: Settings { time_step: 0.0, ..settings },
            scene_version: self.scene.version(),
            environment_version: self.surroundings.version(),
        };
        let changed = state.turn_to(&content);
        // A still's mean starts once the light has found its level.
        let cold = state.gi.as_ref().is_some_and(|gi| !gi.is_warm());
        let lights = || self.scene.shining_lights(settings.default_sun);
        let skips = self.hurried && cold && !pace::renews_screen(state.unchanged);
        if let Some(outputs) = state.outputs.as_ref().filter(|_| skips) {
            let screen = (outputs.jitter, state.has_screen(size));
            return self.light_indirectly(recorder, state, screen, &lights());
        }
        let plan = || state.post.plan(&settings.post(), self.target, changed || cold);
        let plan = settings.is_staged().then(plan).transpose()?;

        let draws = plan.is_none_or(|plan| plan.step() != Step::Repeat);
        if draws {
            let (jitter, lights) = (plan.map_or(Vec2::ZERO, |plan| plan.jitter()), lights());
            let has_screen = state.has_screen(size);
            self.prepare(state, (&content.view, jitter), &lights)?;
            let variant = (content.settings, self.scene.features());
            if state.compiled_for.replace(variant) != Some(variant) {
                self.compile(state, plan)?;
            }
            state.drawing.record(queue, recorder);
            state.shadows.iter_mut().for_each(|shadows| shadows.record(queue, recorder));
            if changed || state.gi_frames_left() > 0 {
                self.light_indirectly(recorder, state, (jitter, has_screen), &lights)?;
            }
            self.shade(recorder, state, plan)?;
        }
        if let (Some(plan), Some(Outputs { color, depth, motion, .. })) = (plan, &state.outputs) {
            let inputs = PostInputs { color, depth: Some(depth), motion: Some(motion) };
            self.passes.post.record(
                queue,
                recorder,
                &mut state.post,
                &plan,
                inputs,
                self.target,
            )?;
        }
        match state.drawing.frame().filter(|_| settings.depth) {
            Some(drawn) => self.passes.drawing.depth_attachment(recorder, drawn, &mut state.depth),
            None => state.depth = None,
        }
        if draws {
            state.drawing.end_frame(device, recorder.encoder());
            state
                .shadows
                .iter_mut()
                .for_each(|shadows| shadows.end_frame(device, recorder.encoder()));
        }
        state.loading = self.scene.is_loading();
        state.last = Some((content, Previous { view: content.view, upload: self.buffers.upload }));
        Ok(())
    }

    /// Makes and fills all that the frame binds.
    fn prepare(
        &self,
        state: &mut State,
        (steady, jitter): (&View, Vec2),
        lights: &[SceneLight],
    ) -> Result<(), RenderError> {
        let Self {
            passes: Passes { device, queue, drawing, .. }, scene, buffers, settings, ..
        } = *self;
        let (view, lit) = (steady.jittered(jitter), settings.show == Show::Shaded);
        let lod_error = state.drawing.lod_error(settings.lod_error);
        let culling = settings.culling_camera.map(|of| View::new(&of, view.size, lod_error));
        let culling = culling.transpose()?;
        state.drawing.set_onlooker(drawing, culling.and(Some(view)));
        let views = &[culling.unwrap_or(view)];
        let subject = Subject { scene, buffers, views, lod_error, size: view.size };
        let options = DrawingOptions {
            writes: if settings.keeps_surfaces() { Writes::Ids } else { Writes::Counts },
            large: settings.large_triangles,
            occlusion: settings.occlusion,
            queue_length: settings.queue_length,
        };
        state.drawing.prepare(drawing, subject, options)?;

        match settings.needed_gi() {
            None => state.gi = None,
            Some(_) if state.gi.is_none() => state.gi = Some(Gi::new(&self.passes.gi)?),
            Some(_) => {}
        }

        let mut lights = lights.to_vec();
        match settings.shadows.filter(|_| lit) {
            None => state.shadows = None,
            Some(wanted) => {
                let shadows = state.shadows.get_or_insert_default();
                shadows.prepare(drawing, &wanted, (self.camera, subject, options), &lights)?;
            }
        }
        let plan = state.shadows.as_ref().and_then(Shadows::plan);
        let (light_maps, maps) =
            plan.map(|plan| (&*plan.light_maps, &*plan.maps)).unwrap_or_default();
        let ambient = self.surroundings.irradiance();
        bound_ranges(&mut lights, |lights| {
            ambient + scene.bounds().map_or(0.0, |bounds| light_level(lights, &bounds))
        });
        let lights = punctual_lights(&lights, self.camera.position, light_maps)?;

        let previous = state.last.map(|(_, previous)| previous);
        let previous = previous.unwrap_or(Previous { view: *steady, upload: buffers.upload });
        let shading = Shading {
            pixel_size: View::new(self.camera, view.size, 1.0)?.tolerance,
            ..Shading::new(&view, jitter, &previous)
        };
        let shading = settings.shading(shading, view.size, PictureFormat::of(self.target)?);
        state.shade.update(device, queue, shading, (&lights, maps))?;
        state.fit_textures(device, &settings, (view.size, jitter));
        Ok(())
    }

    /// Starts the kernels that preparing has not, so that all compile side by side.
    fn compile(&self, state: &mut State, plan: Option<Plan>) -> Result<(), RenderError> {
        let Passes { device, gi, shade, post, .. } = self.passes;
        if state.gi.is_some() {
            gi.compile(self.scene.features(), state.outputs.is_some());
        }
        // The picture changes until the GI is warm.
        plan.iter().for_each(|plan| post.compile(plan, state.gi.is_some()));
        rehearse(device, |recorder| {
            if let Some(inputs) = self.inputs(&state.drawing, None, state.gi.as_ref())
                && state.outputs.is_some()
            {
                shade.record_guides(recorder, &state.shade, &inputs);
            }
            self.shade(recorder, state, plan)
        })
    }

    /// What the kernels that read `drawing` bind, once it is prepared.
    pub(crate) fn inputs<'a>(
        &'a self,
        drawing: &'a Drawing,
        shadows: Option<&'a Shadows>,
        gi: Option<&'a Gi>,
    ) -> Option<ShadeInputs<'a>> {
        let drawn = drawing.frame()?;
        Some(ShadeInputs {
            scene: self.buffers,
            features: self.scene.features(),
            view: &drawn.cull.view,
            size: pixels(self.target),
            visibility: &drawn.visibility,
            fragments: drawn.fragments.as_ref(),
            labels: &drawn.cull.labels,
            shadows: shadows.and_then(Shadows::depths),
            environment: self.environment(),
            gi,
        })
    }

    fn environment(&self) -> &GpuEnvironment {
        self.surroundings.maps(&self.passes.device, &self.passes.queue)
    }

    fn light_indirectly(
        &self,
        recorder: &mut Recorder<'_>,
        state: &mut State,
        (jitter, has_screen): (Vec2, bool),
        lights: &[SceneLight],
    ) -> Result<(), RenderError> {
        let Self { passes, scene, camera, .. } = *self;
        let Some((gi, settings)) = state.gi.as_mut().zip(self.settings.needed_gi()) else {
            return Ok(());
        };
        let subject = driftengine_gi::Subject {
            scene,
            lights,
            environment_version: self.surroundings.version(),
            camera,
            size: pixels(self.target),
            jitter,
            has_screen,
            settings,
        };
        gi.begin((&passes.gi, &passes.queue), recorder, &subject, self.buffers)?;
        if let (Some(inputs), Some(outputs)) =
            (self.inputs(&state.drawing, None, Some(gi)), &state.outputs)
        {
            passes.shade.record_guides(recorder, &state.shade, &inputs);
            let [depth, color] = &[&outputs.depth, &outputs.color].map(view);
            let screen = Some(Screen { depth, color });
            gi.record(&passes.gi, recorder, GiInputs { environment: self.environment(), screen });
        }
        Ok(())
    }

    fn shade(
        &self,
        recorder: &mut Recorder<'_>,
        state: &mut State,
        plan: Option<Plan>,
    ) -> Result<(), RenderError> {
        let Some(inputs) = self.inputs(&state.drawing, state.shadows.as_ref(), state.gi.as_ref())
        else {
            return Ok(());
        };
        let (pass, shade) = (&self.passes.shade, &state.shade);
        if let Some(ids) = &state.ids {
            pass.record_ids(recorder, &inputs, &view(ids));
        }
        let Some((plan, outputs)) = plan.zip(state.outputs.as_ref()) else {
            let picture = state.post.bypass().picture(self.target)?;
            pass.record(recorder, shade, &inputs, (&picture.view, picture.format));
            picture.finish(recorder);
            return Ok(());
        };
        pass.record(recorder, shade, &inputs, (&view(&outputs.color), PictureFormat::Rgba32));
        if self.settings.outputs || inputs.gi.is_some() || plan.reads_depth() || plan.reads_motion()
        {
            pass.record_motion(
                recorder,
                shade,
                &inputs,
                [&view(&outputs.depth), &view(&outputs.motion)],
            );
        }
        Ok(())
    }
}

fn view(texture: &wgpu::Texture) -> wgpu::TextureView {
    texture.create_view(&Default::default())
}

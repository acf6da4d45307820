//! The passes of a frame, in order.

use driftengine_cull::View;
use driftengine_depth::Camera;
use driftengine_gi::{Gi, GiInputs, GiPass, Screen};
use driftengine_lighting::GpuEnvironment;
use driftengine_pass::{Recorder, rehearse, wgpu};
use driftengine_post::{PictureFormat, Plan, PostInputs, PostPass, Step};
use driftengine_raster::{Drawing, DrawingOptions, DrawingPass, Subject, Writes};
use driftengine_scene::{Scene, SceneBuffers, SceneLight};
use driftengine_shade::{
    Previous, Shade, ShadeInputs, ShadePass, Shading, Show,
    level::{bound_ranges, light_level},
    lights::punctual_lights,
};
use driftengine_shadow::Shadows;
use glam::{UVec2, Vec2, Vec4};

use crate::{
    Background, Outputs, RenderError, Settings,
    outputs::id_texture,
    viewport::{Content, State},
};

/// While the GI of a still warms up, one frame in this many is drawn, to renew its screen.
const WARM_UP_TURNS: u32 = 8;

// A settled still is not drawn again, so the GI must not need more frames than its mean takes.
const _: () = assert!(driftengine_gi::pace::SETTLING_FRAMES <= driftengine_post::STILL_SAMPLES);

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
    pub(crate) environment: &'a GpuEnvironment,
    pub(crate) environment_version: u64,
    /// The environment's mean irradiance.
    pub(crate) ambient: f32,
    pub(crate) settings: Settings,
    pub(crate) camera: &'a Camera,
    pub(crate) target: &'a wgpu::Texture,
    /// Only the settled picture is wanted.
    pub(crate) hurried: bool,
}

impl Passes {
    pub(crate) fn new_state(&self) -> State {
        State {
            drawing: Drawing::default(),
            shadows: None,
            gi: None,
            shade: Shade::new(&self.device),
            post: self.post.prepare(),
            outputs: None,
            ids: None,
            depth: None,
            last: None,
            compiled_for: None,
            loading: false,
            unchanged: 0,
        }
    }
}

impl Frame<'_> {
    pub(crate) fn record(
        &self,
        recorder: &mut Recorder<'_>,
        state: &mut State,
    ) -> Result<(), RenderError> {
        let Passes { device, queue, .. } = self.passes;
        let (settings, size) =
            (self.settings, UVec2::new(self.target.width(), self.target.height()));
        let content = Content {
            view: View::new(self.camera, size, state.drawing.lod_error(settings.lod_error))?,
            settings: Settings { time_step: 0.0, ..settings },
            scene_version: self.scene.version(),
            environment_version: self.environment_version,
        };
        let changed = state.last.is_some_and(|(last, _)| last != content)
            || state.stats().is_some_and(|stats| stats.overflowed);
        // The view of the field traces no light, so what the GI had would go stale under it.
        state.gi.take_if(|_| {
            state
                .last
                .is_some_and(|(last, _)| last.settings.show.is_lit() != settings.show.is_lit())
        });
        // A still's mean starts once the light has found its level.
        let cold = state.gi.as_ref().is_some_and(|gi| !gi.is_warm());
        state.unchanged = if changed { 0 } else { state.unchanged.saturating_add(1) };
        let lights = || self.scene.shining_lights(settings.default_sun);
        let skips = self.hurried && cold && state.unchanged % WARM_UP_TURNS > 1;
        if let Some(outputs) = state.outputs.as_ref().filter(|_| skips) {
            let screen = (outputs.jitter, self.has_screen(state));
            return self.light_indirectly(recorder, state, screen, &lights());
        }
        let plan = || state.post.plan(&settings.post(), self.target, changed || cold);
        let plan = settings.is_staged().then(plan).transpose()?;

        let draws = plan.is_none_or(|plan| plan.step() != Step::Repeat);
        if draws {
            let (jitter, lights) = (plan.map_or(Vec2::ZERO, |plan| plan.jitter()), lights());
            let has_screen = self.has_screen(state);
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

    /// Whether the outputs hold the last frame's whole radiance and depth, and will be kept.
    fn has_screen(&self, state: &State) -> bool {
        let shaded = state.last.is_some_and(|(last, _)| last.settings.show == Show::Shaded);
        shaded && state.outputs.as_ref().is_some_and(|of| of.color.size() == self.target.size())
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
        bound_ranges(&mut lights, |lights| {
            self.ambient + scene.bounds().map_or(0.0, |bounds| light_level(lights, &bounds))
        });
        let lights = punctual_lights(&lights, self.camera.position, light_maps)?;

        let previous = state.last.map(|(_, previous)| previous);
        let previous = previous.unwrap_or(Previous { view: *steady, upload: buffers.upload });
        let staged = settings.is_staged();
        let for_display = PictureFormat::of(self.target)?.for_display();
        let gi = settings.needed_gi().unwrap_or_default();
        let shading = Shading {
            gather_stride: gi.gather_for(view.size).0,
            pixel_size: View::new(self.camera, view.size, 1.0)?.tolerance,
            show: settings.show as u32,
            shows_environment: u32::from(settings.background == Background::Environment),
            grey_distance: settings.grey_distance,
            background: if staged { Vec4::ZERO } else { settings.post().background },
            exposure: settings.exposure.multiplier(),
            backdrop: settings.backdrop(for_display),
            unlit_white: if for_display { settings.white_radiance } else { 0.0 },
            ..Shading::new(&view, jitter, &previous)
        };
        state.shade.update(device, queue, shading, (&lights, maps))?;
        state.outputs.take_if(|outputs| !staged || outputs.color.size() != self.target.size());
        if staged {
            state.outputs.get_or_insert_with(|| Outputs::new(device, view.size)).jitter = jitter;
        }
        let identifies = settings.ids && settings.keeps_surfaces();
        state.ids.take_if(|ids| !identifies || ids.size() != self.target.size());
        if identifies {
            state.ids.get_or_insert_with(|| id_texture(device, view.size));
        }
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
            size: UVec2::new(self.target.width(), self.target.height()),
            visibility: &drawn.visibility,
            fragments: drawn.fragments.as_ref(),
            labels: &drawn.cull.labels,
            shadows: shadows.and_then(Shadows::depths),
            environment: self.environment,
            gi,
        })
    }

    fn light_indirectly(
        &self,
        recorder: &mut Recorder<'_>,
        state: &mut State,
        (jitter, has_screen): (Vec2, bool),
        lights: &[SceneLight],
    ) -> Result<(), RenderError> {
        let Self { passes, scene, camera, environment, environment_version, .. } = *self;
        let Some((gi, settings)) = state.gi.as_mut().zip(self.settings.needed_gi()) else {
            return Ok(());
        };
        let size = UVec2::new(self.target.width(), self.target.height());
        let subject = driftengine_gi::Subject {
            scene,
            lights,
            environment_version,
            camera,
            size,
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
            gi.record(&passes.gi, recorder, GiInputs { environment, screen });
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

//! The pass on the GPU.

use std::sync::OnceLock;

use bytemuck::Zeroable;
use driftengine_pass::{
    Kernel, Recorder, Shader, buffer, pick,
    wgpu::{self, BindingResource::TextureView},
};
use driftengine_shaders::post as programs;

use crate::{
    Output, PictureFormat, Plan, PostInputs, Settings, SettingsError, Step, TargetError,
    exposure::{BINS, METER_SIDE},
    layout::{POST_TILE, PostFrame, Stops},
    textures::{History, pixels_of},
};

/// Why a frame was not planned or recorded.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PostError {
    /// The target cannot take a picture.
    #[error(transparent)]
    Target(#[from] TargetError),
    /// A setting is out of range.
    #[error(transparent)]
    Settings(#[from] SettingsError),
    /// An input that the plan needs is missing or unsuitable.
    #[error("the {0} must be in a 2D {1:?} texture of the target's size, with TEXTURE_BINDING")]
    Input(&'static str, wgpu::TextureFormat),
    /// The plan was made for another target.
    #[error("the frame was planned for a target of another size or format")]
    OtherTarget,
}

/// The kernels: one set for each device. Each is compiled when a frame first needs it.
#[derive(Debug)]
pub struct PostPass {
    device: wgpu::Device,
    exposure: OnceLock<[Kernel; 2]>,
    /// By format, then by step.
    resolve: [[OnceLock<Kernel>; 4]; 3],
}

/// One view's state. Submit each of its frames before recording the next.
#[derive(Debug)]
pub struct Post {
    last: Option<Plan>,
    frame: wgpu::Buffer,
    histogram: wgpu::Buffer,
    stops: wgpu::Buffer,
    history: Option<History>,
    output: Output,
}

impl Post {
    /// Plans the next frame. See [`Plan::new`] for `changed`, and [`PictureFormat::of`] for targets.
    pub fn plan(
        &self,
        settings: &Settings,
        target: &wgpu::Texture,
        changed: bool,
    ) -> Result<Plan, PostError> {
        let format = PictureFormat::of(target)?;
        Ok(Plan::new(self.last.as_ref(), settings, pixels_of(target), format, changed)?)
    }

    /// Whether the picture last recorded is final, as long as nothing changes.
    pub fn is_settled(&self) -> bool {
        self.last.is_some_and(|last| last.is_settled())
    }

    /// A [`Stops`], whose first `f32` is what automatic exposure last chose.
    pub fn stops(&self) -> &wgpu::Buffer {
        &self.stops
    }

    /// The view's output, for a frame that the caller's own kernel writes. The history is freed,
    /// and the next plan starts afresh.
    pub fn bypass(&mut self) -> &mut Output {
        (self.last, self.history) = (None, None);
        &mut self.output
    }
}

impl PostPass {
    /// Compiles nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), exposure: OnceLock::new(), resolve: Default::default() }
    }

    /// State for one view. Its textures are allocated when a frame first needs them.
    pub fn prepare(&self) -> Post {
        let device = &self.device;
        Post {
            last: None,
            frame: buffer::uniform(device, "post frame", &PostFrame::zeroed()),
            histogram: buffer::storage_from(device, "histogram", &[0u32; 2 * BINS as usize]),
            stops: buffer::storage_from(device, "stops", &[Stops::default()]),
            history: None,
            output: Output::new(device),
        }
    }

    /// Starts compiling the kernels of `plan` side by side, and those of the frame after it if
    /// that `will_change`.
    pub fn compile(&self, plan: &Plan, will_change: bool) {
        self.resolve(plan.format, plan.step);
        if plan.meters() {
            self.exposure();
        }
        if will_change && plan.step != Step::Direct {
            self.resolve(plan.format, Step::Reproject);
        }
    }

    /// Records the frame that `post` planned for `target`. An error leaves `post` as it was.
    pub fn record(
        &self,
        queue: &wgpu::Queue,
        recorder: &mut Recorder<'_>,
        post: &mut Post,
        plan: &Plan,
        inputs: PostInputs<'_>,
        target: &wgpu::Texture,
    ) -> Result<(), PostError> {
        let suits = (pixels_of(target), PictureFormat::of(target)?);
        if suits != (plan.size, plan.format) {
            return Err(PostError::OtherTarget);
        }
        let mut views = inputs.views(plan)?;
        let picture = post.output.picture(target)?;
        views.push(("picture", picture.view.clone()));
        post.history.take_if(|history| plan.step == Step::Direct || history.suits != suits);
        if plan.step != Step::Direct {
            let new_history = || History::new(&self.device, plan.size, plan.format);
            let history = post.history.get_or_insert_with(new_history);
            views.extend(history.views());
            if plan.writes_history() {
                history.swap();
            }
        }
        queue.write_buffer(&post.frame, 0, bytemuck::bytes_of(&plan.frame));

        let buffers =
            [("frame", &post.frame), ("histogram", &post.histogram), ("stops", &post.stops)];
        let bind = |kernel: &Kernel, names: &[&str]| {
            let used = views.iter().filter(|(name, _)| names.contains(name));
            let mut bindings = pick(&buffers, names);
            bindings.extend(used.map(|(name, view)| (*name, TextureView(view))));
            kernel.bind(&bindings)
        };
        if plan.meters() {
            let [meter, adapt] = self.exposure();
            let (pass, tiles) = (recorder.compute("post/exposure"), METER_SIDE / POST_TILE);
            bind(meter, &["colors", "depths", "histogram"]).dispatch_grid(pass, tiles, tiles);
            bind(adapt, &["frame", "histogram", "stops"]).dispatch(pass, 1);
        }
        let (kernel, names) = self.resolve(plan.format, plan.step);
        let [x, y] = plan.size.to_array().map(|side| side.div_ceil(POST_TILE));
        bind(kernel, names).dispatch_grid(recorder.compute("post/resolve"), x, y);
        picture.finish(recorder);
        post.last = Some(*plan);
        Ok(())
    }

    fn exposure(&self) -> &[Kernel; 2] {
        self.exposure.get_or_init(|| {
            let shader = Shader::new(&self.device, programs::EXPOSURE);
            ["meter", "adapt"].map(|entry| Kernel::new(&shader, entry))
        })
    }

    /// The kernel that writes the picture, and the variables that it uses.
    fn resolve(&self, format: PictureFormat, step: Step) -> (&Kernel, &'static [&'static str]) {
        #[rustfmt::skip]
        let (index, entry, names): (usize, _, &[_]) = match step {
            Step::Direct => (0, "direct", &["frame", "picture", "stops", "colors"]),
            Step::Repeat => (1, "repeat", &["frame", "picture", "history"]),
            Step::Accumulate(_) => (2, "accumulate", &[
                "frame", "picture", "stops", "colors", "depths",
                "history", "next_history", "trails", "next_trails", "means", "next_means",
            ]),
            Step::Reproject => (3, "reproject", &[
                "frame", "picture", "stops", "colors", "depths", "motions",
                "history", "next_history", "trails", "next_trails",
            ]),
        };
        let format = format as usize;
        let compile = || Kernel::new(&Shader::new(&self.device, programs::RESOLVE[format]), entry);
        (self.resolve[format][index].get_or_init(compile), names)
    }
}

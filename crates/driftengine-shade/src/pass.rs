//! Shading on the GPU.

use std::sync::OnceLock;

use driftengine_cull::{Cull, View};
use driftengine_pass::{
    Kernel, Recorder, Shader, buffer,
    wgpu::{self, TextureFormat as Format},
};
use driftengine_scene::SceneBuffers;
use driftengine_shaders::shade as programs;

use crate::{
    Look, Shading, TargetError,
    shade::SHADE_TILE,
    target::{Copy, storage_format},
};

/// The shading kernels: one for each device. Each is compiled when a target first needs it.
#[derive(Debug)]
pub struct ShadePass {
    device: wgpu::Device,
    kernels: [OnceLock<Kernel>; 3],
}

/// What shading reads.
#[derive(Clone, Copy, Debug)]
pub struct ShadeInputs<'a> {
    /// The view that `cull` was given.
    pub view: &'a View,
    /// The lighting, and what to show.
    pub look: &'a Look,
    /// The scene.
    pub scene: &'a SceneBuffers,
    /// The view's uniform and labels.
    pub cull: &'a Cull,
    /// The resolved visibility buffer.
    pub visibility: &'a wgpu::Buffer,
}

/// One view's shading state.
pub struct Shade {
    shading: wgpu::Buffer,
    copy: Option<Copy>,
}

impl ShadePass {
    /// Compiles nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        Self { device: device.clone(), kernels: Default::default() }
    }

    /// Checks that a texture can take a picture.
    ///
    /// `Rgba8Unorm`, `Rgba16Float` and `Rgba32Float` with `STORAGE_BINDING` are written directly.
    /// Other 8- and 10-bit colour formats, and `Rgba16Float`, take a copy and need
    /// `RENDER_ATTACHMENT`. Float formats get linear values, and the rest tone-mapped sRGB.
    pub fn check_target(target: &wgpu::Texture) -> Result<(), TargetError> {
        storage_format(target).map(drop)
    }

    /// Allocates for one view.
    pub fn prepare(&self) -> Shade {
        let shading: Shading = bytemuck::Zeroable::zeroed();
        Shade { shading: buffer::uniform(&self.device, "shading", &shading), copy: None }
    }

    /// Records the shading of `target`, which has the view's size.
    pub fn record(
        &self,
        queue: &wgpu::Queue,
        recorder: &mut Recorder<'_>,
        shade: &mut Shade,
        inputs: ShadeInputs<'_>,
        target: &wgpu::Texture,
    ) -> Result<(), TargetError> {
        let (format, direct) = storage_format(target)?;
        let shading = Shading::new(inputs.look, inputs.view, format == Format::Rgba8Unorm);
        queue.write_buffer(&shade.shading, 0, bytemuck::bytes_of(&shading));
        shade.copy.take_if(|copy| direct || !copy.suits(target));
        let new_copy = || Copy::new(&self.device, target, format);
        let copy = (!direct).then(|| &*shade.copy.get_or_insert_with(new_copy));
        let first_mip =
            wgpu::TextureViewDescriptor { mip_level_count: Some(1), ..Default::default() };
        let target = target.create_view(&first_mip);
        let picture = copy.map_or(&target, |copy| &copy.picture);

        let kernel = self.kernel(format).bind(&[
            ("view", inputs.cull.view.as_entire_binding()),
            ("labels", inputs.cull.labels.as_entire_binding()),
            ("pool", inputs.scene.pool.as_entire_binding()),
            ("instances", inputs.scene.instances.as_entire_binding()),
            ("instance_looks", inputs.scene.looks.as_entire_binding()),
            ("visibility", inputs.visibility.as_entire_binding()),
            ("shading", shade.shading.as_entire_binding()),
            ("picture", wgpu::BindingResource::TextureView(picture)),
        ]);
        let [x, y] = inputs.view.size.to_array().map(|side| side.div_ceil(SHADE_TILE));
        kernel.dispatch_grid(recorder.compute("shade"), x, y);
        if let Some(copy) = copy {
            copy.record(&self.device, recorder.encoder(), &target);
        }
        Ok(())
    }

    fn kernel(&self, format: Format) -> &Kernel {
        let (index, program) = match format {
            Format::Rgba16Float => (1, programs::RGBA16),
            Format::Rgba32Float => (2, programs::RGBA32),
            _ => (0, programs::RGBA8),
        };
        self.kernels[index]
            .get_or_init(|| Kernel::new(&Shader::new(&self.device, program), "shade"))
    }
}

//! Shading on the GPU.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
};

use bytemuck::Zeroable;
use driftengine_gi::Gi;
use driftengine_lighting::{GpuEnvironment, punctual::PunctualLight};
use driftengine_pass::{
    Binding, Kernel, Recorder, Shader,
    buffer::{self, GrowingBuffer, TooLarge},
    pick, texture,
    wgpu::{self, BindingResource::TextureView},
};
use driftengine_post::PictureFormat;
use driftengine_scene::{SceneBuffers, SceneFeatures};
use driftengine_shaders::{Program, shade as programs};
use driftengine_shadow::layout::{MAX_MAPS, ShadowMap};
use glam::UVec2;

use crate::{Shading, Show, layout::SHADE_TILE};

/// With no more lights than this, trying them all costs less than culling them.
const FEW_LIGHTS: u32 = 8;

/// A kernel's entry point, the format that it writes, and its overrides.
type Variant = (&'static str, Option<PictureFormat>, Vec<(&'static str, bool)>);

/// The shading kernels: one set for each device. Each is compiled when a frame first needs it.
#[derive(Debug)]
pub struct ShadePass {
    device: wgpu::Device,
    kernels: Mutex<HashMap<Variant, Kernel>>,
    /// Bound in place of what a frame does not have.
    no_words: wgpu::Buffer,
    no_gi: [(&'static str, wgpu::TextureView); 2],
}

/// What shading reads.
#[derive(Clone, Copy, Debug)]
pub struct ShadeInputs<'a> {
    /// The scene.
    pub scene: &'a SceneBuffers,
    /// What the scene uses. The rest is compiled out.
    pub features: SceneFeatures,
    /// The uniform of the view that was drawn.
    pub view: &'a wgpu::Buffer,
    /// Its size.
    pub size: UVec2,
    /// Its visibility buffer.
    pub visibility: &'a wgpu::Buffer,
    /// Its blended fragments.
    pub fragments: Option<&'a wgpu::Buffer>,
    /// What their labels stand for.
    pub labels: &'a wgpu::Buffer,
    /// The depths of the lights' maps.
    pub shadows: Option<&'a wgpu::Buffer>,
    /// The environment.
    pub environment: &'a GpuEnvironment,
    /// The indirect light. Without it the environment is unoccluded.
    pub gi: Option<&'a Gi>,
}

/// One view's settings and lights.
#[derive(Debug)]
pub struct Shade {
    shading: Shading,
    uniform: wgpu::Buffer,
    lights: GrowingBuffer,
}

impl Shade {
    /// With no lights.
    pub fn new(device: &wgpu::Device) -> Self {
        let shading = Shading::zeroed();
        let uniform = buffer::uniform(device, "shading", &shading);
        Self { shading, uniform, lights: GrowingBuffer::new(device, "lights") }
    }

    /// Sets the settings, the lights and up to [`MAX_MAPS`] of their maps for the next submission.
    pub fn update(
        &mut self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        shading: Shading,
        (lights, maps): (&[PunctualLight], &[ShadowMap]),
    ) -> Result<(), TooLarge> {
        let maps = &maps[..maps.len().min(MAX_MAPS as usize)];
        let first_light = u64::from(MAX_MAPS) * size_of::<ShadowMap>() as u64;
        let bytes = lights.len().max(1) * size_of::<PunctualLight>();
        self.lights.reserve(device, queue, first_light + bytes as u64)?;
        self.shading = Shading { lights: lights.len() as u32, ..shading };
        for (offset, bytes) in
            [(0, bytemuck::cast_slice(maps)), (first_light, bytemuck::cast_slice(lights))]
        {
            queue.write_buffer(self.lights.buffer(), offset, bytes);
        }
        queue.write_buffer(&self.uniform, 0, bytemuck::bytes_of(&self.shading));
        Ok(())
    }
}

impl ShadePass {
    /// Compiles nothing yet.
    pub fn new(device: &wgpu::Device) -> Self {
        let blank = |name, format, dimension| {
            let texture =
                texture(device, name, [1, 1], format, wgpu::TextureUsages::TEXTURE_BINDING);
            let descriptor = wgpu::TextureViewDescriptor { dimension, ..Default::default() };
            (name, texture.create_view(&descriptor))
        };
        let layers = Some(wgpu::TextureViewDimension::D2Array);
        Self {
            no_gi: [
                blank("gathered", wgpu::TextureFormat::Rgba32Uint, layers),
                blank("probe_volume", wgpu::TextureFormat::Rgba32Float, None),
            ],
            device: device.clone(),
            kernels: Mutex::default(),
            no_words: buffer::storage_from(device, "no words", &[0_u32; 4]),
        }
    }

    /// Records the lit picture or a debug view, into a storage texture of `format`.
    pub fn record(
        &self,
        recorder: &mut Recorder<'_>,
        shade: &Shade,
        inputs: &ShadeInputs<'_>,
        (picture, format): (&wgpu::TextureView, PictureFormat),
    ) {
        let (program, shows) =
            (programs::SHADE[format as usize], |show| shade.shading.show == show as u32);
        if let Some(gi) = inputs.gi.filter(|_| shows(Show::Field)) {
            let mut bindings = gi.bindings("gi field field_triangles");
            bindings.push(("shading", shade.uniform.as_entire_binding()));
            bindings.push(("picture", TextureView(picture)));
            let kernel = self.kernel(program, ("inspect_field", Some(format), Vec::new()));
            return dispatch(&kernel, &bindings, recorder.compute("shade/color"), inputs.size);
        }
        let lit = shows(Show::Shaded) || shows(Show::Indirect);
        let mut overrides = surface_overrides(inputs);
        overrides.extend([
            ("SHADOWED", lit && inputs.shadows.is_some()),
            ("CULLS_LIGHTS", lit && shade.shading.lights > FEW_LIGHTS),
            ("GATHERED", lit && inputs.gi.is_some()),
        ]);
        let mut bindings = self.buffers(inputs, &["instances", "pool", "fragments"]);
        bindings.push(("shading", shade.uniform.as_entire_binding()));
        bindings.extend(inputs.scene.atlas.surface_bindings());
        bindings.push(("picture", TextureView(picture)));
        if lit {
            bindings.push(("lights", shade.lights.buffer().as_entire_binding()));
            bindings.push((
                "shadow_depths",
                inputs.shadows.unwrap_or(&self.no_words).as_entire_binding(),
            ));
            bindings.extend(inputs.environment.bindings());
            let blanks =
                || self.no_gi.iter().map(|(name, view)| (*name, TextureView(view))).collect();
            bindings
                .extend(inputs.gi.map_or_else(blanks, |gi| gi.bindings("gathered probe_volume")));
        }
        let entry = if lit { "shade" } else { "inspect" };
        let kernel = self.kernel(program, (entry, Some(format), overrides));
        dispatch(&kernel, &bindings, recorder.compute("shade/color"), inputs.size);
    }

    /// Records the surfaces at which the inputs' GI is to gather light, if there is any.
    pub fn record_guides(
        &self,
        recorder: &mut Recorder<'_>,
        shade: &Shade,
        inputs: &ShadeInputs<'_>,
    ) {
        let Some(gi) = inputs.gi else { return };
        let kernel = self.kernel(programs::SHADE[0], ("guide", None, surface_overrides(inputs)));
        let more = ["instances", "pool", "previous_instances", "fragments"];
        let mut bindings = self.buffers(inputs, &more);
        bindings.push(("shading", shade.uniform.as_entire_binding()));
        bindings.extend(inputs.scene.atlas.surface_bindings());
        bindings.extend(gi.bindings("new_guides"));
        dispatch(&kernel, &bindings, recorder.compute("gi/guide"), gi.frame().texels);
    }

    /// Records the solid surfaces' reversed depth into an `R32Float` storage texture, and into an
    /// `Rg32Float` one the pixels from each to where it was in the last frame.
    pub fn record_motion(
        &self,
        recorder: &mut Recorder<'_>,
        shade: &Shade,
        inputs: &ShadeInputs<'_>,
        [depth, motion]: [&wgpu::TextureView; 2],
    ) {
        let kernel = self.kernel(
            programs::MOTION,
            ("motion", None, vec![("DEFORMS", inputs.features.deforming)]),
        );
        let mut bindings = self.buffers(inputs, &["instances", "pool", "previous_instances"]);
        bindings.push(("shading", shade.uniform.as_entire_binding()));
        bindings.extend([
            ("depth_picture", TextureView(depth)),
            ("motion_picture", TextureView(motion)),
        ]);
        dispatch(&kernel, &bindings, recorder.compute("shade/motion"), inputs.size);
    }

    /// Records each pixel's instance id, or 0, into an `R32Uint` storage texture.
    pub fn record_ids(
        &self,
        recorder: &mut Recorder<'_>,
        inputs: &ShadeInputs<'_>,
        ids: &wgpu::TextureView,
    ) {
        let (kernel, bindings) =
            self.identifier("identify", inputs, ("id_picture", TextureView(ids)));
        dispatch(&kernel, &bindings, recorder.compute("shade/ids"), inputs.size);
    }

    /// Records the filling in of a [`Picked`](crate::identify::Picked), whose pixel is in the picture.
    pub fn record_pick(
        &self,
        recorder: &mut Recorder<'_>,
        inputs: &ShadeInputs<'_>,
        picked: &wgpu::Buffer,
    ) {
        let (kernel, bindings) =
            self.identifier("pick", inputs, ("picked", picked.as_entire_binding()));
        kernel.bind(&bindings).dispatch(recorder.compute("shade/pick"), 1);
    }

    fn identifier<'a>(
        &'a self,
        entry: &'static str,
        inputs: &ShadeInputs<'a>,
        output: Binding<'a>,
    ) -> (Kernel, Vec<Binding<'a>>) {
        let overrides = vec![("BLENDS", inputs.fragments.is_some())];
        let mut bindings = self.buffers(inputs, &["fragments"]);
        bindings.push(output);
        (self.kernel(programs::IDENTIFY, (entry, None, overrides)), bindings)
    }

    /// The buffers that every kernel uses, and those named in `more`.
    fn buffers<'a>(&'a self, inputs: &ShadeInputs<'a>, more: &[&str]) -> Vec<Binding<'a>> {
        let common = [
            ("view", inputs.view),
            ("visibility", inputs.visibility),
            ("labels", inputs.labels),
            ("instance_looks", &inputs.scene.looks),
        ];
        let others = [
            ("instances", &inputs.scene.instances),
            ("pool", &inputs.scene.pool),
            ("previous_instances", &inputs.scene.previous_instances),
            ("fragments", inputs.fragments.unwrap_or(&self.no_words)),
        ];
        let mut bindings = pick(&others, more);
        bindings.extend(common.map(|(name, buffer)| (name, buffer.as_entire_binding())));
        bindings
    }

    fn kernel(&self, program: Program, variant: Variant) -> Kernel {
        let compile = |(entry, _, overrides): &Variant| {
            let values: Vec<_> =
                overrides.iter().map(|&(name, on)| (name, f64::from(on))).collect();
            Kernel::with_overrides(&Shader::new(&self.device, program), entry, &values)
        };
        let mut kernels = self.kernels.lock().unwrap_or_else(PoisonError::into_inner);
        kernels.entry(variant).or_insert_with_key(compile).clone()
    }
}

fn surface_overrides(inputs: &ShadeInputs<'_>) -> Vec<(&'static str, bool)> {
    vec![
        ("DEFORMS", inputs.features.deforming),
        ("TEXTURED", inputs.features.textured),
        ("PATTERNED", inputs.features.detailed),
        ("BLENDS", inputs.fragments.is_some()),
    ]
}

fn dispatch(
    kernel: &Kernel,
    bindings: &[Binding<'_>],
    pass: &mut wgpu::ComputePass<'_>,
    size: UVec2,
) {
    kernel.bind(bindings).dispatch_grid(
        pass,
        size.x.div_ceil(SHADE_TILE),
        size.y.div_ceil(SHADE_TILE),
    );
}

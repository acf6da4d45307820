//! The GI for another renderer.

use driftengine_depth::Camera;
use driftengine_lighting::GpuEnvironment;
use driftengine_pass::{
    Binding, Kernel, Past, Recorder, Shader, Submissions, Tier, Timer, texture,
    wgpu::{self, BindingResource::TextureView, TextureFormat, TextureSampleType},
};
use driftengine_scene::{GpuScene, Scene};
use glam::{UVec2, Vec2};

use super::{Gi, GiInputs, GiPass, Screen, pass::bind, state::USAGE};
use crate::{GiError, GiSettings, Subject, records::GATHER_TILE};

/// What another renderer has drawn. The textures are 2D, of one size and one sample, with float
/// or depth texels, and have `TEXTURE_BINDING`.
#[derive(Clone, Copy, Debug)]
pub struct Surfaces<'a> {
    /// The camera.
    pub camera: &'a Camera,
    /// The pixels, right and down, by which anti-aliasing moved the picture.
    pub jitter: Vec2,
    /// Depth under the camera's reversed projection, and 0 where there is nothing.
    pub depth: &'a wgpu::Texture,
    /// A normal in the world, on the side that is seen, and a roughness. With no alpha that is 1.
    pub normal: &'a wgpu::Texture,
    /// The last frame's depth and its radiance. They add contact shadows and sharpen reflections.
    pub last_frame: Option<[&'a wgpu::Texture; 2]>,
}

/// Mean radiances, in `Rgba32Float`. Alpha is 1 where there is a surface.
#[derive(Clone, Debug)]
pub struct IndirectTextures {
    /// Weighted by the cosine about the normal: irradiance over π. Multiply it by the albedo.
    pub diffuse: wgpu::Texture,
    /// Weighted by GGX about the reflection. Multiply it by the split sum's weight. From a
    /// roughness of 0.8 it is the diffuse light, leaned towards the reflection.
    pub specular: wgpu::Texture,
}

/// Lights what another renderer draws, from a copy of its triangles, materials and lights.
#[derive(Debug)]
pub struct Illuminator {
    /// What light bounces off and comes from. Its changes are uploaded by each frame.
    pub scene: Scene,
    /// How it is traced.
    pub settings: GiSettings,
    queue: wgpu::Queue,
    uploads: GpuScene,
    environment: GpuEnvironment,
    environment_version: u64,
    pass: GiPass,
    gi: Gi,
    submissions: Submissions,
    kernels: [Kernel; 2],
    textures: Option<IndirectTextures>,
}

impl Illuminator {
    /// With an empty scene and a black sky. WebGPU's default limits are enough.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, GiError> {
        Tier::Portable.check(device)?;
        let (pass, shader) =
            (GiPass::new(device), Shader::new(device, driftengine_shaders::gi::STANDALONE));
        Ok(Self {
            scene: Scene::for_device(device),
            settings: GiSettings::default(),
            queue: queue.clone(),
            uploads: GpuScene::new(device),
            environment: GpuEnvironment::black(device, queue),
            environment_version: 0,
            gi: Gi::new(&pass)?,
            submissions: Submissions::default(),
            pass,
            kernels: ["guide_from_textures", "light_textures"]
                .map(|entry| Kernel::new(&shader, entry)),
            textures: None,
        })
    }

    /// Sets the sky. Call it again after changing that one's intensity or rotation.
    pub fn set_environment(&mut self, environment: &GpuEnvironment) {
        self.environment = environment.clone();
        self.environment_version += 1;
    }

    /// Records a frame, which must be submitted before the next. It never waits for the GPU. The
    /// light from the sky is in the result, and the direct light of the scene's lights is not.
    ///
    /// After a frame that was dropped instead, the light starts afresh.
    pub fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        surfaces: &Surfaces<'_>,
    ) -> Result<&IndirectTextures, GiError> {
        if self.submissions.resume(encoder, self.scene.id())? != Past::Whole {
            self.gi = Gi::new(&self.pass)?;
        }
        let (device, size) = (&self.pass.device, surfaces.depth.size());
        let view = |name, texture| readable(name, texture, size);
        let (depth, normal) = (view("depth", surfaces.depth)?, view("normal", surfaces.normal)?);
        let last = surfaces.last_frame.map(|[depth, color]| {
            Ok::<_, GiError>((view("last depth", depth)?, view("last radiance", color)?))
        });
        let last = last.transpose()?;
        let buffers = self.uploads.sync(device, &self.queue, &mut self.scene)?;
        self.pass.compile(self.scene.features(), true);
        let lights = self.scene.shining_lights(None);
        let subject = Subject {
            scene: &self.scene,
            lights: &lights,
            environment_version: self.environment_version,
            camera: surfaces.camera,
            size: UVec2::new(size.width, size.height),
            jitter: surfaces.jitter,
            has_screen: last.is_some(),
            settings: self.settings,
        };
        let mut timer = Timer::default();
        let recorder = &mut Recorder::new(encoder, &mut timer);
        self.gi.begin((&self.pass, &self.queue), recorder, &subject, &buffers)?;

        self.textures.take_if(|textures| textures.diffuse.size() != size);
        let make =
            |name| texture(device, name, subject.size.into(), TextureFormat::Rgba32Float, USAGE);
        let textures = self.textures.get_or_insert_with(|| IndirectTextures {
            diffuse: make("diffuse light"),
            specular: make("specular light"),
        });
        let [diffuse, specular] = [&textures.diffuse, &textures.specular]
            .map(|texture| texture.create_view(&Default::default()));
        let screen = last.as_ref().map(|(depth, color)| Screen { depth, color });
        let inputs = GiInputs { environment: &self.environment, screen };
        let own = [
            ("surface_depth", &depth),
            ("surface_normal", &normal),
            ("diffuse_light", &diffuse),
            ("specular_light", &specular),
        ];
        let mut all = self.gi.all_bindings(inputs);
        all.extend(own.map(|(name, view)| (name, TextureView(view))));
        let given = "gi surface_depth surface_normal";
        let guide = bind(&self.kernels[0], &all, &format!("{given} new_guides"));
        let light = format!(
            "{given} gathered probe_volume diffuse_light specular_light environment environment_sampler \
             environment_diffuse_map environment_specular_map"
        );
        let light = bind(&self.kernels[1], &all, &light);
        let [texels, pixels] = [self.gi.frame().texels, subject.size]
            .map(|size| size.map(|side| side.div_ceil(GATHER_TILE)));
        guide.dispatch_grid(recorder.compute("gi/guide"), texels.x, texels.y);
        self.gi.record(&self.pass, recorder, inputs);
        light.dispatch_grid(recorder.compute("gi/textures"), pixels.x, pixels.y);
        self.submissions.follow(recorder.encoder());
        Ok(textures)
    }

    /// The field, cache and probes, to trace your own rays with.
    pub fn gi(&self) -> &Gi {
        &self.gi
    }

    /// Those of [`Gi::all_bindings`] that are in `names`, with this sky.
    pub fn bindings<'a>(&'a self, screen: Option<Screen<'a>>, names: &str) -> Vec<Binding<'a>> {
        super::pass::named(
            &self.gi.all_bindings(GiInputs { environment: &self.environment, screen }),
            names,
        )
    }
}

fn readable(
    name: &'static str,
    texture: &wgpu::Texture,
    size: wgpu::Extent3d,
) -> Result<wgpu::TextureView, GiError> {
    let format = texture.format();
    let aspect = if format.has_depth_aspect() {
        wgpu::TextureAspect::DepthOnly
    } else {
        wgpu::TextureAspect::All
    };
    let texels = format.sample_type(Some(aspect), None);
    let is_flat =
        texture.dimension() == wgpu::TextureDimension::D2 && texture.depth_or_array_layers() == 1;
    let rules = [
        (
            texture.usage().contains(wgpu::TextureUsages::TEXTURE_BINDING),
            "made with TEXTURE_BINDING",
        ),
        (is_flat && texture.sample_count() == 1, "2D, with one layer and one sample"),
        (
            matches!(texels, Some(TextureSampleType::Float { .. } | TextureSampleType::Depth)),
            "of floats or depths",
        ),
        (texture.size() == size, "as large as the depth texture"),
    ];
    match rules.iter().find(|(holds, _)| !holds) {
        Some(&(_, rule)) => Err(GiError::Texture { name, rule }),
        None => {
            Ok(texture.create_view(&wgpu::TextureViewDescriptor { aspect, ..Default::default() }))
        }
    }
}

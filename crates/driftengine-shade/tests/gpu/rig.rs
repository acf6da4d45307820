//! Drawing a scene on the GPU, for the kernels and their twins to shade.

use std::sync::{LazyLock, OnceLock};

use driftengine_cull::{View, layout::Label};
use driftengine_depth::Camera;
use driftengine_gi::{CpuGi, Gi, GiInputs, GiPass, GiSettings};
use driftengine_lighting::{Environment, EnvironmentPass, GpuEnvironment, Panorama, PunctualLight};
use driftengine_pass::{
    Recorder, Timer, buffer,
    readback::read_texture,
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_post::PictureFormat;
use driftengine_raster::{
    Drawing, DrawingOptions, DrawingPass, LargeTriangles, Pixel, Subject, Visibility, Writes,
    layout::FRAGMENT_HEADS,
};
use driftengine_scene::{CpuScene, GpuScene, Scene, SceneBuffers, SceneLight};
use driftengine_shade::{
    CpuShade, Previous, Shade, ShadeInputs, ShadePass, Shading, identify::Picked,
    punctual::punctual_lights,
};
use driftengine_shadow::{ShadowSettings, Shadows, layout::ShadowMap, lookup::Lookup};
use driftengine_testkit::{Gpu, Tier, compute, gpu, read, submit};
use glam::{UVec2, Vec2, Vec4, uvec2};

/// Smooth, so that the rounding of a sampler's weights changes little.
fn panorama() -> Panorama {
    Panorama::from_fn(uvec2(64, 32), |direction| 0.3 + 0.2 * direction).unwrap()
}

static ENVIRONMENT: LazyLock<Environment> = LazyLock::new(|| Environment::new(&panorama()));

/// What the tests of a tier share, since each kernel takes seconds to compile.
struct Passes {
    gpu: Gpu,
    drawing: DrawingPass,
    shade: ShadePass,
    gi: GiPass,
    environment: GpuEnvironment,
}

impl Passes {
    fn new(tier: Tier) -> Self {
        let gpu = gpu(tier);
        let (environment, filtering) =
            EnvironmentPass::new(&gpu.device).prepare(&gpu.queue, &panorama());
        compute(&gpu, |pass| filtering.record(pass));
        let (drawing, shade) = (DrawingPass::new(&gpu.device, tier), ShadePass::new(&gpu.device));
        Self { gi: GiPass::new(&gpu.device), gpu, drawing, shade, environment }
    }

    fn record(&self, steps: impl FnOnce(&mut Recorder<'_>)) {
        submit(&self.gpu, |encoder| steps(&mut Recorder::new(encoder, &mut Timer::default())));
    }

    fn target(&self, size: UVec2, format: Format) -> (wgpu::TextureView, wgpu::Texture) {
        let usage = Usage::STORAGE_BINDING | Usage::COPY_SRC;
        let target = texture(&self.gpu.device, "target", size.into(), format, usage);
        (target.create_view(&Default::default()), target)
    }

    fn texels<T: bytemuck::Pod>(&self, target: &wgpu::Texture) -> Vec<T> {
        read_texture(&self.gpu.device, &self.gpu.queue, target).unwrap()
    }
}

/// A scene on both sides. A scene's changes can be taken only once, so there are two.
pub struct Rig {
    passes: &'static Passes,
    scenes: [Scene; 2],
    arrays: CpuScene,
    uploaded: GpuScene,
}

/// How a frame is drawn.
#[derive(Clone, Copy)]
pub struct Shot<'a> {
    pub camera: Camera,
    pub size: UVec2,
    pub lod_error: f32,
    pub jitter: Vec2,
    pub writes: Writes,
    pub lights: &'a [SceneLight],
}

impl Shot<'_> {
    pub fn new(camera: Camera, size: UVec2) -> Self {
        Self { camera, size, lod_error: 1.0, jitter: Vec2::ZERO, writes: Writes::Ids, lights: &[] }
    }

    pub fn steady_view(&self) -> View {
        View::new(&self.camera, self.size, self.lod_error).unwrap()
    }
}

/// A frame that has been rasterised, with copies of its buffers.
pub struct Drawn<'a> {
    rig: &'a Rig,
    buffers: SceneBuffers,
    drawing: Drawing,
    shadows: Shadows,
    lights: Vec<PunctualLight>,
    labels: Vec<Label>,
    depths: Option<Vec<f32>>,
    pub gi: Option<(Gi, CpuGi)>,
    pub view: View,
    pub visibility: Visibility,
    /// For a frame in which nothing has moved.
    pub shading: Shading,
}

impl Rig {
    pub fn new(tier: Tier) -> Self {
        static PASSES: [OnceLock<Passes>; Tier::ALL.len()] = [const { OnceLock::new() }; _];
        let passes = PASSES[tier as usize].get_or_init(|| Passes::new(tier));
        let (scenes, uploaded) = ([1 << 26; 2].map(Scene::new), GpuScene::new(&passes.gpu.device));
        Self { passes, scenes, arrays: CpuScene::default(), uploaded }
    }

    pub fn edit<T>(&mut self, change: impl Fn(&mut Scene) -> T) -> T {
        change(&mut self.scenes[0]);
        change(&mut self.scenes[1])
    }

    pub fn upload(&self) -> u32 {
        self.arrays.upload
    }

    pub fn draw(&mut self, shot: Shot<'_>) -> Drawn<'_> {
        let Shot { camera, size, lod_error, jitter, writes, lights } = shot;
        let (passes, gpu) = (self.passes, &self.passes.gpu);
        self.arrays.sync(&mut self.scenes[0]);
        let buffers = self.uploaded.sync(&gpu.device, &gpu.queue, &mut self.scenes[1]).unwrap();
        let view = shot.steady_view().jittered(jitter);
        let subject =
            Subject { scene: &self.scenes[1], buffers: &buffers, views: &[view], lod_error, size };
        let large = LargeTriangles::Tiles;
        let options =
            DrawingOptions { writes, large, occlusion: false, queue_length: Some(1 << 14) };
        let settings =
            ShadowSettings { resolution: 256, local_resolution: 64, ..Default::default() };
        let (mut drawing, mut shadows) = (Drawing::default(), Shadows::default());
        shadows.prepare(&passes.drawing, &settings, (&camera, subject, options), lights).unwrap();
        passes.record(|recorder| shadows.record(&gpu.queue, recorder));
        // Deep stacks need longer lists than a first frame has.
        let complete = (0..8).any(|_| {
            drawing.prepare(&passes.drawing, subject, options).unwrap();
            passes.record(|recorder| {
                drawing.record(&gpu.queue, recorder);
                drawing.end_frame(&gpu.device, recorder.encoder());
            });
            drawing.stats().is_some_and(|stats| !stats.overflowed)
        });
        assert!(complete, "the queues never grew long enough");

        let (frame, pixels) = (drawing.frame().unwrap(), size.element_product() as usize);
        let mut visibility = Visibility::new(&view, writes);
        visibility.pixels.copy_from_slice(&read(gpu, &frame.visibility)[..pixels]);
        visibility.fragments = frame.fragments.as_ref().map(|all| lists(&read(gpu, all), pixels));
        let light_maps = shadows.plan().map_or(&[][..], |plan| &plan.light_maps);
        let previous = Previous { view: shot.steady_view(), upload: buffers.upload };
        Drawn {
            lights: punctual_lights(lights, camera.position, light_maps).unwrap(),
            labels: read(gpu, &frame.cull.labels),
            depths: shadows.depths().map(|depths| read(gpu, depths)),
            shading: Shading::new(&view, jitter, &previous),
            gi: None,
            rig: self,
            buffers,
            drawing,
            shadows,
            view,
            visibility,
        }
    }
}

fn lists(words: &[u32], pixels: usize) -> Vec<Vec<Pixel>> {
    let list = |&head: &u32| {
        let links = std::iter::successors(Some(head as usize), |&at| Some(words[at + 2] as usize));
        let fragment = |at: usize| Pixel { id: words[at], depth: f32::from_bits(words[at + 1]) };
        links.take_while(|&at| at != 0).map(fragment).collect()
    };
    words[FRAGMENT_HEADS as usize..][..pixels].iter().map(list).collect()
}

impl Drawn<'_> {
    fn maps(&self) -> &[ShadowMap] {
        self.shadows.plan().map_or(&[], |plan| &plan.maps)
    }

    pub fn twin<'a>(&'a self, shading: &'a Shading, format: PictureFormat) -> CpuShade<'a> {
        CpuShade {
            view: &self.view,
            shading,
            scene: &self.rig.arrays,
            visibility: &self.visibility,
            labels: &self.labels,
            lights: &self.lights,
            shadows: self.depths.as_ref().map(|depths| Lookup { maps: self.maps(), depths }),
            environment: &ENVIRONMENT,
            gi: self.gi.as_ref().map(|(_, cpu)| cpu),
            format,
        }
    }

    fn bound(&self, shading: &Shading) -> (Shade, ShadeInputs<'_>) {
        let (Passes { gpu, environment, .. }, frame) =
            (self.rig.passes, self.drawing.frame().unwrap());
        let mut shade = Shade::new(&gpu.device);
        shade.update(&gpu.device, &gpu.queue, *shading, (&self.lights, self.maps())).unwrap();
        let inputs = ShadeInputs {
            scene: &self.buffers,
            features: self.rig.scenes[1].features(),
            view: &frame.cull.view,
            size: self.view.size,
            visibility: &frame.visibility,
            fragments: frame.fragments.as_ref(),
            labels: &frame.cull.labels,
            shadows: self.shadows.depths(),
            environment,
            gi: self.gi.as_ref().map(|(gpu, _)| gpu),
        };
        (shade, inputs)
    }

    /// Runs the GI for some frames of this picture, which `shot` drew.
    pub fn light_indirectly(&mut self, shot: Shot<'_>, stride: u32) {
        let (passes, Shot { camera, size, jitter, lights, .. }) = (self.rig.passes, shot);
        let (Gpu { device, queue }, environment) = (&passes.gpu, &passes.environment);
        self.shading.gather_stride = stride;
        self.shading.pixel_size = View::new(&camera, size, 1.0).unwrap().tolerance;
        let settings = GiSettings { stride: Some(stride), ..GiSettings::default() };
        let plain = driftengine_gi::Subject::new(&self.rig.scenes[1], &camera, size);
        let subject = driftengine_gi::Subject { lights, jitter, settings, ..plain };
        let (mut gi, (shade, inputs)) = (Gi::new(&passes.gi).unwrap(), self.bound(&self.shading));
        for _ in 0..6 {
            passes.record(|recorder| {
                gi.begin((&passes.gi, queue), recorder, &subject, &self.buffers).unwrap();
                passes.shade.record_guides(
                    recorder,
                    &shade,
                    &ShadeInputs { gi: Some(&gi), ..inputs },
                );
                gi.record(&passes.gi, recorder, GiInputs { environment, screen: None });
            });
        }
        let copy = gi.download(device, queue).unwrap();
        self.gi = Some((gi, copy));
    }

    /// What the GPU stores.
    pub fn picture(&self, shading: &Shading, format: PictureFormat) -> Vec<Vec4> {
        let (passes, (shade, inputs)) = (self.rig.passes, self.bound(shading));
        let (view, target) = passes.target(inputs.size, format.storage());
        passes.record(|recorder| passes.shade.record(recorder, &shade, &inputs, (&view, format)));
        let bytes = |texel: [u8; 4]| Vec4::from(texel.map(f32::from)) / 255.0;
        let halves = |texel: [half::f16; 4]| Vec4::from(texel.map(f32::from));
        match format {
            PictureFormat::Rgba8 => passes.texels(&target).into_iter().map(bytes).collect(),
            PictureFormat::Rgba16 => passes.texels(&target).into_iter().map(halves).collect(),
            PictureFormat::Rgba32 => passes.texels(&target),
        }
    }

    /// The GPU's ids, and its picks at some pixels.
    pub fn identify(&self, pixels: &[UVec2]) -> (Vec<u32>, Vec<Picked>) {
        let (passes, (_, inputs)) = (self.rig.passes, self.bound(&self.shading));
        let (view, ids) = passes.target(inputs.size, Format::R32Uint);
        passes.record(|recorder| passes.shade.record_ids(recorder, &inputs, &view));
        let pick = |&pixel: &UVec2| {
            let asked = [Picked { pixel, ..Picked::default() }];
            let picked = buffer::storage_from(&passes.gpu.device, "picked", &asked);
            passes.record(|recorder| passes.shade.record_pick(recorder, &inputs, &picked));
            read(&passes.gpu, &picked)[0]
        };
        (passes.texels(&ids), pixels.iter().map(pick).collect())
    }

    /// The GPU's depths and motion vectors.
    pub fn motion(&self, shading: &Shading) -> (Vec<f32>, Vec<Vec2>) {
        let (passes, (shade, inputs)) = (self.rig.passes, self.bound(shading));
        let [depth, motion] =
            [Format::R32Float, Format::Rg32Float].map(|format| passes.target(inputs.size, format));
        passes.record(|recorder| {
            passes.shade.record_motion(recorder, &shade, &inputs, [&depth.0, &motion.0]);
        });
        (passes.texels(&depth.1), passes.texels(&motion.1))
    }
}

/// Leaves radiance in Cargo's folder for tests' files, to be looked at.
pub fn save(name: &str, size: UVec2, radiance: &[Vec4]) {
    let picture = image::RgbImage::from_fn(size.x, size.y, |x, y| {
        let color = radiance[(y * size.x + x) as usize].truncate();
        image::Rgb(color.to_array().map(|channel| (channel.sqrt() * 255.0) as u8))
    });
    picture.save(format!("{}/shade-{name}.png", env!("CARGO_TARGET_TMPDIR"))).unwrap();
}

use driftengine_cull::{
    Cull, CullInputs, CullPass, Phase, View,
    capacity::{Capacity, Lengths},
};
use driftengine_depth::{Camera, Projection};
use driftengine_pass::{
    Recorder, Timer, buffer,
    readback::read_texture,
    texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_raster::{
    LargeTriangles, Pixel, RasterInputs, RasterOptions, RasterPass, Writes,
    capacity::LargeCapacity, visibility_buffer,
};
use driftengine_scene::{CpuScene, GpuScene, Scene, SceneBuffers};
use driftengine_shade::{Look, ShadeInputs, ShadePass, Show, shade::Shader};
use driftengine_testkit::{Gpu, Parity, Tier, gpu, read, submit};
use glam::{DVec3, Vec3, Vec4, uvec2};

pub const SHOWS: [Show; 9] = [
    Show::Shaded,
    Show::Depth,
    Show::Normal,
    Show::Albedo,
    Show::Id,
    Show::Clusters,
    Show::Lod,
    Show::Instances,
    Show::Overdraw,
];

/// How far a value may stray as a share of itself, or of 1 if it is less. A byte may be rounded
/// either way, and so may the last bit of a half float.
const FORMATS: [(Format, f64); 3] =
    [(Format::Rgba8Unorm, 1.0 / 255.0), (Format::Rgba16Float, 3e-3), (Format::Rgba32Float, 2e-3)];

/// A view that has been culled and rasterised, for the kernel and its twin to shade.
struct Rasterised {
    view: View,
    scene: SceneBuffers,
    cull: Cull,
    visibility: wgpu::Buffer,
}

impl Rasterised {
    fn new(
        gpu: &Gpu,
        (cull, raster): &(CullPass, RasterPass),
        arrays: &CpuScene,
        view: View,
    ) -> Self {
        let scene = SceneBuffers {
            pool: buffer::storage_from(&gpu.device, "pool", &arrays.pool),
            instances: buffer::storage_from(&gpu.device, "instances", &arrays.instances),
            looks: buffer::storage_from(&gpu.device, "looks", &arrays.looks),
            ..GpuScene::new(&gpu.device).sync(&gpu.device, &gpu.queue, &mut Scene::new(0)).unwrap()
        };
        let SceneBuffers { pool, instances, .. } = &scene;
        let capacity = Capacity { queues: Lengths([2048; _]), labels: 8192 };
        let mut cull =
            cull.prepare(CullInputs { pool, instances, pyramid: pool }, &capacity).unwrap();
        cull.update(&gpu.queue, &view, arrays.instances.len() as u32);
        let visibility = visibility_buffer(&gpu.device, view.size).unwrap();
        let inputs =
            RasterInputs { pool, instances, cull: &cull, visibility: &visibility, size: view.size };
        let raster = raster.prepare(inputs, &LargeCapacity(Lengths([1024, 4096]))).unwrap();
        record(gpu, |recorder| {
            raster.clear(recorder.compute("clear"));
            cull.record(recorder.compute("cull"), Phase::Early);
            raster.record(recorder, Phase::Early);
            raster.resolve(recorder);
        });
        Self { view, scene, cull, visibility }
    }

    fn shade(&self, gpu: &Gpu, pass: &ShadePass, look: &Look, format: Format) -> Vec<Vec4> {
        let Self { view, scene, cull, visibility } = self;
        let usage = Usage::STORAGE_BINDING | Usage::COPY_SRC;
        let target = texture(&gpu.device, "target", view.size.into(), format, usage);
        let inputs = ShadeInputs { view, look, scene, cull, visibility };
        record(gpu, |recorder| {
            pass.record(&gpu.queue, recorder, &mut pass.prepare(), inputs, &target).unwrap();
        });
        match format {
            Format::Rgba8Unorm => texels(gpu, &target, |byte: u8| f32::from(byte) / 255.0),
            Format::Rgba16Float => texels(gpu, &target, from_half),
            _ => texels(gpu, &target, |value: f32| value),
        }
    }

    fn expected(&self, gpu: &Gpu, scene: &CpuScene, look: &Look, format: Format) -> Vec<Vec4> {
        let mut pixels: Vec<Pixel> = read(gpu, &self.visibility);
        pixels.truncate(self.view.size.element_product() as usize);
        assert!(pixels.iter().filter(|pixel| pixel.depth > 0.0).count() * 4 > pixels.len());
        let (labels, for_display) = (&read(gpu, &self.cull.labels), format == Format::Rgba8Unorm);
        Shader { view: &self.view, scene, labels, look, for_display }.shade(&pixels)
    }
}

fn record(gpu: &Gpu, steps: impl FnOnce(&mut Recorder<'_>)) {
    submit(gpu, |encoder| steps(&mut Recorder::new(encoder, &mut Timer::default())));
}

fn texels<T: bytemuck::Pod>(gpu: &Gpu, target: &wgpu::Texture, decode: fn(T) -> f32) -> Vec<Vec4> {
    let texels = read_texture::<[T; 4]>(&gpu.device, &gpu.queue, target).unwrap();
    texels.into_iter().map(|texel| texel.map(decode).into()).collect()
}

/// Moves the bits of a finite half float into place, then corrects the exponent's bias.
fn from_half(bits: u16) -> f32 {
    let bits = u32::from(bits);
    f32::from_bits((bits & 0x8000) << 16 | (bits & 0x7fff) << 13) * 112_f32.exp2()
}

fn relative(gpu: &Vec4, cpu: &Vec4) -> f64 {
    let apart = (*gpu - *cpu).abs() / cpu.abs().max(Vec4::ONE);
    if apart.is_nan() { f64::NAN } else { apart.max_element().into() }
}

fn views() -> [View; 4] {
    let orthographic = Projection::Orthographic { height: 6.0, near: -3.0, far: 30.0 };
    [
        (DVec3::new(1.0, 1.5, 6.0), Projection::perspective(0.9, 0.05), uvec2(131, 77), 1.0),
        (DVec3::new(-3.0, 3.0, -4.0), orthographic, uvec2(64, 48), 0.0),
        (DVec3::new(0.5, 5.0, 0.5), Projection::perspective(1.0, 1.0), uvec2(1, 1), 1.0),
        (DVec3::new(3.0, 2.0, 1.0), Projection::perspective(2.0, 1e-3), uvec2(17, 33), 4.0),
    ]
    .map(|(eye, lens, size, lod_error)| {
        View::new(&Camera::looking_at(eye, DVec3::ZERO, lens), size, lod_error).unwrap()
    })
}

/// Every view under the default light, then a glaring picture and one with no sun.
fn looks(writes: Writes) -> Vec<Look> {
    let plain = Look::default();
    let glaring =
        Look { sun_direction: Vec3::NEG_Z, exposure: 6.0, background: Vec4::ZERO, ..plain };
    let sunless = Look { sun_direction: Vec3::ZERO, ..plain };
    let all = SHOWS.map(|show| Look { show, ..plain }).into_iter().chain([glaring, sunless]);
    all.filter(|look| (look.show == Show::Overdraw) == (writes == Writes::Counts)).collect()
}

#[test]
fn every_view_matches_in_every_format() {
    let scene = crate::scene::generate();
    for tier in Tier::ALL {
        let gpu = &gpu(tier);
        let (cull, shade) = (CullPass::new(&gpu.device), ShadePass::new(&gpu.device));
        let mut checks =
            FORMATS.map(|(format, most)| (format, Parity::new(&["shade/shade"], tier, most)));
        for writes in [Writes::Ids, Writes::Counts] {
            let options = RasterOptions { tier, large: LargeTriangles::Tiles, writes };
            let passes = (cull.clone(), RasterPass::new(&gpu.device, options));
            for frame in views().map(|view| Rasterised::new(gpu, &passes, &scene, view)) {
                for look in &looks(writes) {
                    for (format, check) in &mut checks {
                        let name = format!("{:?} in {format:?} at {}", look.show, frame.view.size);
                        let expected = frame.expected(gpu, &scene, look, *format);
                        check.compare(
                            &name,
                            &frame.shade(gpu, &shade, look, *format),
                            &expected,
                            relative,
                        );
                    }
                }
            }
        }
        checks.into_iter().for_each(|(_, check)| check.finish());
    }
}

use driftengine_pass::{
    Kernel, Recorder, Shader, Timer,
    wgpu::{BindingResource::TextureView, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_post::{
    CpuPost, Exposure, PictureFormat, Sample, Settings, Step, present::present,
};
use driftengine_shaders::post::{PICTURE_RGBA8, PICTURE_RGBA16, PICTURE_RGBA32, PRESENT, TONE};
use driftengine_testkit::{Parity, Tier, submit};
use fastrand::Rng;
use glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec4};

use crate::rig::{Rig, pixels};

const SIZES: [UVec2; 5] = [uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(4097, 3), uvec2(67, 45)];

/// Noise of about `level`, with patches at several depths and a few values that no scene should have.
fn noise(random: &mut Rng, size: UVec2, level: f32) -> Vec<Sample> {
    let bad = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, -1.0, -0.0];
    let (patches, drawn) = (random.u32(3..9), random.u32(2..9));
    let sample = |pixel: UVec2| {
        let alpha = [0.0, 0.25, 0.5, 1.0, 1.0, 1.0, 1.0, 1.0][random.usize(..8)];
        let radiance = Vec3::from([(); 3].map(|()| (random.f32() * 4.0).exp2() * level));
        let mut sample = Sample {
            color: radiance.extend(1.0) * alpha,
            depth: [0.0, 0.01, 0.5, 0.51, 1.0]
                [((pixel / patches).element_sum() % drawn) as usize % 5],
            motion: Vec2::new(random.f32(), random.f32()) * 5.0 - 2.5,
        };
        match (random.usize(..200), bad[random.usize(..bad.len())]) {
            (channel @ 0..4, bad) => sample.color[channel] = bad,
            (4, bad) => sample.motion.x = bad,
            (5, bad) => sample.depth = bad,
            _ => {}
        }
        sample
    };
    pixels(size).map(sample).collect()
}

/// The difference as a share of the colour, or of full scale for a display.
fn apart(format: PictureFormat) -> impl Fn(&Vec4, &Vec4) -> f64 {
    move |gpu, cpu| {
        // Half precision may flush what is below 6e-5.
        let least = [1.0, 0.1, 1e-6][format as usize];
        let scale = Vec3::splat(cpu.truncate().max_element().max(least)).extend(1.0);
        // Straight colour is a quotient, whose rounding grows as alpha shrinks.
        let seen = Vec3::splat(if format.for_display() { cpu.w } else { 1.0 }).extend(1.0);
        let gap = (*gpu - *cpu).abs() * seen / scale;
        if gap.is_nan() { f64::NAN } else { gap.max_element().into() }
    }
}

/// One step of the target's precision, which the twin does not round to, and for radiance the
/// rounding of a bicubic sum whose terms cancel.
fn tolerance(format: PictureFormat) -> f64 {
    [1.0 / 255.0, 1.0 / 1024.0 + 1e-4, 1e-4][format as usize]
}

#[test]
fn every_step_matches_its_twin() {
    let kernels = ["resolve/direct", "resolve/accumulate", "resolve/repeat", "resolve/reproject"];
    for (tier, format) in Tier::ALL.into_iter().flat_map(|t| PictureFormat::ALL.map(|f| (t, f))) {
        let mut check = Parity::new(&kernels, tier, tolerance(format));
        let mut random = Rng::with_seed(1);
        for (size, level) in SIZES.into_iter().zip([1.0, 1e-4, 1e7, 0.02, 0.1]) {
            let mut rig = Rig::on(tier, size, format.storage(), Usage::STORAGE_BINDING);
            let (mut twin, mut steps) = (CpuPost::default(), Vec::new());
            for frame in 0..44 {
                let settings = Settings {
                    anti_aliasing: frame > 0,
                    exposure: Exposure::Automatic { compensation: 0.5 },
                    background: vec4(0.2, 0.4, 0.1, [0.0, 0.5, 1.0][frame % 3]),
                    time_step: 0.1,
                };
                // The first still is cut short, and the second settles.
                let changed = !matches!(frame, 4..7 | 9..42);
                let plan = rig.post.plan(&settings, &rig.target, changed).unwrap();
                let samples = noise(&mut random, size, level);
                let sample = |pixel: UVec2| samples[(pixel.y * size.x + pixel.x) as usize];
                let (gpu, cpu) = (rig.run(&plan, sample), twin.run(&plan, sample));
                let name = format!("{format:?} {size} frame {frame}, {:?}", plan.step());
                check.compare(&name, &gpu, &cpu, apart(format));
                steps.push(plan.step());
            }
            let expected = [Step::Direct, Step::Reproject, Step::Accumulate(30), Step::Repeat];
            assert!(expected.iter().all(|step| steps.contains(step)), "{steps:?}");
        }
        check.finish();
    }
}

#[test]
fn exposure_matches_its_twin() {
    for tier in Tier::ALL {
        // The counts are exact, and only the last few operations on stops round.
        let mut check = Parity::new(&["exposure/meter", "exposure/adapt"], tier, 1e-4);
        let mut random = Rng::with_seed(2);
        for size in SIZES {
            let mut rig = Rig::on(tier, size, Format::Rgba8Unorm, Usage::STORAGE_BINDING);
            let mut twin = CpuPost::default();
            for level in [0.0, 1e-12, 1e-6, 2e-4, 1e-3, 0.1, 0.5, 1e4, 1e9, 1e30] {
                let settings = Settings { anti_aliasing: false, ..Settings::default() };
                let plan = rig.post.plan(&settings, &rig.target, random.bool()).unwrap();
                let samples = noise(&mut random, size, level);
                let sample = |pixel: UVec2| samples[(pixel.y * size.x + pixel.x) as usize];
                rig.run(&plan, sample);
                twin.run(&plan, sample);
                check.close(&format!("{size} at {level}"), &[rig.stops()], &[twin.stops()]);
            }
        }
        check.finish();
    }
}

/// Writes `samples` with a kernel made of the public pieces, as a caller's own would be.
fn present_alone(rig: &mut Rig, samples: &[Sample]) -> Vec<Vec4> {
    const KERNEL: &str = "
        @group(0) @binding(0) var colors: texture_2d<f32>;
        @compute @workgroup_size(1)
        fn main(@builtin(global_invocation_id) id: vec3u) {
            let color = textureLoad(colors, id.xy, 0);
            textureStore(picture, id.xy, present(color, 0.5, vec4f(0.2, 0.4, 0.1, 1.0)));
        }";
    let colors = rig.upload(Format::Rgba32Float, samples.iter().map(|sample| sample.color));
    let size = rig.size();
    let picture = rig.post.bypass().picture(&rig.target).unwrap();
    let declaration = [PICTURE_RGBA8, PICTURE_RGBA16, PICTURE_RGBA32][picture.format as usize];
    let source = [TONE, PRESENT, declaration, KERNEL].concat();
    let kernel =
        Kernel::new(&Shader::from_wgsl(&rig.gpu.device, "present", source), "main").bind(&[
            ("colors", TextureView(&colors.create_view(&Default::default()))),
            ("picture", TextureView(&picture.view)),
        ]);
    submit(&rig.gpu, |encoder| {
        let mut timer = Timer::default();
        let mut recorder = Recorder::new(encoder, &mut timer);
        kernel.dispatch_grid(recorder.compute("present"), size.x, size.y);
        picture.finish(&mut recorder);
    });
    rig.picture()
}

#[test]
fn present_and_the_copy_match_their_twin() {
    let direct = PictureFormat::ALL.map(PictureFormat::storage);
    let drawn = [
        Format::Rgba8Unorm,
        Format::Rgba8UnormSrgb,
        Format::Bgra8Unorm,
        Format::Bgra8UnormSrgb,
        Format::Rgb10a2Unorm,
        Format::Rgba16Float,
    ];
    let ways: [(&[_], &[_], _); 2] = [
        (&["present"], &direct, Usage::STORAGE_BINDING),
        (&["output/cover", "output/copy"], &drawn, Usage::RENDER_ATTACHMENT),
    ];
    for (tier, (kernels, targets, usage)) in
        Tier::ALL.into_iter().flat_map(|t| ways.map(|w| (t, w)))
    {
        for &target in targets {
            let mut rig = Rig::on(tier, uvec2(37, 21), target, usage);
            let format = PictureFormat::of(&rig.target).unwrap();
            let mut check = Parity::new(kernels, tier, tolerance(format));
            for level in [0.02, 1e4] {
                let samples = noise(&mut Rng::with_seed(3), rig.size(), level);
                let twin = |at: &Sample| present(format, at.color, 0.5, vec4(0.2, 0.4, 0.1, 1.0));
                let cpu: Vec<_> = samples.iter().map(twin).collect();
                let gpu = present_alone(&mut rig, &samples);
                check.compare(&format!("{target:?} at {level}"), &gpu, &cpu, apart(format));
            }
            check.finish();
        }
    }
}

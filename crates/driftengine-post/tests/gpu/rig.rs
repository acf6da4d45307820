//! Running frames of made-up scenes.

use std::{path::Path, sync::OnceLock};

use bytemuck::Pod;
use driftengine_pass::{
    Recorder, Timer, readback, texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_post::{Exposure, Plan, Post, PostInputs, PostPass, Sample, Settings};
use driftengine_testkit::{Gpu, Tier, gpu, submit};
use glam::{UVec2, Vec2, Vec3, Vec4, uvec2};

pub fn manual() -> Settings {
    Settings { exposure: Exposure::Manual(1.0), ..Settings::default() }
}

pub fn surface(radiance: Vec3, depth: f32) -> Sample {
    Sample { color: radiance.extend(1.0), depth, motion: Vec2::ZERO }
}

pub fn pixels(size: UVec2) -> impl Iterator<Item = UVec2> {
    (0..size.y).flat_map(move |y| (0..size.x).map(move |x| uvec2(x, y)))
}

/// The largest difference in any channel.
pub fn worst(a: &[Vec4], b: &[Vec4]) -> f32 {
    assert!(a.len() == b.len() && a.iter().chain(b).all(|color| color.is_finite()));
    a.iter().zip(b).map(|(a, b)| (*a - *b).abs().max_element()).fold(0.0, f32::max)
}

/// Leaves display pictures side by side in Cargo's folder for tests' files, to be looked at.
pub fn save(name: &str, size: UVec2, pictures: &[&[Vec4]]) {
    let sheet = image::RgbaImage::from_fn(size.x * pictures.len() as u32, size.y, |x, y| {
        let color = pictures[(x / size.x) as usize][(y * size.x + x % size.x) as usize];
        image::Rgba(color.to_array().map(|channel| (channel * 255.0).round() as u8))
    });
    sheet.save(Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("post-{name}.png"))).unwrap();
}

/// One view and its target.
pub struct Rig {
    pub gpu: Gpu,
    pub pass: &'static PostPass,
    pub post: Post,
    pub target: wgpu::Texture,
}

impl Rig {
    pub fn new(size: UVec2, format: Format) -> Self {
        Self::on(Tier::Portable, size, format, Usage::STORAGE_BINDING)
    }

    pub fn on(tier: Tier, size: UVec2, format: Format, usage: Usage) -> Self {
        static PASSES: [OnceLock<PostPass>; Tier::ALL.len()] = [const { OnceLock::new() }; _];
        let gpu = gpu(tier);
        let pass = PASSES[tier as usize].get_or_init(|| PostPass::new(&gpu.device));
        let target = texture(&gpu.device, "target", size.into(), format, usage | Usage::COPY_SRC);
        Self { gpu, pass, post: pass.prepare(), target }
    }

    pub fn size(&self) -> UVec2 {
        uvec2(self.target.width(), self.target.height())
    }

    pub fn upload<T: Pod>(&self, format: Format, texels: impl Iterator<Item = T>) -> wgpu::Texture {
        let usage = Usage::TEXTURE_BINDING | Usage::COPY_DST;
        let input = texture(&self.gpu.device, "input", self.size().into(), format, usage);
        let bytes_per_row = Some(input.width() * size_of::<T>() as u32);
        self.gpu.queue.write_texture(
            input.as_image_copy(),
            bytemuck::cast_slice(&texels.collect::<Vec<_>>()),
            wgpu::TexelCopyBufferLayout { bytes_per_row, ..Default::default() },
            input.size(),
        );
        input
    }

    /// Records `plan` with only the inputs that it says it reads.
    pub fn run(&mut self, plan: &Plan, sample: impl Fn(UVec2) -> Sample) -> Vec<Vec4> {
        let samples: Vec<_> = pixels(self.size()).map(sample).collect();
        let color = &self.upload(Format::Rgba32Float, samples.iter().map(|at| at.color));
        let depth = self.upload(Format::R32Float, samples.iter().map(|at| at.depth));
        let motion = self.upload(Format::Rg32Float, samples.iter().map(|at| at.motion));
        let (depth, motion) =
            (plan.reads_depth().then_some(&depth), plan.reads_motion().then_some(&motion));
        let Self { gpu, pass, post, target } = self;
        submit(gpu, |encoder| {
            let mut timer = Timer::default();
            let recorder = &mut Recorder::new(encoder, &mut timer);
            let inputs = PostInputs { color, depth, motion };
            pass.record(&gpu.queue, recorder, post, plan, inputs, target).unwrap();
        });
        self.picture()
    }

    /// Draws a frame of `scene`, which maps a place in pixels to what is there.
    pub fn frame(
        &mut self,
        settings: &Settings,
        changed: bool,
        scene: impl Fn(Vec2) -> Sample,
    ) -> Vec<Vec4> {
        let plan = self.post.plan(settings, &self.target, changed).unwrap();
        self.run(&plan, |pixel| scene(pixel.as_vec2() + 0.5 + plan.jitter()))
    }

    pub fn settle(&mut self, settings: &Settings, scene: impl Fn(Vec2) -> Sample) -> Vec<Vec4> {
        for _ in 0..32 {
            let picture = self.frame(settings, false, &scene);
            if self.post.is_settled() {
                return picture;
            }
        }
        panic!("the still did not settle");
    }

    pub fn stops(&self) -> f32 {
        driftengine_testkit::read(&self.gpu, self.post.stops())[0]
    }

    /// The target's stored values, as RGBA.
    pub fn picture(&self) -> Vec<Vec4> {
        let bytes = |texel: [u8; 4]| Vec4::from(texel.map(f32::from)) / 255.0;
        match self.target.format().remove_srgb_suffix() {
            Format::Rgba8Unorm => self.decode(bytes),
            Format::Bgra8Unorm => self.decode(|[b, g, r, a]: [u8; 4]| bytes([r, g, b, a])),
            Format::Rgb10a2Unorm => self.decode(|texel: u32| {
                let color = Vec3::from([0, 10, 20].map(|shift| (texel >> shift & 1023) as f32));
                (color / 1023.0).extend((texel >> 30) as f32 / 3.0)
            }),
            Format::Rgba16Float => self.decode(|texel: [half::f16; 4]| texel.map(f32::from).into()),
            _ => self.decode(|texel: Vec4| texel),
        }
    }

    fn decode<T: Pod>(&self, color: impl Fn(T) -> Vec4) -> Vec<Vec4> {
        let texels = readback::read_texture(&self.gpu.device, &self.gpu.queue, &self.target);
        texels.unwrap().into_iter().map(color).collect()
    }
}

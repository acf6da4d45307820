//! The device, renderer and target that a command draws with.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use driftengine_gpu::{
    Background, EnvironmentSettings, Exposure, Gpu, Panorama, Renderer, Settings, Sun, Tier,
    Viewport, texture, wgpu,
};
use glam::Quat;

use crate::{args::DrawArgs, framing::Shot};

pub struct Stage {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub viewport: Viewport,
    pub target: wgpu::Texture,
}

impl Stage {
    pub fn new(args: &DrawArgs, size: [u32; 2], format: wgpu::TextureFormat) -> Result<Self> {
        let file = args.env.as_deref().filter(|&path| path != Path::new("none"));
        let panorama = file.map(panorama).transpose()?;
        let tier = if args.portable { Tier::Portable } else { Tier::Native };
        let gpu = pollster::block_on(Gpu::open(tier, args.adapter.as_deref()))?;
        // wgpu's own handler would panic, when memory runs out for instance.
        gpu.device.on_uncaptured_error(std::sync::Arc::new(|error| {
            let words: Vec<_> = error.to_string().split_whitespace().map(String::from).collect();
            eprintln!("error: the GPU failed: {}", words.join(" "));
            std::process::exit(1);
        }));
        let (most, [width, height]) = (gpu.device.limits().max_texture_dimension_2d, size);
        ensure!(width.max(height) <= most, "--size {width}x{height} is over this device's {most}");

        let mut renderer = Renderer::new(&gpu.device, &gpu.queue)?;
        if args.env.is_some() {
            renderer.set_environment(panorama.as_ref());
        }
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
        let target = texture(&gpu.device, "target", size, format, usage);
        Ok(Self { renderer, viewport: Viewport::new(settings(args)), target, gpu })
    }

    /// Stands the sky and its sun upright, and suits the depth view's greys to a shot.
    pub fn light_for(&mut self, shot: &Shot, args: &DrawArgs) {
        let turn = Quat::from_rotation_y(args.env_rotation.to_radians() as f32);
        let rotation = shot.upright.as_quat() * turn;
        let intensity = args.env_intensity as f32;
        self.renderer.adjust_environment(EnvironmentSettings { intensity, rotation });
        let settings = &mut self.viewport.settings;
        settings.grey_distance = shot.camera.position.distance(shot.target) as f32;
        if let (Some(sun), None) = (&mut settings.default_sun, args.sun) {
            sun.direction = rotation * sun.direction;
        }
    }

    pub fn adapter(&self) -> String {
        self.gpu.device.adapter_info().name
    }
}

fn panorama(path: &Path) -> Result<Panorama> {
    // Its text already names the file and ends with the cause.
    let image =
        driftengine_import::load_environment(path).map_err(|error| anyhow::anyhow!("{error}"))?;
    Panorama::new([image.width, image.height].into(), &image.texels)
        .with_context(|| path.display().to_string())
}

fn settings(args: &DrawArgs) -> Settings {
    let defaults = Settings::default();
    let placed_sun = args.sun.map(|sun| Sun { direction: -sun.as_vec3(), ..Sun::default() });
    Settings {
        show: args.show.into(),
        lod_error: args.lod_error as f32,
        background: args.background.map_or(Background::Environment, Background::Color),
        default_sun: placed_sun.or(defaults.default_sun.filter(|_| args.env.is_none())),
        shadows: defaults.shadows.filter(|_| !args.no_shadows),
        anti_aliasing: !args.no_anti_aliasing,
        exposure: args
            .exposure
            .map_or(defaults.exposure, |stops| Exposure::Manual(stops.exp2() as f32)),
        occlusion: !args.no_occlusion,
        large_triangles: args.large_triangles.into(),
        ..defaults
    }
}

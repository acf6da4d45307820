//! The device, renderer and target that a command draws with.

use std::time::Instant;

use anyhow::{Result, ensure};
use driftengine_gpu::{
    Background, Camera, EnvironmentSettings, Exposure, FrameStats, Gpu, OwnLight, RenderError,
    Renderer, Settings, Shot, Sun, Tier, Viewport, texture,
    wgpu::{self, TextureUsages as Usage},
};
use glam::{Quat, Vec3};
use pollster::block_on;

use crate::{args::DrawArgs, sky::Sky};

const MIB: f64 = (1 << 20) as f64;

pub struct Stage {
    pub gpu: Gpu,
    /// When it had the device.
    pub opened: Instant,
    pub renderer: Renderer,
    pub viewport: Viewport,
    pub target: wgpu::Texture,
    pub own_light: Option<OwnLight>,
    /// The sky's own, before it is turned.
    sun: Option<Sun>,
    /// Where the viewer has moved the sun to, whichever sun there is.
    pub towards_sun: Option<Vec3>,
}

impl Stage {
    /// On a device of its own.
    pub fn new(
        args: &DrawArgs,
        size: [u32; 2],
        format: wgpu::TextureFormat,
        own_light: Option<OwnLight>,
    ) -> Result<Self> {
        let sky = Sky::load(args, own_light)?;
        let (_, gpu) = open_device(args, &Gpu::instance())?;
        let mut stage = Self::on(gpu, args, size, format)?;
        stage.own_light = own_light;
        stage.set_sky(&sky);
        Ok(stage)
    }

    /// With an empty scene under the built-in sky.
    pub fn on(
        gpu: Gpu,
        args: &DrawArgs,
        size: [u32; 2],
        format: wgpu::TextureFormat,
    ) -> Result<Self> {
        let (opened, sun) = (Instant::now(), Some(Sun::default()));
        let target = target(&gpu, size, format)?;
        let renderer = budgeted(Renderer::new(&gpu.device, &gpu.queue)?, args)?;
        let viewport = Viewport::new(settings(args, sun));
        Ok(Self {
            renderer,
            viewport,
            target,
            gpu,
            opened,
            own_light: None,
            sun,
            towards_sun: None,
        })
    }

    pub fn set_sky(&mut self, sky: &Sky) {
        self.renderer.set_environment(sky.panorama.as_ref());
        (self.sun, self.towards_sun) = (sky.sun, None);
    }

    /// Applies the options, with the sky and its sun upright and the depth view's greys suited to
    /// a shot.
    pub fn configure(&mut self, args: &DrawArgs, shot: &Shot) {
        let (own_light, built_in) = (self.own_light.unwrap_or_default(), args.env.is_none());
        let turn = Quat::from_rotation_y(args.env_rotation.to_radians() as f32);
        let rotation = shot.upright.as_quat() * turn;
        let fill = if built_in { own_light.sky_intensity() } else { 1.0 };
        let intensity = args.env_intensity as f32 * fill;
        self.renderer.adjust_environment(EnvironmentSettings { intensity, rotation });
        let sun = self.sun.map(|sun| Sun {
            direction: rotation * sun.direction,
            irradiance: sun.irradiance * if built_in { 1.0 } else { intensity },
        });
        let white = own_light.white_radiance();
        let fixed = args.exposure.filter(|_| white > 1.0);
        self.viewport.settings = Settings {
            grey_distance: shot.distance() as f32,
            white_radiance: fixed.map_or(white, |stops| (-stops).exp2() as f32),
            ..settings(args, sun)
        };
        if let Some(towards) = self.towards_sun {
            self.viewport.settings.default_sun.get_or_insert_default().direction = -towards;
        }
    }

    /// Records and submits a frame, and does not wait for it.
    pub fn submit_frame(&mut self, camera: &Camera) -> Result<(), RenderError> {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.renderer.render(&mut encoder, &mut self.viewport, camera, &self.target)?;
        self.gpu.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// The ways in which a frame falls short of the settings, for good.
    pub fn shortfalls(&self, stats: &FrameStats) -> Vec<String> {
        let FrameStats { dropped_fragments, unshadowed_lights, lod_error, .. } = *stats;
        let mut found = Vec::new();
        if self.renderer.scene().is_short_of_memory() {
            let text = "drawn more coarsely than asked, as no more fits in the memory for geometry";
            found.push(text.into());
        }
        if dropped_fragments > 0 {
            found.push(format!(
                "{dropped_fragments} fragments of blended surfaces are left out, as their buffer \
                 can grow no further; try a smaller --size"
            ));
        }
        if unshadowed_lights > 0 {
            found.push(format!(
                "no shadow map is left for {unshadowed_lights} of the lights in view, so they \
                 shine through walls"
            ));
        }
        if lod_error > self.viewport.settings.lod_error {
            found.push(format!(
                "drawn at --lod-error {lod_error:.2}, as this device cannot hold more"
            ));
        }
        found
    }

    pub fn size(&self) -> [u32; 2] {
        [self.target.width(), self.target.height()]
    }

    pub fn adapter(&self) -> String {
        self.gpu.device.adapter_info().name
    }
}

pub fn open_device(args: &DrawArgs, instance: &wgpu::Instance) -> Result<(wgpu::Adapter, Gpu)> {
    let tier = if args.portable { Tier::Portable } else { Tier::Native };
    let adapter = block_on(Gpu::adapter(instance, args.adapter.as_deref()))?;
    let gpu = block_on(Gpu::request(&adapter, &tier.descriptor(&adapter)))?;
    // wgpu's own handler would panic, when memory runs out for instance.
    gpu.device.on_uncaptured_error(std::sync::Arc::new(|error| {
        let words: Vec<_> = error.to_string().split_whitespace().map(String::from).collect();
        eprintln!("error: the GPU failed: {}", words.join(" "));
        std::process::exit(1);
    }));
    Ok((adapter, gpu))
}

pub fn target(gpu: &Gpu, size: [u32; 2], format: wgpu::TextureFormat) -> Result<wgpu::Texture> {
    let (most, [width, height]) = (gpu.device.limits().max_texture_dimension_2d, size);
    ensure!(width.max(height) <= most, "--size {width}x{height} is over this device's {most}");
    let usage = Usage::STORAGE_BINDING | Usage::TEXTURE_BINDING | Usage::COPY_SRC;
    Ok(texture(&gpu.device, "target", size, format, usage))
}

/// Under `--memory`.
pub fn budgeted(mut renderer: Renderer, args: &DrawArgs) -> Result<Renderer> {
    renderer.scene_mut().set_geometry_budget(args.memory.map(|mib| (mib * MIB) as u64))?;
    Ok(renderer)
}

fn settings(args: &DrawArgs, sky_sun: Option<Sun>) -> Settings {
    let defaults = Settings::default();
    let placed_sun = args.sun.map(|sun| Sun { direction: -sun.as_vec3(), ..Sun::default() });
    Settings {
        show: args.show.into(),
        lod_error: args.lod_error as f32,
        background: args.background.map_or(Background::Environment, Background::Color),
        default_sun: placed_sun.or(sky_sun),
        shadows: defaults.shadows.filter(|_| !args.no_shadows),
        gi: defaults.gi.filter(|_| !args.no_gi),
        anti_aliasing: !args.no_anti_aliasing,
        exposure: args
            .exposure
            .map_or(defaults.exposure, |stops| Exposure::Manual(stops.exp2() as f32)),
        occlusion: !args.no_occlusion,
        large_triangles: args.large_triangles.into(),
        ..defaults
    }
}

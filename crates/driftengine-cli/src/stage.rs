//! The device, renderer and target that a command draws with.

use anyhow::{Result, ensure};
use driftengine_gpu::{Gpu, Look, Renderer, Settings, Tier, Viewport, texture, wgpu};

use crate::{args::DrawArgs, framing::Shot};

pub struct Stage {
    pub gpu: Gpu,
    pub renderer: Renderer,
    pub viewport: Viewport,
    pub target: wgpu::Texture,
}

impl Stage {
    pub fn new(args: &DrawArgs, format: wgpu::TextureFormat) -> Result<Self> {
        let tier = if args.portable { Tier::Portable } else { Tier::Native };
        let gpu = pollster::block_on(Gpu::open(tier, args.adapter.as_deref()))?;
        // wgpu's own handler would panic, when memory runs out for instance.
        gpu.device.on_uncaptured_error(std::sync::Arc::new(|error| {
            let lines: Vec<_> = error.to_string().split_whitespace().map(String::from).collect();
            eprintln!("error: the GPU failed: {}", lines.join(" "));
            std::process::exit(1);
        }));
        let (most, [width, height]) = (gpu.device.limits().max_texture_dimension_2d, args.size);
        ensure!(width.max(height) <= most, "--size {width}x{height} is over this device's {most}");
        let defaults = Look::default();
        let settings = Settings {
            lod_error: args.lod_error as f32,
            occlusion: !args.no_occlusion,
            large_triangles: args.large_triangles.into(),
            look: Look {
                show: args.show.into(),
                sun_direction: args.sun.map_or(defaults.sun_direction, |sun| -sun.as_vec3()),
                background: args.background.unwrap_or(defaults.background),
                exposure: args.exposure.exp2() as f32,
                ..defaults
            },
            ..Settings::default()
        };
        let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
        Ok(Self {
            renderer: Renderer::new(&gpu.device, &gpu.queue)?,
            viewport: Viewport::new(settings),
            target: texture(&gpu.device, "target", args.size, format, usage),
            gpu,
        })
    }

    /// Suits the default sun and the depth view's greys to a shot.
    pub fn light_for(&mut self, shot: &Shot, args: &DrawArgs) {
        let look = &mut self.viewport.settings.look;
        look.grey_distance = shot.camera.position.distance(shot.target) as f32;
        if args.sun.is_none() {
            look.sun_direction = shot.upright.as_quat() * look.sun_direction;
        }
    }

    pub fn adapter(&self) -> String {
        self.gpu.device.adapter_info().name
    }
}

//! A renderer's environment, as it is set and adjusted.

use std::sync::{Arc, OnceLock};

use driftengine_pass::wgpu;

use crate::{EnvironmentPass, EnvironmentSettings, GpuEnvironment, Panorama};

/// An environment on the GPU that can be replaced. It is the built-in sky until then, which is
/// filtered only if it is used.
#[derive(Debug, Default)]
pub struct Surroundings {
    pass: Arc<OnceLock<EnvironmentPass>>,
    maps: OnceLock<GpuEnvironment>,
    settings: EnvironmentSettings,
    version: u64,
}

impl Surroundings {
    /// The built-in sky, with these pipelines.
    #[must_use]
    pub fn sibling(&self) -> Self {
        Self { pass: self.pass.clone(), ..Self::default() }
    }

    /// Replaces it with a panorama, or with black. The filtering is submitted, and not waited for.
    pub fn set(&mut self, device: &wgpu::Device, queue: &wgpu::Queue, source: Option<&Panorama>) {
        let filter = |source| self.filter(device, queue, source);
        self.maps = source.map_or_else(|| GpuEnvironment::black(device, queue), filter).into();
        self.version += 1;
    }

    /// Sets the intensity and rotation of this environment and of later ones.
    pub fn adjust(&mut self, queue: &wgpu::Queue, settings: EnvironmentSettings) {
        self.version += u64::from(settings != self.settings);
        self.settings = settings;
        self.maps.get().inspect(|maps| maps.set(queue, settings));
    }

    /// A number that rises whenever its light changes.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// What kernels bind.
    pub fn maps(&self, device: &wgpu::Device, queue: &wgpu::Queue) -> &GpuEnvironment {
        self.maps.get_or_init(|| self.filter(device, queue, &Panorama::sky()))
    }

    /// The mean irradiance, once [`Self::maps`] has been called.
    pub fn irradiance(&self) -> f32 {
        let mean = self.maps.get().map_or(0.0, |maps| maps.mean().max_element());
        (std::f32::consts::PI * mean * self.settings.intensity).max(0.0)
    }

    /// Submits at once, so that a frame which is recorded and then dropped cannot lose the work.
    fn filter(
        &self,
        device: &wgpu::Device,
        queue: &wgpu::Queue,
        source: &Panorama,
    ) -> GpuEnvironment {
        let (maps, filtering) =
            self.pass.get_or_init(|| EnvironmentPass::new(device)).prepare(queue, source);
        maps.set(queue, self.settings);
        let mut encoder = device.create_command_encoder(&Default::default());
        filtering.record(&mut encoder.begin_compute_pass(&Default::default()));
        queue.submit([encoder.finish()]);
        maps
    }
}

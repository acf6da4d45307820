//! Filtering on the GPU.

use driftengine_pass::{Binding, BoundKernel, Kernel, Shader, buffer};
use driftengine_shaders::lighting::FILTER;
use wgpu::BindingResource::TextureView;

use crate::{
    GpuEnvironment, Panorama,
    filter::{DIFFUSE_SIZE, FILTER_GROUP, FilterStep, source, tree_bytes},
    gpu::Maps,
};

/// The pipelines that filter environments: one for each device. WebGPU's default limits are enough.
///
/// ```
/// use driftengine_lighting::{EnvironmentPass, EnvironmentSettings, Panorama};
/// use driftengine_lighting::pass::{Gpu, Tier};
///
/// let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Portable, None))?;
/// let (environment, filtering) = EnvironmentPass::new(&device).prepare(&queue, &Panorama::sky());
///
/// // Once, before anything is lit:
/// let mut encoder = device.create_command_encoder(&Default::default());
/// filtering.record(&mut encoder.begin_compute_pass(&Default::default()));
/// queue.submit([encoder.finish()]);
///
/// // In any frame:
/// environment.set(&queue, EnvironmentSettings { intensity: 2.0, ..Default::default() });
/// let entries = (20..).zip(environment.bindings());
/// let entries = entries.map(|(binding, (_, resource))| wgpu::BindGroupEntry { binding, resource });
/// assert_eq!(entries.count(), 6);
/// # driftengine_pass::readback::wait(&device)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct EnvironmentPass {
    device: wgpu::Device,
    resample: Kernel,
    merge: Kernel,
    convolve: Kernel,
}

/// The dispatches that fill one [`GpuEnvironment`]. Dropping it frees their working memory.
#[derive(Debug)]
#[must_use = "the environment lights nothing until this is recorded"]
pub struct Filtering {
    dispatches: Vec<(BoundKernel, u32)>,
}

impl EnvironmentPass {
    /// Starts to compile the pipelines.
    pub fn new(device: &wgpu::Device) -> Self {
        let shader = Shader::new(device, FILTER);
        let [resample, merge, convolve] =
            ["resample", "merge", "convolve"].map(|entry| Kernel::new(&shader, entry));
        Self { device: device.clone(), resample, merge, convolve }
    }

    /// Uploads `panorama`. Its maps are shrunk only if they are over the device's limits.
    pub fn prepare(&self, queue: &wgpu::Queue, panorama: &Panorama) -> (GpuEnvironment, Filtering) {
        let steps = FilterStep::specular_within(panorama, buffer::storage_limit(&self.device));
        let maps = Maps {
            unit: panorama.unit(),
            mean: panorama.mean(),
            specular_size: steps[0].size,
            levels: steps.len() as u32,
            diffuse_size: DIFFUSE_SIZE,
            background: panorama.background(self.device.limits().max_texture_dimension_2d),
        };
        let environment = GpuEnvironment::new(&self.device, queue, maps);
        let filtering = self.filtering(panorama, &steps, &environment);
        (environment, filtering)
    }

    fn filtering(
        &self,
        panorama: &Panorama,
        steps: &[FilterStep],
        maps: &GpuEnvironment,
    ) -> Filtering {
        let leaf_size = steps[0].size;
        let source = buffer::storage_from(&self.device, "source", &source(panorama, leaf_size));
        let bytes = tree_bytes(leaf_size);
        let tree = buffer::zeroed(&self.device, "patches", bytes, wgpu::BufferUsages::STORAGE);
        let growing_tree = ("growing_tree", tree.as_entire_binding());
        let convolve = |stage, faces: wgpu::TextureView| {
            let bindings = [("tree", tree.as_entire_binding()), ("faces", TextureView(&faces))];
            self.dispatch(&self.convolve, stage, &bindings)
        };

        let sharpest = faces(maps.specular_map(), 0);
        let bindings = [
            ("source", source.as_entire_binding()),
            ("faces", TextureView(&sharpest)),
            growing_tree.clone(),
        ];
        let mut dispatches = vec![self.dispatch(&self.resample, steps[0], &bindings)];
        for &stage in &steps[1..] {
            dispatches.push(self.dispatch(&self.merge, stage, std::slice::from_ref(&growing_tree)));
        }
        for (level, &stage) in (1..).zip(&steps[1..]) {
            dispatches.push(convolve(stage, faces(maps.specular_map(), level)));
        }
        dispatches.push(convolve(FilterStep::diffuse(leaf_size), faces(maps.diffuse_map(), 0)));
        Filtering { dispatches }
    }

    fn dispatch(
        &self,
        kernel: &Kernel,
        stage: FilterStep,
        bindings: &[Binding<'_>],
    ) -> (BoundKernel, u32) {
        let uniform = buffer::uniform(&self.device, "filter step", &stage);
        let bindings = [bindings, &[("stage", uniform.as_entire_binding())]].concat();
        (kernel.bind(&bindings), 6 * stage.size * stage.size / FILTER_GROUP)
    }
}

fn faces(cube: &wgpu::Texture, level: u32) -> wgpu::TextureView {
    cube.create_view(&wgpu::TextureViewDescriptor {
        dimension: Some(wgpu::TextureViewDimension::D2Array),
        base_mip_level: level,
        mip_level_count: Some(1),
        ..Default::default()
    })
}

impl Filtering {
    /// Records at most twelve dispatches.
    pub fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        for (kernel, groups) in &self.dispatches {
            kernel.dispatch_grid(pass, *groups, 1);
        }
    }
}

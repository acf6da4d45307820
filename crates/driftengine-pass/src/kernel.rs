//! Shaders and compute pipelines, bound by the names of their WGSL variables.

use std::collections::HashMap;

use driftengine_shaders::Program;

use crate::indirect::DispatchArguments;

/// A WGSL variable's name, and the resource for it.
pub type Binding<'a> = (&'a str, wgpu::BindingResource<'a>);

/// Bindings for those of `buffers` that `names` lists.
pub fn pick<'a>(buffers: &[(&'a str, &'a wgpu::Buffer)], names: &[&str]) -> Vec<Binding<'a>> {
    let picked = buffers.iter().filter(|(name, _)| names.contains(name));
    picked.map(|&(name, buffer)| (name, buffer.as_entire_binding())).collect()
}

/// A compiled module whose resources are all in group 0, each declared on one line.
#[derive(Clone, Debug)]
pub struct Shader {
    device: wgpu::Device,
    module: wgpu::ShaderModule,
    numbers: HashMap<String, u32>,
}

impl Shader {
    /// Compiles one of DriftEngine's programs.
    pub fn new(device: &wgpu::Device, program: Program) -> Self {
        // Counting every loop's iterations keeps drivers from unrolling them.
        let checks = wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
        Self::compile(device, program.name, program.source(), |descriptor| {
            // SAFETY: every loop in these programs counts towards a bound.
            unsafe { device.create_shader_module_trusted(descriptor, checks) }
        })
    }

    /// Compiles any WGSL, with all of wgpu's checks.
    pub fn from_wgsl(device: &wgpu::Device, label: &str, source: String) -> Self {
        Self::compile(device, label, source, |descriptor| device.create_shader_module(descriptor))
    }

    fn compile(
        device: &wgpu::Device,
        label: &str,
        source: String,
        create: impl FnOnce(wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule,
    ) -> Self {
        let numbers = source.lines().filter_map(declared_binding).collect();
        let source = wgpu::ShaderSource::Wgsl(source.into());
        let module = create(wgpu::ShaderModuleDescriptor { label: Some(label), source });
        Self { device: device.clone(), module, numbers }
    }

    /// The module, for a render pipeline.
    pub fn module(&self) -> &wgpu::ShaderModule {
        &self.module
    }

    /// Binds exactly the variables that a pipeline with this `layout` uses.
    ///
    /// # Panics
    /// If the shader declares no variable of one of the names.
    pub fn bind(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        bindings: &[Binding<'_>],
    ) -> wgpu::BindGroup {
        let entry = |(name, resource): &Binding<'_>| {
            let number = self.numbers.get(*name);
            *number.unwrap_or_else(|| panic!("{label} has no `{name}` for {resource:?}"))
        };
        let entries: Vec<_> = bindings
            .iter()
            .map(|binding| wgpu::BindGroupEntry {
                binding: entry(binding),
                resource: binding.1.clone(),
            })
            .collect();
        let descriptor =
            wgpu::BindGroupDescriptor { label: Some(label), layout, entries: &entries };
        self.device.create_bind_group(&descriptor)
    }
}

fn declared_binding(line: &str) -> Option<(String, u32)> {
    let (number, rest) = line.trim_start().strip_prefix("@group(0) @binding(")?.split_once(')')?;
    let name = rest.split_once(':')?.0.rsplit(' ').next()?;
    Some((name.into(), number.parse().ok()?))
}

/// A compute pipeline. Its workgroup memory starts undefined.
#[derive(Clone, Debug)]
pub struct Kernel {
    shader: Shader,
    entry: &'static str,
    pipeline: wgpu::ComputePipeline,
}

impl Kernel {
    /// Compiles the entry point `entry`.
    pub fn new(shader: &Shader, entry: &'static str) -> Self {
        Self::with_overrides(shader, entry, &[])
    }

    /// Compiles it with values for some of its `override` constants.
    pub fn with_overrides(shader: &Shader, entry: &'static str, constants: &[(&str, f64)]) -> Self {
        let pipeline = shader.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(entry),
            layout: None,
            module: &shader.module,
            entry_point: Some(entry),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        });
        Self { shader: shader.clone(), entry, pipeline }
    }

    /// Gives it exactly the resources that it uses. See [`Shader::bind`].
    pub fn bind(&self, bindings: &[Binding<'_>]) -> BoundKernel {
        let layout = self.pipeline.get_bind_group_layout(0);
        let group = self.shader.bind(self.entry, &layout, bindings);
        BoundKernel { pipeline: self.pipeline.clone(), group }
    }
}

/// A kernel with its resources, ready to record.
#[derive(Clone, Debug)]
pub struct BoundKernel {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
}

impl BoundKernel {
    /// Runs at least `groups` workgroups, which WGSL's `group_number` numbers.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, groups: u32) {
        let DispatchArguments { x, y, .. } = DispatchArguments::covering(groups, 1);
        self.dispatch_grid(pass, x, y);
    }

    /// Runs `x` by `y` workgroups.
    pub fn dispatch_grid(&self, pass: &mut wgpu::ComputePass<'_>, x: u32, y: u32) {
        self.set(pass);
        pass.dispatch_workgroups(x, y, 1);
    }

    /// Runs the workgroups that the [`DispatchArguments`] at `offset` bytes ask for.
    pub fn dispatch_indirect(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        arguments: &wgpu::Buffer,
        offset: u64,
    ) {
        self.set(pass);
        pass.dispatch_workgroups_indirect(arguments, offset);
    }

    fn set(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[]);
    }
}

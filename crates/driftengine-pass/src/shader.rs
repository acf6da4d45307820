//! Shader modules, bound by the names of their WGSL variables.

use std::{collections::HashMap, sync::Arc};

use driftengine_shaders::Program;

use crate::background::Background;

/// A WGSL variable's name, and the resource for it.
pub type Binding<'a> = (&'a str, wgpu::BindingResource<'a>);

/// Bindings for those of `buffers` that `names` lists.
pub fn pick<'a>(buffers: &[(&'a str, &'a wgpu::Buffer)], names: &[&str]) -> Vec<Binding<'a>> {
    let picked = buffers.iter().filter(|(name, _)| names.contains(name));
    picked.map(|&(name, buffer)| (name, buffer.as_entire_binding())).collect()
}

/// A module whose resources are all in group 0, each declared on one line.
///
/// It is compiled on another thread, and an error in it is raised where it is first used.
#[derive(Clone, Debug)]
pub struct Shader {
    pub(crate) device: wgpu::Device,
    pub(crate) module: Arc<Background<wgpu::ShaderModule>>,
    numbers: Arc<HashMap<String, u32>>,
}

impl Shader {
    /// Starts compiling one of DriftEngine's programs.
    pub fn new(device: &wgpu::Device, program: Program) -> Self {
        Self::start(device, program.name, program.source(), |device, descriptor| {
            // Counting every loop's iterations keeps drivers from unrolling them.
            let checks =
                wgpu::ShaderRuntimeChecks { force_loop_bounding: false, ..Default::default() };
            // SAFETY: every loop in these programs counts towards a bound.
            unsafe { device.create_shader_module_trusted(descriptor, checks) }
        })
    }

    /// Starts compiling any WGSL, with all of wgpu's checks.
    pub fn from_wgsl(device: &wgpu::Device, label: &str, source: String) -> Self {
        Self::start(device, label, source, wgpu::Device::create_shader_module)
    }

    fn start(
        device: &wgpu::Device,
        label: &str,
        source: String,
        create: fn(&wgpu::Device, wgpu::ShaderModuleDescriptor<'_>) -> wgpu::ShaderModule,
    ) -> Self {
        let numbers = Arc::new(source.lines().filter_map(declared_binding).collect());
        let (own_device, label) = (device.clone(), label.to_owned());
        let compile = move || {
            let source = wgpu::ShaderSource::Wgsl(source.as_str().into());
            create(&own_device, wgpu::ShaderModuleDescriptor { label: Some(&label), source })
        };
        Self { device: device.clone(), module: Background::start(device, compile).into(), numbers }
    }

    /// Waits for the module, for a render pipeline.
    pub fn module(&self) -> &wgpu::ShaderModule {
        self.module.wait()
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
        let entries = bindings.iter().map(|(name, of)| (self.number(label, name), of.clone()));
        self.bind_numbered(label, layout, entries)
    }

    pub(crate) fn number(&self, label: &str, name: &str) -> u32 {
        *self.numbers.get(name).unwrap_or_else(|| panic!("{label} has no `{name}`"))
    }

    pub(crate) fn bind_numbered<'a>(
        &self,
        label: &str,
        layout: &wgpu::BindGroupLayout,
        resources: impl Iterator<Item = (u32, wgpu::BindingResource<'a>)>,
    ) -> wgpu::BindGroup {
        let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
        let entries = &resources.map(entry).collect::<Vec<_>>();
        let descriptor = wgpu::BindGroupDescriptor { label: Some(label), layout, entries };
        self.device.create_bind_group(&descriptor)
    }
}

fn declared_binding(line: &str) -> Option<(String, u32)> {
    let (number, rest) = line.trim_start().strip_prefix("@group(0) @binding(")?.split_once(')')?;
    let name = rest.split_once(':')?.0.rsplit(' ').next()?;
    Some((name.into(), number.parse().ok()?))
}

//! Compute pipelines, which compile side by side until they are first dispatched.

use std::{
    cell::Cell,
    sync::{Arc, OnceLock},
};

use wgpu::BindingResource;

use crate::{
    Binding, Recorder, Shader, Timer, background::Background, indirect::DispatchArguments,
};

thread_local! {
    static IS_REHEARSING: Cell<bool> = const { Cell::new(false) };
}

/// Starts compiling the kernels that `record` makes on its way, and waits for none of them.
///
/// They would otherwise compile one after another, as each is dispatched. Here dispatches do
/// nothing and the recording is thrown away, so `record` must bear being run again. They do
/// nothing in any other encoder of this thread either, so it must not submit.
pub fn rehearse<T>(device: &wgpu::Device, record: impl FnOnce(&mut Recorder<'_>) -> T) -> T {
    struct Restore(bool);

    impl Drop for Restore {
        fn drop(&mut self) {
            IS_REHEARSING.set(self.0);
        }
    }

    let _restore = Restore(IS_REHEARSING.replace(true));
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut Recorder::new(&mut encoder, &mut Timer::default()))
}

/// A compute pipeline. Its workgroup memory starts undefined.
///
/// It is compiled on another thread. Its first dispatch waits for that, and raises any error. So
/// make all the kernels that a frame needs before dispatching one.
#[derive(Clone, Debug)]
pub struct Kernel {
    shader: Shader,
    entry: &'static str,
    pipeline: Arc<Background<wgpu::ComputePipeline>>,
}

impl Kernel {
    /// Starts compiling the entry point `entry`.
    pub fn new(shader: &Shader, entry: &'static str) -> Self {
        Self::with_overrides(shader, entry, &[])
    }

    /// Starts compiling it with values for some of its `override` constants.
    pub fn with_overrides(shader: &Shader, entry: &'static str, constants: &[(&str, f64)]) -> Self {
        let Shader { device, module, .. } = shader.clone();
        let constants: Vec<_> = constants.iter().map(|&(name, to)| (name.to_owned(), to)).collect();
        let compile = move || {
            let constants: Vec<_> = constants.iter().map(|(name, to)| (&name[..], *to)).collect();
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &module.wait_for_copy(),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            })
        };
        let pipeline = Background::start(&shader.device, compile).into();
        Self { shader: shader.clone(), entry, pipeline }
    }

    /// Gives it exactly the buffers, textures and samplers that it uses. It does not wait.
    ///
    /// # Panics
    /// If the shader declares no variable of one of the names, or a resource is of another kind.
    pub fn bind(&self, bindings: &[Binding<'_>]) -> BoundKernel {
        let keep = |(name, resource): &Binding<'_>| {
            (self.shader.number(self.entry, name), Resource::keep(resource))
        };
        let resources = bindings.iter().map(keep).collect();
        BoundKernel { kernel: self.clone(), resources, group: OnceLock::new() }
    }
}

/// A [`BindingResource`] that borrows nothing.
#[derive(Clone, Debug)]
enum Resource {
    Buffer(wgpu::Buffer, u64, Option<wgpu::BufferSize>),
    Texture(wgpu::TextureView),
    Sampler(wgpu::Sampler),
}

impl Resource {
    fn keep(resource: &BindingResource<'_>) -> Self {
        match *resource {
            BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size }) => {
                Self::Buffer(buffer.clone(), offset, size)
            }
            BindingResource::TextureView(view) => Self::Texture(view.clone()),
            BindingResource::Sampler(sampler) => Self::Sampler(sampler.clone()),
            _ => panic!("a kernel cannot bind {resource:?}"),
        }
    }

    fn lend(&self) -> BindingResource<'_> {
        match self {
            &Self::Buffer(ref buffer, offset, size) => {
                BindingResource::Buffer(wgpu::BufferBinding { buffer, offset, size })
            }
            Self::Texture(view) => BindingResource::TextureView(view),
            Self::Sampler(sampler) => BindingResource::Sampler(sampler),
        }
    }
}

/// A kernel with its resources, ready to record.
#[derive(Clone, Debug)]
pub struct BoundKernel {
    kernel: Kernel,
    resources: Vec<(u32, Resource)>,
    /// Made by the first dispatch, as its layout comes from the compiled pipeline.
    group: OnceLock<wgpu::BindGroup>,
}

impl BoundKernel {
    /// Runs at least `groups` workgroups, which WGSL's `group_number` numbers.
    pub fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>, groups: u32) {
        let DispatchArguments { x, y, .. } = DispatchArguments::covering(groups, 1);
        self.dispatch_grid(pass, x, y);
    }

    /// Runs `x` by `y` workgroups.
    pub fn dispatch_grid(&self, pass: &mut wgpu::ComputePass<'_>, x: u32, y: u32) {
        self.run(pass, |pass| pass.dispatch_workgroups(x, y, 1));
    }

    /// Runs the workgroups that the [`DispatchArguments`] at `offset` bytes ask for.
    pub fn dispatch_indirect(
        &self,
        pass: &mut wgpu::ComputePass<'_>,
        arguments: &wgpu::Buffer,
        offset: u64,
    ) {
        self.run(pass, |pass| pass.dispatch_workgroups_indirect(arguments, offset));
    }

    fn run(&self, pass: &mut wgpu::ComputePass<'_>, dispatch: impl Fn(&mut wgpu::ComputePass<'_>)) {
        if IS_REHEARSING.get() {
            return;
        }
        let Kernel { shader, entry, pipeline } = &self.kernel;
        let pipeline = pipeline.wait();
        let group = self.group.get_or_init(|| {
            let resources = self.resources.iter().map(|(number, of)| (*number, of.lend()));
            shader.bind_numbered(entry, &pipeline.get_bind_group_layout(0), resources)
        });
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, group, &[]);
        dispatch(pass);
    }
}

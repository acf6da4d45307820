//! The devices that tests run on.
//!
//! Some Vulkan loaders and drivers, NVIDIA's among them, hang or crash when threads make or drop
//! instances and devices at once. So a process has one instance, opens one device at a time, and
//! closes none.

use std::sync::{Arc, LazyLock, Mutex, OnceLock, PoisonError};

use bytemuck::Pod;
use driftengine_pass::{Gpu, Tier, readback};
use pollster::block_on;

/// This process's instance. A test makes no other.
pub fn instance() -> &'static wgpu::Instance {
    static INSTANCE: LazyLock<wgpu::Instance> = LazyLock::new(Gpu::instance);
    &INSTANCE
}

/// This process's device for `tier`. `WGPU_ADAPTER_NAME` picks the adapter by part of its name.
///
/// # Panics
/// If there is no adapter that runs the tier: a GPU test never skips. Later, on any wgpu error.
pub fn gpu(tier: Tier) -> Gpu {
    static DEVICES: [OnceLock<Gpu>; Tier::ALL.len()] = [const { OnceLock::new() }; _];
    DEVICES[tier as usize].get_or_init(|| open(tier, |_| ())).clone()
}

/// A new device with the features of `tier` and these `limits`. See [`open`].
pub fn gpu_with(tier: Tier, limits: wgpu::Limits) -> Gpu {
    open(tier, |request| request.required_limits = limits)
}

/// A new device, from the request for `tier` as `edit` leaves it. It panics as [`gpu`] does.
///
/// Nothing else polls it, so its callbacks have all run by the time [`submit`] returns. It lasts
/// as long as the process, and a driver may allow that only a few dozen.
pub fn open(tier: Tier, edit: impl FnOnce(&mut wgpu::DeviceDescriptor<'_>)) -> Gpu {
    static OPENED: Mutex<Vec<Gpu>> = Mutex::new(Vec::new());
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    let name = std::env::var("WGPU_ADAPTER_NAME").ok();
    let adapter = block_on(Gpu::adapter(instance(), name.as_deref())).unwrap_or_else(|error| {
        panic!("this test needs a GPU: {error}\n`cargo xtask test` can set up a software one")
    });
    let name = adapter.get_info().name;
    assert!(
        Tier::best(adapter.features()) >= tier,
        "{name} cannot run the {tier:?} tier; choose another adapter with WGPU_ADAPTER_NAME"
    );
    let mut request = tier.descriptor(&adapter);
    edit(&mut request);
    let gpu = block_on(Gpu::request(&adapter, &request))
        .unwrap_or_else(|error| panic!("{name} cannot run this test: {error}"));
    gpu.device.on_uncaptured_error(Arc::new(|error| panic!("wgpu: {error}")));
    opened.push(gpu.clone());
    gpu
}

/// Submits what `record` records, and waits for it.
pub fn submit<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::CommandEncoder) -> T) -> T {
    let mut encoder = gpu.device.create_command_encoder(&Default::default());
    let result = record(&mut encoder);
    gpu.queue.submit([encoder.finish()]);
    readback::wait(&gpu.device).expect("the device should finish its work");
    result
}

/// Submits one compute pass, and waits for it.
pub fn compute<T>(gpu: &Gpu, record: impl FnOnce(&mut wgpu::ComputePass<'_>) -> T) -> T {
    submit(gpu, |encoder| record(&mut encoder.begin_compute_pass(&Default::default())))
}

/// The whole of `buffer`, which needs `COPY_SRC`.
pub fn read<T: Pod>(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<T> {
    readback::read_buffer(&gpu.device, &gpu.queue, buffer).expect("the buffer should be readable")
}

//! The devices that tests run on.

use std::sync::OnceLock;

use bytemuck::Pod;
use driftengine_pass::{Gpu, Tier, readback};

/// This process's device for `tier`. `WGPU_ADAPTER_NAME` picks the adapter by part of its name.
///
/// # Panics
/// If there is no adapter that runs the tier: a GPU test never skips. Later, on any wgpu error.
pub fn gpu(tier: Tier) -> Gpu {
    static DEVICES: [OnceLock<Result<Gpu, String>>; Tier::ALL.len()] =
        [const { OnceLock::new() }; _];
    match DEVICES[tier as usize].get_or_init(|| open(tier)) {
        Ok(gpu) => gpu.clone(),
        Err(cause) => panic!(
            "this test needs a device of the {tier:?} tier: {cause}\n\
             `cargo xtask test` sets up a software driver where there is none"
        ),
    }
}

fn open(tier: Tier) -> Result<Gpu, String> {
    let name = std::env::var("WGPU_ADAPTER_NAME").ok();
    let gpu = pollster::block_on(Gpu::open(tier, name.as_deref())).map_err(|e| e.to_string())?;
    tier.check(&gpu.device).map_err(|error| error.to_string())?;
    gpu.device.on_uncaptured_error(std::sync::Arc::new(|error| panic!("wgpu: {error}")));
    Ok(gpu)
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

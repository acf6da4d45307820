//! Filler work between timed frames. An idle GPU drops its clocks, and then reads slow.

use std::time::{Duration, Instant};

use anyhow::Result;
use driftengine_pass::{BoundKernel, Gpu, Kernel, Shader, buffer, readback, wgpu};

const SHADER: &str = "
@group(0) @binding(0) var<storage, read_write> result: u32;
@compute @workgroup_size(256)
fn spin(@builtin(global_invocation_id) id: vec3u) {
    var state = id.x;
    for (var step = 0u; step < 4096u; step++) { state = state * state + step; }
    if state == 1u { result = id.x; }
}";

pub struct Ballast {
    gpu: Gpu,
    kernel: BoundKernel,
}

impl Ballast {
    /// Raises the GPU's clocks. `None` for a software driver, which has none to raise.
    pub fn new(gpu: &Gpu) -> Result<Option<Self>> {
        if gpu.device.adapter_info().device_type == wgpu::DeviceType::Cpu {
            return Ok(None);
        }
        let result = buffer::storage_from(&gpu.device, "ballast", &[0_u32]);
        let kernel = Kernel::new(&Shader::from_wgsl(&gpu.device, "ballast", SHADER.into()), "spin")
            .bind(&[("result", result.as_entire_binding())]);
        let ballast = Self { gpu: gpu.clone(), kernel };
        let started = Instant::now();
        while started.elapsed() < Duration::from_millis(200) {
            ballast.submit();
            readback::wait(&gpu.device)?;
        }
        Ok(Some(ballast))
    }

    /// Enough to keep a large GPU busy while the CPU records a frame.
    pub fn submit(&self) {
        let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
        self.kernel.dispatch(&mut encoder.begin_compute_pass(&Default::default()), 4096);
        self.gpu.queue.submit([encoder.finish()]);
    }
}

//! The kit's own tests, and the survey that `cargo xtask` runs before any other test.

mod verdicts;
mod wgsl;

use driftengine_testkit::{Tier, gpu, records, submit};

/// Finds the adapter, and lists the kernels that need a parity case. The xtask knows it by name,
/// and so builds without wgpu or naga.
#[test]
fn survey_adapter_and_kernels() {
    let adapter = gpu(Tier::Portable).device.adapter_info();
    let wgpu::AdapterInfo { name, backend, driver, driver_info, .. } = adapter;
    records::write("adapter", [format!("{name}, {backend:?}, {driver} {driver_info}")]);
    for tier in Tier::ALL {
        let kernels = driftengine_testkit::wgsl::kernels(driftengine_shaders::programs(), tier);
        assert!(!kernels.is_empty());
        records::write("required", kernels.iter().map(|kernel| format!("{kernel}\t{tier:?}")));
    }
}

#[test]
#[should_panic(expected = "wgpu: Validation Error")]
fn a_validation_error_is_fatal() {
    let gpu = gpu(Tier::Portable);
    let usage = wgpu::BufferUsages::UNIFORM;
    let buffer = driftengine_pass::buffer::zeroed(&gpu.device, "not clearable", 4, usage);
    submit(&gpu, |encoder| encoder.clear_buffer(&buffer, 0, None));
}

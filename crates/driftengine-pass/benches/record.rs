//! The CPU's cost of binding a kernel and of recording a frame's worth of dispatches.

use criterion::Criterion;
use driftengine_pass::{Kernel, Shader, buffer};
use driftengine_testkit::{Gpu, Tier, gpu};

const COUNT: &str = "
    @group(0) @binding(0) var<storage, read_write> total: u32;
    @compute @workgroup_size(1)
    fn count() { total++; }";

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let Gpu { device, .. } = gpu(Tier::Portable);
    let kernel = Kernel::new(&Shader::from_wgsl(&device, "count", COUNT.into()), "count");
    let total = buffer::storage_from(&device, "total", &[0u32]);
    let bind = || kernel.bind(&[("total", total.as_entire_binding())]);
    let record = |dispatch: &dyn Fn(&mut wgpu::ComputePass<'_>)| {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        (0..20).for_each(|_| dispatch(&mut pass));
        drop(pass);
        encoder.finish()
    };
    let bound = bind();
    criterion.bench_function("record 20 dispatches", |bencher| {
        bencher.iter(|| record(&|pass| bound.dispatch(pass, 1)));
    });
    criterion.bench_function("bind each of them by name too", |bencher| {
        bencher.iter(|| record(&|pass| bind().dispatch(pass, 1)));
    });
    criterion.final_summary();
}

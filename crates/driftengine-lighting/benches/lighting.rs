//! Evaluating the BRDF on the CPU, and filtering an environment on the GPU.

use std::{hint::black_box, time::Duration};

use criterion::Criterion;
use driftengine_lighting::{EnvironmentPass, Panorama, Reflectance};
use driftengine_testkit::{Tier, compute, gpu};
use glam::{Vec3, uvec2};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let surface = Reflectance::new(Vec3::splat(0.6), 0.3, 0.4);
    let spiral = |step: u16| {
        let (sin, cos) = f32::from(step).sin_cos();
        Vec3::new(cos, sin, f32::from(step) / 2000.0).normalize()
    };
    let lights: Vec<_> = (1..=10_000).map(spiral).collect();
    criterion.bench_function("reflect 10,000 lights", |bencher| {
        let reflected = |&light| black_box(surface).reflected(Vec3::Z, lights[2000], light);
        bencher.iter(|| lights.iter().map(reflected).sum::<Vec3>());
    });

    let gpu = gpu(Tier::Portable);
    let pass = EnvironmentPass::new(&gpu.device);
    let sunny =
        Panorama::from_fn(uvec2(1024, 512), |to| Vec3::ONE + 1e5 * to.x.max(0.0).powi(9999));
    let mut group = criterion.benchmark_group("environment");
    group.sample_size(10).warm_up_time(Duration::from_secs(1));
    for (name, panorama) in [("sky", Panorama::sky()), ("1024x512", sunny.unwrap())] {
        group.bench_function(format!("prepare {name}"), |bencher| {
            bencher.iter(|| {
                let prepared = pass.prepare(&gpu.queue, &panorama);
                gpu.queue.submit([]);
                prepared
            });
        });
        let (_, filtering) = pass.prepare(&gpu.queue, &panorama);
        group.bench_function(format!("filter {name}"), |bencher| {
            bencher.iter(|| compute(&gpu, |pass| filtering.record(pass)));
        });
    }
    group.finish();
    criterion.final_summary();
}

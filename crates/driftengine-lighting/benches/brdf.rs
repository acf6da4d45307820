//! Evaluating the BRDF on the CPU.

use std::hint::black_box;

use criterion::Criterion;
use driftengine_lighting::Reflectance;
use glam::Vec3;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let surface = Reflectance { base_color: Vec3::splat(0.6), metalness: 0.3, roughness: 0.4 };
    let spiral = |step: u16| {
        let (sin, cos) = f32::from(step).sin_cos();
        Vec3::new(cos, sin, f32::from(step) / 2000.0).normalize()
    };
    let lights: Vec<_> = (1..=10_000).map(spiral).collect();
    criterion.bench_function("reflect 10,000 lights", |bencher| {
        let reflected = |&light| black_box(surface).reflected(Vec3::Z, lights[2000], light);
        bencher.iter(|| lights.iter().map(reflected).sum::<Vec3>());
    });
    criterion.final_summary();
}

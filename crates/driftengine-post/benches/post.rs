//! A still frame and a moving one, on the CPU.

use criterion::Criterion;
use driftengine_post::{CpuPost, PictureFormat, Plan, Sample, Settings};
use glam::{UVec2, Vec2};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (settings, size) = (Settings::default(), UVec2::splat(256));
    let plan = |last| Plan::new(last, &settings, size, PictureFormat::Rgba8, true).unwrap();
    let first = plan(None);
    let sample = |pixel: UVec2| Sample {
        color: (pixel % 7).as_vec2().extend(0.5).extend(1.0),
        depth: 0.5,
        motion: Vec2::new(1.3, -0.4),
    };
    let mut post = CpuPost::default();
    for plan in [first, plan(Some(&first))] {
        criterion.bench_function(&format!("{:?} 256x256", plan.step()), |bencher| {
            bencher.iter(|| post.run(&plan, sample));
        });
    }
    criterion.final_summary();
}

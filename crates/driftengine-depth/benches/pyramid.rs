//! Building and querying a 1080p pyramid on the CPU.

use std::hint::black_box;

use criterion::Criterion;
use driftengine_depth::Pyramid;
use glam::uvec2;

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    let (size, mut random) = (uvec2(1920, 1080), fastrand::Rng::with_seed(1));
    let depth: Vec<_> = (0..size.element_product()).map(|_| 0.5 + random.f32() / 2.0).collect();
    criterion.bench_function("build 1920x1080", |bencher| {
        bencher.iter(|| Pyramid::build(black_box(&depth), size));
    });

    let pyramid = Pyramid::build(&depth, size);
    let queries: Vec<_> = (0..10_000)
        .map(|_| {
            let low = uvec2(random.u32(..size.x), random.u32(..size.y));
            (low, low + (1u32 << random.u32(..9)), random.f32())
        })
        .collect();
    criterion.bench_function("test 10,000 rectangles", |bencher| {
        bencher.iter(|| {
            let queries = black_box(&queries).iter();
            queries.filter(|&&(low, high, nearest)| pyramid.hides(low, high, nearest)).count()
        });
    });
    criterion.final_summary();
}

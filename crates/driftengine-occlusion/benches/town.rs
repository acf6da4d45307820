//! A frame of the town, against the plain scalar version. It measures the thread's CPU time, so
//! other work on the machine matters less.

#[path = "../tests/cpu/scalar.rs"]
mod scalar;
#[path = "../tests/cpu/town.rs"]
mod town;

use std::{hint::black_box, time::Duration};

use cpu_time::ThreadTime;
use criterion::{Bencher, Criterion};
use driftengine_occlusion::OcclusionBuffer;
use scalar::Scalar;
use town::{SIZE, Town, VIEWS, camera};

fn cpu_time(bencher: &mut Bencher, mut work: impl FnMut()) {
    bencher.iter_custom(|iterations| {
        let start = ThreadTime::now();
        (0..iterations).for_each(|_| work());
        start.elapsed()
    });
}

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(20)
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    let town = Town::generate();
    let mut buffer = OcclusionBuffer::new(SIZE).expect("the size is valid");
    let mut hidden = vec![false; town.models.len()];

    for (name, eye, target) in VIEWS {
        let camera = camera(eye, target);
        let mut group = criterion.benchmark_group(name);
        group.bench_function("vector", |bencher| {
            cpu_time(bencher, || {
                town.draw(&mut buffer, black_box(camera));
                buffer.hides_each(&town.models, &town.bounds, &mut hidden).expect("lengths match");
                black_box(&hidden);
            });
        });
        group.bench_function("scalar", |bencher| {
            cpu_time(bencher, || {
                let scalar = Scalar::new(black_box(camera), SIZE, &town.buildings);
                for ((model, &bounds), hidden) in
                    town.models.iter().zip(&town.bounds).zip(&mut hidden)
                {
                    *hidden = scalar.hides(model, bounds);
                }
                black_box(&hidden);
            });
        });
        group.bench_function("vector, unbatched", |bencher| {
            cpu_time(bencher, || {
                town.draw(&mut buffer, black_box(camera));
                for (&model, &bounds) in town.models.iter().zip(&town.bounds) {
                    black_box(buffer.hides(model, bounds));
                }
            });
        });
        group.bench_function("vector, drawing only", |bencher| {
            cpu_time(bencher, || town.draw(&mut buffer, black_box(camera)));
        });
        group.bench_function("scalar, drawing only", |bencher| {
            cpu_time(bencher, || drop(black_box(Scalar::new(camera, SIZE, &town.buildings))));
        });
        group.finish();
    }
    criterion.final_summary();
}

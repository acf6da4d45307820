use driftengine_pass::{PassTime, Timer};
use driftengine_testkit::{Gpu, Tier, gpu_with, submit};

fn frame(gpu: &Gpu, timer: &mut Timer, passes: &[&'static str]) -> Option<Vec<PassTime>> {
    submit(gpu, |encoder| {
        for name in passes {
            timer.compute(encoder, name);
        }
        timer.end_frame(&gpu.device, encoder);
    });
    timer.take_newest()
}

#[test]
fn each_frame_reports_its_own_passes() {
    let gpu = gpu_with(Tier::Portable, wgpu::Limits::default());
    let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let mut timer = Timer::new(&gpu.device, &gpu.queue);
    for passes in [&["cull", "raster", "cull"][..], &["shade"], &[], &["many"; 100]] {
        let times = frame(&gpu, &mut timer, passes);
        let names = times.as_ref().map(|times| times.iter().map(|time| time.name).collect());
        assert_eq!(names, has_timestamps.then(|| passes[..passes.len().min(64)].to_vec()));
        if let Some([first, ..]) = times.as_deref() {
            assert_eq!(first.start_ms, 0.0);
        }
        assert_eq!(timer.take_newest(), None);
    }
    assert_eq!(frame(&gpu, &mut Timer::default(), &["untimed"]), None);
}

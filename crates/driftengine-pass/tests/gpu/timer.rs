use driftengine_pass::{Detail, PassTime, Recorder, Timer};
use driftengine_testkit::{Gpu, Tier, gpu_with, submit};

fn frame(gpu: &Gpu, timer: &mut Timer, steps: &[&'static str]) -> Option<Vec<PassTime>> {
    submit(gpu, |encoder| {
        let mut recorder = Recorder::new(encoder, timer);
        for step in steps {
            recorder.compute(step);
        }
        drop(recorder);
        timer.end_frame(&gpu.device, encoder);
    });
    timer.take_newest()
}

#[test]
fn each_frame_reports_its_own_passes() {
    let gpu = gpu_with(Tier::Portable, wgpu::Limits::default());
    let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let mut timer = Timer::new(&gpu.device, &gpu.queue, Detail::Steps);
    for passes in [&["cull", "raster", "cull"][..], &["shade"], &[], &["a", "b"].repeat(50)] {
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

#[test]
fn the_steps_of_a_stage_share_a_pass() {
    let gpu = gpu_with(Tier::Portable, wgpu::Limits::default());
    let has_timestamps = gpu.device.features().contains(wgpu::Features::TIMESTAMP_QUERY);
    let mut timer = Timer::new(&gpu.device, &gpu.queue, Detail::Stages);
    let times = frame(&gpu, &mut timer, &["visibility/cull", "visibility/raster", "shade"]);
    let names = times.map(|times| times.iter().map(|time| time.name).collect());
    assert_eq!(names, has_timestamps.then(|| vec!["visibility", "shade"]));
}

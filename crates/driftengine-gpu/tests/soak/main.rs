//! Memory stays flat through random edits, resizes and cuts. It has a process to itself, so that
//! no other test's memory is counted. `DRIFT_SOAK_FRAMES` sets its length.

mod edits;

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use driftengine_gpu::{
    Camera, Detail, GiSettings, Gpu, Projection, Renderer, Settings, ShadowSettings, Show, Tier,
    Viewport, texture,
    wgpu::{TextureFormat, TextureUsages},
};
use driftengine_testkit::Counting;
use edits::{Editor, place};
use fastrand::Rng;
use glam::{DVec3, IVec2};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// The frames between measurements.
const LAP: u32 = 50;
const USUAL_FRAMES: u32 = 2 * LAP;
/// Sides are odd and over 1: Mesa's software driver compiles its kernels again for powers of two.
const LONGEST_SIDE: u32 = 15;
/// The GI is slow on a software driver, so its viewport is drawn once in this many frames.
const GI_TURNS: u32 = 50;
/// As a swap chain would allow.
const FRAMES_IN_FLIGHT: u32 = 2;
/// What lists that keep their longest length may add in 10,000 frames.
const SLACK: Memory = Memory { cpu: 256 << 10, gpu: 32 << 10 };

#[derive(Clone, Copy, Debug)]
struct Memory {
    cpu: u64,
    /// 0 on Metal, where wgpu has no allocator.
    gpu: u64,
}

impl Memory {
    fn max(self, other: Self) -> Self {
        Self { cpu: self.cpu.max(other.cpu), gpu: self.gpu.max(other.gpu) }
    }
}

/// An application that never polls its device, and never reads figures, times or picks.
struct Application {
    gpu: Gpu,
    renderer: Renderer,
    in_flight: Arc<AtomicU32>,
}

impl Application {
    fn draw(&mut self, viewport: &mut Viewport, eye: DVec3, size: [u32; 2]) {
        let Gpu { device, queue } = &self.gpu;
        let usage = TextureUsages::STORAGE_BINDING;
        let target = texture(device, "target", size, TextureFormat::Rgba8Unorm, usage);
        let camera = Camera::looking_at(eye, DVec3::ZERO, Projection::perspective(0.8, 0.01));
        let mut encoder = device.create_command_encoder(&Default::default());
        viewport.pick(IVec2::ZERO);
        self.renderer.render(&mut encoder, viewport, &camera, &target).unwrap();
        let in_flight = self.in_flight.clone();
        in_flight.fetch_add(1, Relaxed);
        encoder.on_submitted_work_done(move || _ = in_flight.fetch_sub(1, Relaxed));
        queue.submit([encoder.finish()]);
        self.idle_until(FRAMES_IN_FLIGHT);
    }

    fn idle_until(&self, frames: u32) {
        while self.in_flight.load(Relaxed) > frames {
            std::thread::sleep(Duration::from_millis(1));
            self.gpu.queue.submit([]);
        }
    }

    /// After the same picture from each viewport.
    fn measure(&mut self, viewports: &mut [Viewport; 2]) -> Memory {
        viewports[0].settings = looks()[0];
        for viewport in viewports {
            self.draw(viewport, DVec3::splat(3.0), [LONGEST_SIDE; 2]);
        }
        self.idle_until(0);
        let gpu = self.gpu.device.generate_allocator_report().map(|of| of.total_allocated_bytes);
        Memory { cpu: Counting::held_bytes(), gpu: gpu.unwrap_or(0) }
    }
}

fn looks() -> [Settings; 5] {
    let shadows = ShadowSettings { resolution: 64, local_resolution: 64, ..Default::default() };
    let shadowed = Settings { shadows: Some(shadows), gi: None, ..Settings::default() };
    let inspecting = Settings { show: Show::Normal, ..Settings::plain() };
    [
        inspecting,
        Settings { depth: true, ids: true, occlusion: false, ..inspecting },
        shadowed,
        Settings { outputs: true, lod_error: 4.0, ..shadowed },
        Settings { queue_length: Some(4), depth: true, ..shadowed },
    ]
}

#[test]
fn memory_stays_flat() {
    let frames = std::env::var("DRIFT_SOAK_FRAMES");
    let frames = frames.map_or(USUAL_FRAMES, |text| text.parse().expect("a number of frames"));
    let (gpu, random) = (driftengine_testkit::gpu(Tier::Native), &mut Rng::with_seed(1));
    let mut renderer = Renderer::new(&gpu.device, &gpu.queue).unwrap();
    renderer.set_environment(None);
    let mut editor = Editor::new(renderer.scene_mut(), random);
    let bounced = Settings { gi: Some(GiSettings::default()), ..looks()[2] };
    let mut viewports = [Viewport::default(), Viewport::new(bounced)];
    viewports.iter_mut().for_each(|viewport| renderer.time_passes(viewport, Detail::Steps));
    let mut application = Application { gpu, renderer, in_flight: Arc::default() };

    // This compiles every kernel, and grows all that never shrinks.
    editor.crowd(application.renderer.scene_mut());
    application.measure(&mut viewports);
    for settings in looks() {
        viewports[0].settings = settings;
        application.draw(&mut viewports[0], DVec3::splat(3.0), [LONGEST_SIDE; 2]);
    }
    editor.clear(application.renderer.scene_mut());

    let (mut eye, mut size) = (DVec3::ONE, [LONGEST_SIDE; 2]);
    let mut lap = || {
        for frame in 0..LAP {
            (0..8).for_each(|_| editor.edit(application.renderer.scene_mut(), random));
            match random.u32(..8) {
                0 => eye = place(random) * 3.0,
                1 => size = [(); 2].map(|()| random.u32(2..=LONGEST_SIDE) | 1),
                2 => viewports[0].settings = random.choice(looks()).unwrap(),
                _ => eye += place(random) * 0.01,
            }
            application.draw(&mut viewports[0], eye, size);
            if frame % GI_TURNS == 0 {
                application.draw(&mut viewports[1], eye, size);
            }
        }
        editor.clear(application.renderer.scene_mut());
        application.measure(&mut viewports)
    };
    // wgpu pools its encoders, whose lists take some laps to reach their longest.
    let laps = frames.div_ceil(LAP).max(2);
    let early = (0..laps.div_ceil(10)).map(|_| lap()).reduce(Memory::max).unwrap();
    let later = (laps.div_ceil(10)..laps).map(|_| lap()).reduce(Memory::max).unwrap();
    println!("at most {early:?} in the first tenth, and {later:?} later");
    assert!(later.cpu <= early.cpu + SLACK.cpu && later.gpu <= early.gpu + SLACK.gpu);
}

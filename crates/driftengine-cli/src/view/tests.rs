//! The viewer under made-up input, on a device but with no window.

use std::{fs, path::Path, sync::Arc};

use anyhow::Result;
use clap::Parser;
use driftengine_gpu::{Tier, readback, wgpu};
use eframe::{
    egui::{self, Event, Key, PointerButton, Pos2, mutex::RwLock, pos2, vec2},
    egui_wgpu,
};
use glam::DVec3;
use tempfile::TempDir;

use super::{panel, steering::Mode, viewer::Viewer};
use crate::args::Command;

const SIDE: f32 = 64.0;
const MIDDLE: Pos2 = pos2(panel::WIDTH + SIDE / 2.0, SIDE / 2.0);
const SQUARE: &str = "o square\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
const TRIANGLE: &str = "v 5 0 0\nv 6 0 0\nv 5 1 0\nf 1 2 3\n";

#[derive(Debug)]
struct Dropped(std::path::PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        fs::read(&self.0).map_err(|error| error.to_string())
    }
}

struct Desk {
    folder: TempDir,
    context: egui::Context,
    viewer: Viewer,
}

impl Desk {
    /// Looking straight at a model from 4 units away. It has not loaded yet.
    fn new(obj: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("first.obj");
        fs::write(&path, obj).unwrap();
        let words = ["drift", "view", path.to_str().unwrap(), "--eye=0,0,4", "--show=normal"];
        let Command::View(args) = Command::parse_from(words) else { unreachable!() };
        let gpu = driftengine_testkit::open(Tier::Native, |_| ());
        let format = wgpu::TextureFormat::Rgba8Unorm;
        let painter = egui_wgpu::Renderer::new(&gpu.device, format, Default::default());
        let mut viewer = Viewer::new(gpu, Arc::new(RwLock::new(painter)), args).unwrap();
        viewer.screenshot_folder = folder.path().into();
        Self { folder, context: egui::Context::default(), viewer }
    }

    fn frame(&mut self, input: egui::RawInput) -> Result<()> {
        let screen = egui::Rect::from_min_size(Pos2::ZERO, vec2(panel::WIDTH + SIDE, SIDE));
        let mut outcome = Ok(());
        let input = egui::RawInput { screen_rect: Some(screen), ..input };
        let output = self.context.run_ui(input, |ui| outcome = self.viewer.frame(ui));
        output.drop_without_applying_deltas();
        readback::wait(&self.viewer.stage.gpu.device)?;
        outcome
    }

    /// Until nothing is loading, and then until the answers are back.
    fn settle(&mut self) -> Result<()> {
        while self.viewer.loading.is_some() {
            std::thread::sleep(std::time::Duration::from_millis(5));
            self.frame(Default::default())?;
        }
        (0..3).try_for_each(|_| self.frame(Default::default()))
    }

    fn send(&mut self, events: impl IntoIterator<Item = Event>) {
        for event in events {
            self.frame(egui::RawInput { events: vec![event], ..Default::default() }).unwrap();
        }
        self.settle().unwrap();
    }

    fn drag(&mut self, from: Pos2, to: Pos2) {
        let (button, modifiers) = (PointerButton::Primary, Default::default());
        let button = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers };
        let moved = Event::PointerMoved;
        self.send([moved(from), button(from, true), moved(to), button(to, false)]);
    }

    fn tap(&mut self, key: Key) {
        let (physical_key, modifiers) = (None, Default::default());
        self.send([true, false].map(|pressed| Event::Key {
            key,
            physical_key,
            pressed,
            repeat: false,
            modifiers,
        }));
    }

    fn drop_file(&mut self, name: &str, contents: &[u8]) {
        let path = self.folder.path().join(name);
        fs::write(&path, contents).unwrap();
        let dropped_files = vec![Arc::new(Dropped(path)) as _];
        self.frame(egui::RawInput { dropped_files, ..Default::default() }).unwrap();
    }

    fn shown(&self) -> &super::shown::Shown {
        self.viewer.shown.as_ref().unwrap()
    }
}

#[test]
fn a_user_picks_steers_freezes_and_saves() {
    let mut desk = Desk::new(SQUARE);
    desk.settle().unwrap();
    desk.drag(MIDDLE, MIDDLE);
    assert!(desk.shown().picked.as_ref().unwrap().position.length() < 0.1);

    desk.tap(Key::P);
    desk.tap(Key::C);
    desk.drag(MIDDLE, MIDDLE + vec2(8.0, 0.0));
    let eye = desk.shown().shot.camera.position;
    assert!(eye.x < -1.0 && (eye.length() - 4.0).abs() < 1e-9, "{eye}");
    let frozen = desk.viewer.stage.viewport.settings.culling_camera;
    assert_eq!(frozen.unwrap().position, DVec3::Z * 4.0);

    desk.tap(Key::P);
    let saved = |name| image::open(desk.folder.path().join(name)).unwrap().into_rgb8();
    let [first, second] = ["drift-1.png", "drift-2.png"].map(saved);
    assert_eq!((first.dimensions(), first[(32, 32)][2]), ((64, 64), 255));
    assert_ne!(first, second);

    desk.viewer.mode = Mode::Fly;
    desk.drag(MIDDLE, MIDDLE + vec2(0.0, 8.0));
    assert_eq!(desk.shown().shot.camera.position, eye);
    desk.tap(Key::W);
    assert!(desk.shown().shot.camera.position.length() < 4.0);
}

#[test]
fn a_dropped_file_replaces_the_model_unless_it_is_bad() {
    let mut desk = Desk::new(SQUARE);
    desk.settle().unwrap();
    desk.drop_file("bad.obj", b"v 0 0 zero");
    desk.settle().unwrap();
    let notice = desk.viewer.notice.take().unwrap().unwrap_err().to_string();
    assert!(notice.contains("bad.obj: line 1"), "{notice}");
    assert_eq!(desk.viewer.figures.stats.unwrap().triangles, 2);

    desk.drop_file("second.OBJ", TRIANGLE.as_bytes());
    desk.drop_file(
        "sky.hdr",
        b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 1 +X 2\n\x80\0\0\x81\x80\0\0\x81",
    );
    desk.settle().unwrap();
    assert_eq!(desk.viewer.figures.stats.unwrap().triangles, 1);
    assert_eq!(desk.shown().shot.target, DVec3::new(5.5, 0.5, 0.0));
    assert!(desk.viewer.draw.env.as_ref().unwrap().ends_with("sky.hdr"));
}

#[test]
fn a_bad_drop_while_the_first_file_loads_is_only_a_message() {
    let mut desk = Desk::new(SQUARE);
    desk.viewer.open(&desk.folder.path().join("typo.glb"));
    desk.settle().unwrap();
    assert!(desk.viewer.notice.take().unwrap().unwrap_err().to_string().contains("typo.glb"));
}

#[test]
fn a_bad_file_on_the_command_line_is_an_error() {
    let error = Desk::new("f 1 2 3").settle().unwrap_err().to_string();
    assert!(error.contains("first.obj"), "{error}");
}

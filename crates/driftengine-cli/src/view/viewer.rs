//! The viewer's frame: loading, input, drawing and the panel.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
    time::Instant,
};

use anyhow::{Context, Result};
use driftengine_gpu::{Detail, Found, Gpu, Viewport, wgpu};
use eframe::{
    egui::{self, Event, Key, mutex::RwLock},
    egui_wgpu,
};
use glam::IVec2;

use super::{
    figures::Figures,
    loading::{Loaded, LoadedModel, Loading, Request},
    overlay, panel,
    screen::Screen,
    shown::Shown,
    steering::Mode,
};
use crate::{
    args::{CameraArgs, DrawArgs, ViewArgs},
    input::has_extension,
    picture::Output,
    stage::Stage,
};

const MODELS: [&str; 6] = ["gltf", "glb", "obj", "ply", "stl", "drift"];
const SKIES: [&str; 2] = ["hdr", "exr"];
/// A stall moves the camera and the animation no further than this many seconds would.
const LONGEST_STEP: f32 = 0.25;

pub struct Viewer {
    pub stage: Stage,
    /// The command line's, as the panel has changed them.
    pub draw: DrawArgs,
    pub camera: CameraArgs,
    /// `None` until the first model has loaded.
    pub shown: Option<Shown>,
    pub loading: Option<Loading>,
    pub mode: Mode,
    pub figures: Figures,
    /// What came of the user's last action.
    pub notice: Option<Result<String>>,
    /// Why the last frame was not drawn.
    pub failure: Option<anyhow::Error>,
    pub typed_path: String,
    pub screenshot_folder: PathBuf,
    /// Whether what is loading is the command line's model.
    starting: bool,
    /// An environment that was chosen while a model was loading.
    next_sky: Option<Option<PathBuf>>,
    /// Whether the next answer to a pick becomes the target.
    focusing: bool,
    screen: Screen,
}

impl Viewer {
    pub fn new(
        gpu: Gpu,
        textures: Arc<RwLock<egui_wgpu::Renderer>>,
        ViewArgs { input, animation, camera, draw }: ViewArgs,
    ) -> Result<Self> {
        let size = draw.size_or_default();
        let stage = Stage::on(gpu, &draw, size, wgpu::TextureFormat::Rgba8Unorm)?;
        let request = Request { path: input, camera: camera.clone(), animation };
        Ok(Self {
            loading: Some(Loading::model(request, stage.renderer.sibling(), draw.clone(), size)),
            shown: None,
            mode: Mode::Orbit,
            figures: Figures::default(),
            notice: None,
            failure: None,
            typed_path: String::new(),
            screenshot_folder: PathBuf::new(),
            starting: true,
            next_sky: None,
            focusing: false,
            screen: Screen::new(textures, &stage),
            stage,
            draw,
            camera,
        })
    }

    /// It fails only if the command line's own files do. Anything later is shown in the panel.
    pub fn frame(&mut self, ui: &mut egui::Ui) -> Result<()> {
        if let Some(loading) = self.loading.take_if(|loading| loading.is_finished()) {
            match loading.finish() {
                Ok(loaded) => self.adopt(ui.ctx(), loaded),
                Err(error) if self.starting => return Err(error),
                Err(error) => self.notice = Some(Err(error)),
            }
            self.starting = false;
            self.next_sky.take().into_iter().for_each(|env| self.open_sky(env));
        }
        self.open_dropped(ui);
        if !ui.ctx().egui_wants_keyboard_input() {
            self.shortcuts(ui);
        }

        let side = egui::Panel::left("controls").exact_size(panel::WIDTH).resizable(false);
        side.show(ui, |ui| panel::show(ui, self));
        egui::CentralPanel::no_frame().show(ui, |ui| self.failure = self.show_picture(ui).err());
        if self.loading.is_some() {
            ui.ctx().request_repaint_after_secs(0.05);
        }
        Ok(())
    }

    fn open_dropped(&mut self, ui: &egui::Ui) {
        let dropped = ui.input(|input| input.raw.dropped_files.clone());
        // A model's buffers and textures are often dropped with it.
        let paths = || dropped.iter().map(|file| file.path());
        let sky = paths().find(|path| has_extension(path, &SKIES));
        let model = paths().find(|path| has_extension(path, &MODELS));
        let unknown = paths().next().filter(|_| model.or(sky).is_none());
        [model, sky, unknown].into_iter().flatten().for_each(|path| self.open(path));
    }

    /// Starts to load a model or an environment, as its extension says.
    pub fn open(&mut self, path: &Path) {
        if has_extension(path, &SKIES) {
            return self.open_sky(Some(path.into()));
        }
        (self.camera, self.starting) =
            (CameraArgs { up: self.camera.up, ..CameraArgs::default() }, false);
        let camera = self.camera.clone();
        let request = Request { path: Some(path.into()), camera, animation: Default::default() };
        let mut draw = self.draw.clone();
        // A sky that is on its way comes with the model instead.
        draw.env = self.loading.as_ref().map_or(draw.env, |loading| loading.env.clone());
        let renderer = self.stage.renderer.sibling();
        (self.loading, self.notice) =
            (Some(Loading::model(request, renderer, draw, self.stage.size())), None);
    }

    pub fn open_sky(&mut self, env: Option<PathBuf>) {
        if self.loading.is_some() {
            self.next_sky = Some(env);
        } else {
            let draw = DrawArgs { env, sun: None, ..self.draw.clone() };
            self.loading = Some(Loading::sky(draw, self.stage.own_light));
        }
    }

    fn adopt(&mut self, context: &egui::Context, Loaded { env, sky, model }: Loaded) {
        let stage = &mut self.stage;
        if let Some(LoadedModel { renderer, own_light, shown }) = model {
            let title = format!("{} - drift", shown.input.name);
            context.send_viewport_cmd(egui::ViewportCommand::Title(title));
            (stage.renderer, stage.own_light, self.shown) = (renderer, own_light, Some(shown));
            stage.viewport = Viewport::default();
            stage.renderer.time_passes(&mut stage.viewport, Detail::Steps);
        } else {
            self.draw.sun = None;
        }
        stage.set_sky(&sky);
        self.draw.env = env;
    }

    fn shortcuts(&mut self, ui: &egui::Ui) {
        let pressed = |wanted| {
            let is_press = |event: &Event| match *event {
                Event::Key { key, pressed, repeat, .. } => key == wanted && pressed && !repeat,
                _ => false,
            };
            ui.input(|input| input.events.iter().any(is_press))
        };
        if pressed(Key::P) && self.shown.is_some() {
            self.screenshot();
        }
        if pressed(Key::F) {
            self.frame_all();
        }
        let Some(shown) = &mut self.shown else { return };
        if pressed(Key::C) {
            shown.toggle_frozen();
        }
        if pressed(Key::Space) {
            shown.playback.toggle(&shown.input.model);
        }
    }

    pub fn frame_all(&mut self) {
        let size = self.stage.size();
        if let Some(Err(error)) =
            self.shown.as_mut().map(|shown| shown.frame_all(&self.camera, size))
        {
            self.notice = Some(Err(error));
        }
    }

    /// Saves the picture, without the panel and the marks, under the first name that is free.
    pub fn screenshot(&mut self) {
        let mut names =
            (1..).map(|number| self.screenshot_folder.join(format!("drift-{number}.png")));
        let save = |path: PathBuf| {
            let notice = format!("Saved {}", std::path::absolute(&path)?.display());
            Output::png(path).save(&self.stage).map(|()| notice)
        };
        self.notice = names.find(|path| path.symlink_metadata().is_err()).map(save);
    }

    /// Takes the answer to an earlier click, and asks about a new one.
    fn pick(&mut self, area: &egui::Response) {
        let (Some(shown), stage) = (&mut self.shown, &mut self.stage) else { return };
        if let Some(pick) = stage.viewport.take_pick(stage.renderer.scene()) {
            shown.picked = if let Found::Surface(hit) = pick.found { Some(hit) } else { None };
            if let Some(hit) = shown.picked.as_ref().filter(|_| self.focusing) {
                shown.shot.focus(hit.position);
                shown.following = None;
            }
            area.ctx.request_repaint();
        }
        if let Some(pointer) = area.interact_pointer_pos().filter(|_| area.clicked()) {
            let pixel = (pointer - area.rect.min) * area.ctx.pixels_per_point();
            stage.viewport.pick(IVec2::new(pixel.x as i32, pixel.y as i32));
            self.focusing = area.double_clicked();
        }
    }

    fn show_picture(&mut self, ui: &mut egui::Ui) -> Result<()> {
        let (area, painter) =
            ui.allocate_painter(ui.available_size(), egui::Sense::CLICK | egui::Sense::DRAG);
        self.screen.fit(&mut self.stage, area.rect.size() * ui.pixels_per_point())?;
        self.pick(&area);
        let (Some(shown), stage) = (&mut self.shown, &mut self.stage) else { return Ok(()) };
        self.screen.paint(&painter, area.rect);

        let seconds = ui.input(|input| input.stable_dt).min(LONGEST_STEP);
        let steered = self.mode.steer(&mut shown.shot, &area, seconds.into());
        shown.following.take_if(|_| steered);

        let started = Instant::now();
        shown.advance(stage.renderer.scene_mut(), seconds.into())?;
        stage.configure(&self.draw, &shown.shot);
        stage.viewport.settings.culling_camera = shown.frozen;
        stage.viewport.settings.time_step = seconds;
        stage.submit_frame(&shown.shot.camera)?;
        let cpu_ms = started.elapsed().as_secs_f64() * 1e3;

        self.figures.listen(stage);
        overlay::draw(&painter, area.rect, shown);
        if steered || shown.playback.playing || !stage.viewport.is_settled() {
            self.figures.cpu_ms = cpu_ms;
            ui.ctx().request_repaint();
        }
        let failure = stage.renderer.scene().streaming_failure().cloned();
        failure.map_or(Ok(()), Err).with_context(|| shown.input.name.clone())
    }
}

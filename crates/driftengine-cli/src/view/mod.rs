//! `drift view`.

mod figures;
mod loading;
mod overlay;
mod panel;
mod playback;
mod screen;
mod shown;
mod steering;
#[cfg(test)]
mod tests;
mod viewer;

use anyhow::{Result, anyhow, ensure};
use driftengine_gpu::Gpu;
use eframe::{egui, egui_wgpu::WgpuSetupExisting};
use viewer::Viewer;

use crate::{args::ViewArgs, stage};

pub fn run(args: ViewArgs) -> Result<()> {
    let has_x11 = std::env::var_os("DISPLAY").is_some_and(|display| !display.is_empty());
    ensure!(has_x11 || !cfg!(target_os = "linux"), no_window("DISPLAY is not set"));
    let instance = Gpu::instance();
    let (adapter, Gpu { device, queue }) = stage::open_device(&args.draw, &instance)?;
    let [width, height] = args.draw.size_or_default().map(|side| side as f32);
    let mut options = eframe::NativeOptions {
        viewport: egui::ViewportBuilder::default().with_inner_size([width + panel::WIDTH, height]),
        ..Default::default()
    };
    options.wgpu_options.wgpu_setup = WgpuSetupExisting { instance, adapter, device, queue }.into();

    let mut outcome = Ok(());
    let start = |context: &eframe::CreationContext<'_>| {
        let state = context.wgpu_render_state.as_ref().ok_or("the window has no device")?;
        let gpu = Gpu { device: state.device.clone(), queue: state.queue.clone() };
        let viewer = Viewer::new(gpu, state.renderer.clone(), args)?;
        Ok(Box::new(Window { viewer, outcome: &mut outcome }) as Box<dyn eframe::App>)
    };
    eframe::run_native("drift", options, Box::new(start)).map_err(|error| match error {
        eframe::Error::AppCreation(cause) => anyhow!(cause),
        _ => anyhow!(no_window(&error.to_string())),
    })?;
    outcome
}

fn no_window(cause: &str) -> String {
    format!(
        "no window can be opened: {cause}\nRun it on a desktop (on Linux: X11 or XWayland, or \
         `xvfb-run drift view`), or make a picture with `drift render`"
    )
}

struct Window<'a> {
    viewer: Viewer,
    outcome: &'a mut Result<()>,
}

impl eframe::App for Window<'_> {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        if let Err(error) = self.viewer.frame(ui) {
            *self.outcome = Err(error);
            ui.ctx().send_viewport_cmd(egui::ViewportCommand::Close);
        }
    }
}

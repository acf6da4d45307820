//! The stage's target, as a texture that egui paints.

use std::sync::Arc;

use anyhow::Result;
use driftengine_gpu::wgpu;
use eframe::{
    egui::{self, mutex::RwLock},
    egui_wgpu,
};

use crate::stage::{self, Stage};

const FILTER: wgpu::FilterMode = wgpu::FilterMode::Nearest;

pub struct Screen {
    textures: Arc<RwLock<egui_wgpu::Renderer>>,
    picture: egui::TextureId,
}

impl Screen {
    pub fn new(textures: Arc<RwLock<egui_wgpu::Renderer>>, stage: &Stage) -> Self {
        let view = stage.target.create_view(&Default::default());
        let picture = textures.write().register_native_texture(&stage.gpu.device, &view, FILTER);
        Self { textures, picture }
    }

    /// Replaces the target, unless it has this many pixels already.
    pub fn fit(&self, stage: &mut Stage, pixels: egui::Vec2) -> Result<()> {
        let size = [pixels.x, pixels.y].map(|side| (side.round() as u32).max(1));
        if size != stage.size() {
            stage.target = stage::target(&stage.gpu, size, stage.target.format())?;
            let (device, view) = (&stage.gpu.device, stage.target.create_view(&Default::default()));
            let mut textures = self.textures.write();
            textures.update_egui_texture_from_wgpu_texture(device, &view, FILTER, self.picture);
        }
        Ok(())
    }

    pub fn paint(&self, painter: &egui::Painter, rect: egui::Rect) {
        let whole = egui::Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
        painter.image(self.picture, rect, whole, egui::Color32::WHITE);
    }
}

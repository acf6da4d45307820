//! The model that a command works on.

use std::{path::Path, time::Duration};

use anyhow::{Context, Result};
use driftengine_gpu::{AddedModel, Renderer, model::Model};
use indicatif::{ProgressBar, ProgressFinish};

/// A model, and the name that messages give it.
pub struct Input {
    pub name: String,
    pub model: Model,
}

impl Input {
    pub fn load(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let imported = with_spinner(format!("reading {name}"), || driftengine_import::load(path));
        // Its text already ends with the cause.
        let imported = imported.map_err(|error| anyhow::anyhow!("{error}"))?;
        for warning in &imported.warnings {
            eprintln!("warning: {name}: {warning}");
        }
        Ok(Self { name, model: imported.model })
    }

    pub fn demo() -> Self {
        Self { name: "the demo scene".into(), model: crate::demo::model() }
    }

    /// Bakes it into the renderer's scene.
    pub fn add_to(&self, renderer: &mut Renderer) -> Result<AddedModel> {
        let bake = || renderer.scene_mut().add_model(&self.model);
        let added = with_spinner(format!("baking {}", self.name), bake);
        let added = added.with_context(|| self.name.clone())?;
        let dropped = added.dropped_triangles;
        if dropped > 0 {
            let name = &self.name;
            eprintln!("warning: {name}: {dropped} degenerate or non-finite triangles are left out");
        }
        Ok(added)
    }
}

/// Shows `message` on a terminal while `work` runs.
pub fn with_spinner<T>(message: String, work: impl FnOnce() -> T) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    work()
}

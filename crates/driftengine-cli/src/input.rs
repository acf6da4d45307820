//! The model that a command works on.

use std::path::Path;

use anyhow::{Context, Result};
use driftengine_file::{DriftFile, Options};
use driftengine_gpu::{AddedModel, Renderer, model::Model};
use pollster::block_on;

use crate::{
    args::DrawArgs,
    progress::{bake_with_bar, with_spinner},
};

/// A model, and the name that messages give it.
pub struct Input {
    pub name: String,
    /// That of a `.drift` file has only outlines for meshes.
    pub model: Model,
    pub file: Option<DriftFile>,
    /// Those that have been printed.
    pub warnings: Vec<String>,
}

pub fn is_drift(path: &Path) -> bool {
    has_extension(path, &["drift"])
}

pub fn has_extension(path: &Path, any: &[&str]) -> bool {
    any.iter().any(|one| path.extension().is_some_and(|its| its.eq_ignore_ascii_case(one)))
}

impl Input {
    /// Reads a model, or the catalogue of a `.drift` file.
    pub fn open(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        if is_drift(path) {
            let file = DriftFile::open_path(path).with_context(|| name.clone())?;
            return Ok(Self::new(name, file.model().clone(), Some(file)));
        }
        let imported = with_spinner(format!("reading {name}"), || driftengine_import::load(path));
        // Its text already ends with the cause.
        let imported = imported.map_err(|error| anyhow::anyhow!("{error}"))?;
        let mut input = Self::new(name, imported.model, None);
        imported.warnings.into_iter().for_each(|warning| input.warn(warning));
        Ok(input)
    }

    /// Like [`Input::open`], but the first mesh of a `.drift` file has all its triangles too.
    pub fn open_with_first_mesh(path: &Path) -> Result<Self> {
        let mut input = Self::open(path)?;
        if let Some((file, first)) = input.file.as_ref().zip(input.model.meshes.first_mut()) {
            first.mesh = block_on(file.read_mesh(0)).with_context(|| input.name.clone())?.to_mesh();
        }
        Ok(input)
    }

    /// Without a path, the demo scene.
    pub fn open_or_demo(path: Option<&Path>) -> Result<Self> {
        let demo = || Ok(Self::new("the demo scene".into(), crate::demo::model(), None));
        path.map_or_else(demo, Self::open)
    }

    /// Under `--memory` a source is baked into a file in memory, so that it streams as any other.
    pub fn open_to_draw(
        path: Option<&Path>,
        args: &DrawArgs,
        progress: impl Fn(f64) + Sync,
    ) -> Result<Self> {
        let mut input = Self::open_or_demo(path)?;
        if args.memory.is_some() && input.file.is_none() {
            let options = Options { exact_images: true, ..Options::default() };
            let bytes = bake_with_bar(&input.model, &options, progress);
            let bytes = bytes.with_context(|| input.name.clone())?;
            input.file = Some(block_on(DriftFile::open(bytes))?);
        }
        Ok(input)
    }

    fn new(name: String, model: Model, file: Option<DriftFile>) -> Self {
        Self { name, model, file, warnings: Vec::new() }
    }

    /// The source's, instances included.
    pub fn triangles(&self) -> u64 {
        self.file.as_ref().map_or_else(|| self.model.triangles(), DriftFile::triangles)
    }

    /// Puts it in the renderer's scene, baking it if it is a source. `progress` hears the share that
    /// is baked.
    pub fn add_to(
        &mut self,
        renderer: &mut Renderer,
        progress: impl Fn(f64) + Sync,
    ) -> Result<AddedModel> {
        let scene = renderer.scene_mut();
        let added = match &self.file {
            Some(file) => {
                block_on(file.read_coarse()).map_err(Into::into).and_then(|of| scene.add_file(&of))
            }
            None => with_spinner(format!("baking {}", self.name), || {
                scene.add_model_with(&self.model, progress)
            }),
        }?;
        self.warn_of_dropped(added.dropped_triangles);
        Ok(added)
    }

    pub fn warn_of_dropped(&mut self, dropped: u64) {
        if dropped > 0 {
            self.warn(format!("{dropped} degenerate or non-finite triangles are left out"));
        }
    }

    fn warn(&mut self, warning: String) {
        eprintln!("warning: {}: {warning}", self.name);
        self.warnings.push(warning);
    }
}

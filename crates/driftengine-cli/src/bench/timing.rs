//! Timing frames, and ranking their times.

use std::{collections::BTreeMap, time::Instant};

use anyhow::{Context, Result, ensure};
use driftengine_gpu::{Camera, Detail, Scene, SceneError, readback};
use serde_json::Value;

use crate::stage::Stage;

/// The milliseconds of many frames, by name.
#[derive(Default)]
pub struct Samples(BTreeMap<String, Vec<f64>>);

impl Samples {
    pub fn add(&mut self, frame: BTreeMap<String, f64>) {
        frame.into_iter().for_each(|(name, ms)| self.0.entry(name).or_default().push(ms));
    }

    pub fn medians(&self) -> Value {
        self.ranked(0.5, usize::MAX)
    }

    /// The time that `share` of the frames stay within, for each name with at most `slashes`.
    pub fn ranked(&self, share: f64, slashes: usize) -> Value {
        let rank = |(name, times): (&String, &Vec<f64>)| {
            let mut times = times.clone();
            times.sort_by(f64::total_cmp);
            (name.clone(), rounded(times[((times.len() - 1) as f64 * share).round() as usize]))
        };
        self.0.iter().filter(|(name, _)| name.matches('/').count() <= slashes).map(rank).collect()
    }
}

/// Fails if the last frame left something out.
pub fn ensure_whole(stage: &mut Stage) -> Result<()> {
    let stats = stage.viewport.stats().context("no frame was drawn")?;
    ensure!(!stats.overflowed, "a work queue overflowed, so the times mean nothing");
    Ok(())
}

/// Edits the scene, draws one frame, waits for it, and returns its milliseconds by name.
pub fn draw(
    stage: &mut Stage,
    camera: &Camera,
    detail: Detail,
    edit: impl FnOnce(&mut Scene) -> Result<(), SceneError>,
) -> Result<BTreeMap<String, f64>> {
    let started = Instant::now();
    edit(stage.renderer.scene_mut())?;
    stage.submit_frame(camera)?;
    let cpu_ms = started.elapsed().as_secs_f64() * 1e3;
    readback::wait(&stage.gpu.device)?;

    let mut times = BTreeMap::new();
    let passes = stage.viewport.take_pass_times().unwrap_or_default();
    if detail == Detail::Steps {
        for step in passes.iter().filter(|pass| pass.name.contains('/')) {
            *times.entry(format!("gpu/{}", step.name)).or_default() += step.end_ms - step.start_ms;
        }
        return Ok(times);
    }
    times.insert("cpu".into(), cpu_ms);
    for stage in passes.chunk_by(|pass, next| pass.name == next.name) {
        let (first, last) = (stage[0], stage[stage.len() - 1]);
        times.insert(format!("gpu/{}", first.name), last.end_ms - first.start_ms);
        times.insert("gpu".into(), last.end_ms);
    }
    Ok(times)
}

pub fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

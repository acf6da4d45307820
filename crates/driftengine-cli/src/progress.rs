//! Long work under a spinner or a bar, which show only on a terminal.

use std::{sync::Mutex, time::Duration};

use anyhow::Result;
use driftengine_file::{Options, Progress};
use driftengine_gpu::model::Model;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const BAR_STEPS: u64 = 1000;

/// Shows `message` while `work` runs.
pub fn with_spinner<T>(message: String, work: impl FnOnce() -> T) -> T {
    let spinner =
        ProgressBar::new_spinner().with_message(message).with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    work()
}

/// Bakes a file's bytes. `baked` hears the first step's share.
pub fn bake_with_bar(
    model: &Model,
    options: &Options,
    baked: impl Fn(f64) + Sync,
) -> Result<Vec<u8>> {
    let style = ProgressStyle::with_template("{msg:11} {wide_bar} {percent:>3}% {elapsed:>4}")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    // Threads report a little out of order.
    let shown = Mutex::new(("", 0));
    let show = |progress| {
        let (step, share) = match progress {
            Progress::Baking(share) => {
                baked(share);
                ("baking", share)
            }
            Progress::Compressing(share) => ("compressing", share),
        };
        let position = (share * BAR_STEPS as f64) as u64;
        if let Ok(mut shown) = shown.lock()
            && (step != shown.0 || position > shown.1)
        {
            *shown = (step, position);
            bar.set_message(step);
            bar.set_position(position);
        }
    };
    Ok(driftengine_file::bake(model, options, show)?)
}

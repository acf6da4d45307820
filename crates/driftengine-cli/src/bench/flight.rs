//! Flying a camera over a scene, and timing it.

use std::time::{Duration, Instant};

use anyhow::Result;
use driftengine_gpu::{Camera, Detail};
use serde_json::{Value, json};

use super::{
    ballast::Ballast,
    live::Live,
    timing::{Samples, draw, ensure_whole},
};
use crate::{args::BenchArgs, stage::Stage};

/// Times a scene that is all on the GPU, with filler work between its frames.
pub fn resident(
    stage: &mut Stage,
    camera: impl Fn(u32) -> Camera,
    live: &Live<'_>,
    args: &BenchArgs,
) -> Result<Value> {
    stage.renderer.finish_loading()?;
    stage.renderer.render_and_wait(&mut stage.viewport, &camera(0), &stage.target)?;
    let ballast = Ballast::new(&stage.gpu)?;
    let warm_up = args.frames / 2;
    let mut samples = Samples::default();
    // Timing each step slows the frame, so the totals come from a second flight without that.
    for detail in [Detail::Steps, Detail::Stages] {
        stage.renderer.time_passes(&mut stage.viewport, detail);
        for frame in 0..warm_up + args.frames {
            let poses = live.poses(frame);
            ballast.iter().for_each(Ballast::submit);
            let times =
                draw(stage, &camera(frame), detail, |scene| live.step(scene, frame, &poses))?;
            if frame >= warm_up {
                ensure_whole(stage)?;
                samples.add(times);
            }
        }
    }
    let mut line = json!({});
    if live.loading {
        let camera = camera(warm_up + args.frames - 1);
        line = live.load(stage, &camera, args.loading_triangles, ballast.as_ref())?;
    }
    line["slowest_ms"] = samples.ranked(1.0, 1);
    line["median_ms"] = samples.medians();
    line["geometry_bytes"] = stage.renderer.scene().geometry_bytes().into();
    Ok(line)
}

/// Times a cold start, then `frames` frames while pages load, and as many again for each step.
/// `opening` is the time that the file took before there was a stage.
pub fn streaming(
    stage: &mut Stage,
    camera: impl Fn(u32) -> Camera,
    live: &Live<'_>,
    frames: u32,
    opening: Duration,
) -> Result<Value> {
    stage.renderer.render_and_wait(&mut stage.viewport, &camera(0), &stage.target)?;
    let first_picture = opening + stage.opened.elapsed();
    stage.renderer.render_still(&mut stage.viewport, &camera(0), &stage.target)?;
    let settled = opening + stage.opened.elapsed();

    let (mut samples, mut most_bytes) = (Samples::default(), 0);
    let pages_before = stage.renderer.scene().pages_loaded();
    for (detail, first) in [(Detail::Stages, 1), (Detail::Steps, 1 + frames)] {
        stage.renderer.time_passes(&mut stage.viewport, detail);
        for frame in first..first + frames {
            let (poses, started) = (live.poses(frame), Instant::now());
            let mut times =
                draw(stage, &camera(frame), detail, |scene| live.step(scene, frame, &poses))?;
            if detail == Detail::Stages {
                times.insert("frame".into(), started.elapsed().as_secs_f64() * 1e3);
            }
            samples.add(times);
            most_bytes = most_bytes.max(stage.renderer.scene().geometry_bytes());
        }
    }
    ensure_whole(stage)?;
    let scene = stage.renderer.scene();
    scene.streaming_failure().cloned().map_or(Ok(()), Err)?;
    Ok(json!({
        "first_picture_s": first_picture.as_secs_f64(),
        "settled_s": settled.as_secs_f64(),
        "median_ms": samples.medians(),
        "p99_ms": samples.ranked(0.99, 0),
        "worst_ms": samples.ranked(1.0, 0),
        "geometry_bytes": most_bytes,
        "pages_loaded": scene.pages_loaded() - pages_before,
        "short_of_memory": scene.is_short_of_memory(),
    }))
}

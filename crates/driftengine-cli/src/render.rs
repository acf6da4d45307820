//! `drift render`.

use anyhow::{Context, Result};
use driftengine_gpu::{Camera, FrameStats, RenderError};
use indicatif::{ProgressBar, ProgressFinish};

use crate::{args::RenderArgs, info, input::Input, print, stage::Stage, start::Start};

pub fn run(args: &RenderArgs) -> Result<()> {
    // Now, and not after a long render.
    args.output.destination()?;
    let mut input = Input::open_to_draw(args.input.as_deref(), &args.draw, |_| ())?;
    let name = input.name.clone();
    let named = || name.clone();
    let size = args.draw.size_or_default();
    let Start { moment, pose, shot, own_light } =
        Start::new(&input, &args.animation, &args.camera, size).with_context(named)?;
    let mut stage = Stage::new(&args.draw, size, args.output.texture_format(), own_light)?;
    stage.configure(&args.draw, &shot);
    let added = input.add_to(&mut stage.renderer, |_| ()).with_context(named)?;
    if moment.is_some() {
        stage.renderer.scene_mut().set_model_pose(&added, &pose).with_context(named)?;
    }

    let stats = draw(&mut stage, &shot.camera, args.frames).with_context(named)?;
    if stats.overflowed || stats.wishes_pending {
        eprintln!("warning: the picture is not whole yet; it needs more --frames");
    }
    stage.shortfalls(&stats).iter().for_each(|shortfall| eprintln!("warning: {shortfall}"));
    args.output.save(&stage)?;

    if args.json {
        let mut facts = info::facts(&input);
        facts["adapter"] = stage.adapter().into();
        facts["drawn_clusters"] = stats.clusters.into();
        facts["drawn_triangles"] = stats.triangles.into();
        facts["geometry_bytes"] = stage.renderer.scene().geometry_bytes().into();
        print(facts)?;
    }
    Ok(())
}

/// Draws `frames` frames, or until the picture has settled.
fn draw(
    stage: &mut Stage,
    camera: &Camera,
    frames: Option<u32>,
) -> Result<FrameStats, RenderError> {
    let Stage { renderer, viewport, target, .. } = stage;
    let bar = ProgressBar::new(frames.unwrap_or(100).into()).with_finish(ProgressFinish::AndClear);
    let Some(frames) = frames else {
        let progress = |share: f32| bar.set_position((100.0 * share) as u64);
        return renderer.render_still_with(viewport, camera, target, progress);
    };
    let mut draw = || {
        renderer.finish_loading()?;
        let stats = renderer.render_and_wait(viewport, camera, target)?;
        bar.inc(1);
        renderer
            .scene()
            .streaming_failure()
            .cloned()
            .map_or(Ok(stats), |of| Err(RenderError::Streaming(of)))
    };
    (1..frames).try_for_each(|_| draw().map(drop))?;
    draw()
}

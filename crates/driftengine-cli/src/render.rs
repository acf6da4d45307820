//! `drift render`.

use anyhow::{Context, Result};
use driftengine_gpu::{Camera, FrameStats, RenderError, STILL_SAMPLES};
use indicatif::{ProgressBar, ProgressFinish};

use crate::{animation, args::RenderArgs, framing::Shot, info, input::Input, print, stage::Stage};

pub fn run(args: &RenderArgs) -> Result<()> {
    let input = args.input.as_deref().map_or_else(|| Ok(Input::demo()), Input::load)?;
    let named = || input.name.clone();
    let size = args.draw.size.unwrap_or([1280, 720]);
    let moment = animation::moment(&input, &args.animation).with_context(named)?;
    let pose = input.model.pose(moment);
    let shot = Shot::new(&input.model, &pose, &args.view, size).with_context(named)?;
    let own_light = crate::stage::own_light(&input.model, &pose);
    let mut stage = Stage::new(&args.draw, size, args.output.texture_format(), own_light)?;
    stage.light_for(&shot, &args.draw);
    let added = input.add_to(&mut stage.renderer)?;
    if moment.is_some() {
        stage.renderer.scene_mut().set_model_pose(&added, &pose).with_context(named)?;
    }

    let stats = draw(&mut stage, &shot.camera, args.frames).with_context(named)?;
    if stats.overflowed {
        eprintln!("warning: the picture is not whole yet; it needs more --frames");
    }
    if stats.dropped_fragments > 0 {
        eprintln!(
            "warning: {} fragments of blended surfaces are left out, as their buffer can grow no \
             further; try a smaller --size",
            stats.dropped_fragments
        );
    }
    if stats.unshadowed_lights > 0 {
        eprintln!(
            "warning: no shadow map is left for {} of the lights in view, so they shine through \
             walls",
            stats.unshadowed_lights
        );
    }
    if stats.lod_error > args.draw.lod_error as f32 {
        let coarser = stats.lod_error;
        eprintln!("warning: drawn at --lod-error {coarser:.2}, as this device cannot hold more");
    }
    args.output.save(&stage)?;

    if args.json {
        let mut facts = info::facts(&input.model);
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
    renderer.finish_loading()?;
    let expected = frames.unwrap_or(STILL_SAMPLES);
    let bar = ProgressBar::new(expected.into()).with_finish(ProgressFinish::AndClear);
    for frame in 1..=expected {
        let stats = renderer.render_and_wait(viewport, camera, target)?;
        if frames.map_or(viewport.is_settled(), |frames| frame == frames) {
            return Ok(stats);
        }
        bar.inc(1);
    }
    // A queue had to grow, which started the mean again.
    renderer.render_still(viewport, camera, target)
}

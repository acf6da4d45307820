//! `drift render`.

use anyhow::{Context, Result};

use crate::{
    args::RenderArgs,
    framing::Shot,
    info,
    input::{Input, with_spinner},
    print,
    stage::Stage,
};

pub fn run(args: &RenderArgs) -> Result<()> {
    let input = args.input.as_deref().map_or_else(|| Ok(Input::demo()), Input::load)?;
    let named = || input.name.clone();
    let shot = Shot::new(&input.model, &args.view, args.draw.size).with_context(named)?;
    let mut stage = Stage::new(&args.draw, args.output.texture_format())?;
    stage.light_for(&shot, &args.draw);
    input.add_to(&mut stage.renderer)?;

    let Stage { renderer, viewport, target, .. } = &mut stage;
    let draw = || match args.frames {
        None => renderer.render_still(viewport, &shot.camera, target),
        Some(frames) => {
            let mut frame = || renderer.render_and_wait(viewport, &shot.camera, target);
            (1..frames).try_fold(frame()?, |_, _| frame())
        }
    };
    let stats = with_spinner("drawing".into(), draw).with_context(named)?;
    if stats.overflowed {
        eprintln!("warning: the picture is not whole yet; it needs more --frames");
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

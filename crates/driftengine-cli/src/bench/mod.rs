//! `drift bench`.

mod ballast;
mod characters;
mod flight;
mod live;
mod scenes;
mod timing;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use driftengine_gpu::{ClusterMesh, gi::Gi, model::Mesh, wgpu};
use glam::DAffine3;
use live::Live;
pub use scenes::Run;
use serde_json::Value;
use timing::rounded;

use crate::{
    animation::{Actor, Cast},
    args::BenchArgs,
    input::Input,
    picture::Output,
    print,
    progress::with_spinner,
    stage::Stage,
    start::Start,
};

const SIZE: [u32; 2] = [1920, 1080];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn run(args: &BenchArgs) -> Result<()> {
    if let Some(folder) = &args.pictures {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    if !args.runs.is_empty() {
        let mut input = Input::open_with_first_mesh(&args.input)?;
        return grids(&mut input, args).context(input.name);
    }
    let started = Instant::now();
    let mut input = Input::open_to_draw(Some(&args.input), &args.draw, |_| ())?;
    whole_file(&mut input, args, started.elapsed()).context(input.name)
}

fn whole_file(input: &mut Input, args: &BenchArgs, opening: Duration) -> Result<()> {
    let size = args.draw.size.unwrap_or(SIZE);
    let Start { moment, shot, own_light, .. } =
        Start::new(input, &args.animation, &args.camera, size)?;
    let mut stage = Stage::new(&args.draw, size, FORMAT, own_light)?;
    stage.configure(&args.draw, &shot);
    let added = input.add_to(&mut stage.renderer, |_| ())?;
    let touched = added.instances.first().copied();
    let cast = moment.map(|(animation, start)| Cast {
        model: &input.model,
        animation,
        actors: vec![Actor { added, place: DAffine3::IDENTITY, start }],
    });
    let name = args.input.file_stem().unwrap_or_default().to_string_lossy();
    let camera = |frame| shot.orbited(scenes::RADIANS_PER_FRAME * f64::from(frame));
    let line = if input.file.is_some() {
        flight::streaming(
            &mut stage,
            camera,
            &Live { cast, ..Live::default() },
            args.frames,
            opening,
        )?
    } else {
        flight::resident(&mut stage, camera, &Live { cast, touched, ..Live::default() }, args)?
    };
    report(&name, &mut stage, line, args)
}

fn grids(input: &mut Input, args: &BenchArgs) -> Result<()> {
    let source = &mut input.model.meshes.first_mut().context("it has no mesh")?.mesh;
    scenes::normalise(source);
    let mut baked_source = None;

    for run in &args.runs {
        let character = run.has("characters").then(characters::model);
        let (baked, bake_s) = match (&character, baked_source.clone()) {
            (Some(model), _) => bake(&model.meshes[0].mesh)?,
            (None, Some(baked)) => baked,
            (None, None) => baked_source.insert(bake(source)?).clone(),
        };
        let draw = run.draw_args(&args.draw);
        let mut stage = Stage::new(&draw, draw.size.unwrap_or(SIZE), FORMAT, None)?;
        scenes::light(&mut stage.viewport.settings);
        let scene = stage.renderer.scene_mut();
        let mesh = scene.add_mesh(baked)?;
        let materials = vec![scene.add_material(&scenes::material())?; source.slot_count()];
        let mut live = Live { loading: run.has("loading"), ..Live::default() };
        let mut placed = Vec::new();
        for transform in run.grid.transforms() {
            placed.push((scene.add_instance(mesh, &materials, transform)?, transform));
        }
        if let Some(model) = &character {
            live.cast = Some(characters::cast(model, &placed));
        } else if run.has("moving") {
            live.moving = placed;
        }
        if !draw.no_shadows {
            let ground = scene.add_mesh(ClusterMesh::bake(&run.grid.ground())?)?;
            scene.add_instance(ground, &materials, DAffine3::IDENTITY)?;
        }
        let mut line = flight::resident(&mut stage, |frame| run.grid.camera(frame), &live, args)?;
        line["bake_s"] = bake_s.into();
        report(&run.name, &mut stage, line, args)?;
    }
    Ok(())
}

/// Also returns the seconds that it took.
fn bake(mesh: &Mesh) -> Result<(Arc<ClusterMesh>, f64)> {
    let started = Instant::now();
    let baked = with_spinner("baking".into(), || ClusterMesh::bake(mesh))?;
    Ok((Arc::new(baked), rounded(started.elapsed().as_secs_f64())))
}

/// Saves the last picture if that is asked for, and prints `line` with what every run has.
fn report(name: &str, stage: &mut Stage, mut line: Value, args: &BenchArgs) -> Result<()> {
    if let Some(folder) = &args.pictures {
        Output::png(folder.join(format!("drift-{}.png", name.replace('+', "-")))).save(stage)?;
    }
    let stats = stage.viewport.stats().context("no frame was drawn")?;
    line["run"] = name.into();
    line["adapter"] = stage.adapter().into();
    line["drawn_clusters"] = stats.clusters.into();
    line["drawn_triangles"] = stats.triangles.into();
    line["gi_bytes"] = stage.viewport.gi().map_or(0, Gi::bytes).into();
    line["lod_error"] = stats.lod_error.into();
    Ok(print(line)?)
}

//! `drift bench`.

mod ballast;
mod scenes;

use std::{collections::BTreeMap, sync::Arc, time::Instant};

use anyhow::{Context, Result, ensure};
use driftengine_gpu::{Camera, ClusterMesh, Detail, readback, wgpu};
use glam::DAffine3;
pub use scenes::Run;
use serde_json::{Value, json};

use crate::{
    args::BenchArgs,
    framing::Shot,
    input::{Input, with_spinner},
    picture::Output,
    print,
    stage::Stage,
};

const SIZE: [u32; 2] = [1920, 1080];
const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

pub fn run(args: &BenchArgs) -> Result<()> {
    let mut input = Input::load(&args.input)?;
    let name = input.name.clone();
    let result =
        if args.runs.is_empty() { whole_file(&input, args) } else { grids(&mut input, args) };
    result.context(name)
}

fn whole_file(input: &Input, args: &BenchArgs) -> Result<()> {
    let shot = Shot::new(&input.model, &args.view, args.draw.size.unwrap_or(SIZE))?;
    let mut stage = Stage::new(&args.draw, args.draw.size.unwrap_or(SIZE), FORMAT)?;
    stage.light_for(&shot, &args.draw);
    stage.renderer.scene_mut().add_model(&input.model)?;
    let name = args.input.file_stem().unwrap_or_default().to_string_lossy();
    let camera = |frame| shot.orbited(scenes::RADIANS_PER_FRAME * f64::from(frame));
    Ok(print(measure(&name, &mut stage, camera, args)?)?)
}

fn grids(input: &mut Input, args: &BenchArgs) -> Result<()> {
    let source = &mut input.model.meshes.first_mut().context("it has no mesh")?.mesh;
    scenes::normalise(source);
    let started = Instant::now();
    let baked = Arc::new(with_spinner("baking".into(), || ClusterMesh::bake(source))?);
    let bake_s = rounded(started.elapsed().as_secs_f64());

    for run in &args.runs {
        let draw = run.draw_args(&args.draw);
        let mut stage = Stage::new(&draw, draw.size.unwrap_or(SIZE), FORMAT)?;
        scenes::light(&mut stage.viewport.settings);
        let scene = stage.renderer.scene_mut();
        let mesh = scene.add_mesh(baked.clone())?;
        let materials = vec![scene.add_material(&scenes::material())?; source.slot_count()];
        for transform in run.grid.transforms() {
            scene.add_instance(mesh, &materials, transform)?;
        }
        if !draw.no_shadows {
            let ground = scene.add_mesh(ClusterMesh::bake(&run.grid.ground())?)?;
            scene.add_instance(ground, &materials, DAffine3::IDENTITY)?;
        }
        let mut line = measure(&run.name, &mut stage, |frame| run.grid.camera(frame), args)?;
        line["bake_s"] = bake_s.into();
        print(line)?;
    }
    Ok(())
}

fn measure(
    name: &str,
    stage: &mut Stage,
    camera: impl Fn(u32) -> Camera,
    args: &BenchArgs,
) -> Result<Value> {
    stage.renderer.finish_loading()?;
    let mut stats =
        stage.renderer.render_and_wait(&mut stage.viewport, &camera(0), &stage.target)?;
    let ballast = ballast::Ballast::new(&stage.gpu)?;
    let warm_up = args.frames / 2;
    let mut samples = BTreeMap::<String, Vec<f64>>::new();
    // Timing each step slows the frame, so the totals come from a second flight without that.
    for detail in [Detail::Steps, Detail::Stages] {
        stage.renderer.time_passes(&mut stage.viewport, detail);
        for frame in 0..warm_up + args.frames {
            ballast.iter().for_each(ballast::Ballast::submit);
            let times = draw(stage, &camera(frame), detail)?;
            stats = stage.viewport.stats().unwrap_or(stats);
            if frame >= warm_up {
                ensure!(!stats.overflowed, "a work queue overflowed, so the times mean nothing");
                times.into_iter().for_each(|(name, ms)| samples.entry(name).or_default().push(ms));
            }
        }
    }
    if let Some(folder) = &args.pictures {
        Output::png(folder.join(format!("drift-{}.png", name.replace('+', "-")))).save(stage)?;
    }

    let median = |(name, mut times): (String, Vec<f64>)| {
        times.sort_by(f64::total_cmp);
        (name, rounded(times[times.len() / 2]))
    };
    Ok(json!({
        "run": name,
        "median_ms": samples.into_iter().map(median).collect::<BTreeMap<_, _>>(),
        "adapter": stage.adapter(),
        "drawn_clusters": stats.clusters,
        "drawn_triangles": stats.triangles,
        "geometry_bytes": stage.renderer.scene().geometry_bytes(),
        "lod_error": stats.lod_error,
    }))
}

/// Draws one frame, waits for it, and returns its milliseconds by name.
fn draw(stage: &mut Stage, camera: &Camera, detail: Detail) -> Result<BTreeMap<String, f64>> {
    let started = Instant::now();
    let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
    stage.renderer.render(&mut encoder, &mut stage.viewport, camera, &stage.target)?;
    stage.gpu.queue.submit([encoder.finish()]);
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

fn rounded(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

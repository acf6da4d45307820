//! `drift info`.

use anyhow::Result;
use driftengine_gpu::model::Model;
use serde_json::{Value, json};

use crate::{animation, args::InfoArgs, input::Input, print};

pub fn run(args: &InfoArgs) -> Result<()> {
    let model = Input::load(&args.input)?.model;
    let facts = facts(&model);
    if args.json {
        return Ok(print(facts)?);
    }
    for key in ["triangles", "instances", "meshes", "materials", "cameras"] {
        print(format_args!("{key:<10} {}", facts[key]))?;
    }
    for (label, animation) in animation::labels(&model.animations).zip(&model.animations) {
        print(format_args!("{:<10} {label} ({:.3} s)", "animation", animation.duration()))?;
    }
    let bounds = &facts["bounds"];
    Ok(print(format_args!("{:<10} {} to {}", "bounds", bounds["min"], bounds["max"]))?)
}

pub fn facts(model: &Model) -> Value {
    let bounds = model.bounds();
    let animations =
        model.animations.iter().map(|of| json!({ "name": of.name, "seconds": of.duration() }));
    json!({
        "triangles": model.triangles(),
        "instances": model.instances().len(),
        "meshes": model.meshes.len(),
        "materials": model.materials.len(),
        "cameras": model.placed_cameras().len(),
        "animations": animations.collect::<Value>(),
        "bounds": bounds.map(|b| json!({ "min": b.min.to_array(), "max": b.max.to_array() })),
    })
}

//! `drift info`.

use anyhow::{Context, Result};
use serde_json::{Value, json};

use crate::{animation, args::InfoArgs, input::Input, print, progress::with_spinner};

pub fn run(args: &InfoArgs) -> Result<()> {
    let input = Input::open(&args.input)?;
    if let Some(file) = input.file.as_ref().filter(|_| args.check) {
        let check = || pollster::block_on(file.check());
        with_spinner(format!("checking {}", input.name), check).context(input.name.clone())?;
    }
    let (model, facts) = (&input.model, facts(&input));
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

pub fn facts(input: &Input) -> Value {
    let (model, bounds) = (&input.model, input.model.bounds());
    let animations =
        model.animations.iter().map(|of| json!({ "name": of.name, "seconds": of.duration() }));
    json!({
        "triangles": input.triangles(),
        "instances": model.instances().len(),
        "meshes": model.meshes.len(),
        "materials": model.materials.len(),
        "cameras": model.placed_cameras().len(),
        "animations": animations.collect::<Value>(),
        "bounds": bounds.map(|b| json!({ "min": b.min.to_array(), "max": b.max.to_array() })),
    })
}

//! Animations of the nodes that are kept.

use driftengine_model::{Animation, Channel, Interpolation, Keyframes};
use glam::{DQuat, DVec3};
use serde::Deserialize;

use super::accessor::Accessor;
use super::data::Data;
use super::scene::Kept;
use super::schema::item;
use crate::context::Context;
use crate::error::{Cause, malformed};

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Source {
    name: String,
    channels: Vec<Link>,
    samplers: Vec<Sampler>,
}

#[derive(Deserialize)]
struct Link {
    sampler: usize,
    target: Target,
}

#[derive(Deserialize)]
struct Target {
    node: Option<usize>,
    path: String,
}

#[derive(Deserialize)]
struct Sampler {
    input: usize,
    output: usize,
    interpolation: Option<String>,
}

/// Every animation, even one with no channel left, so that they keep the file's numbers.
pub(super) fn read(
    data: &Data,
    kept: &Kept,
    context: &mut Context,
) -> Result<Vec<Animation>, Cause> {
    let mut animations = Vec::new();
    for (index, source) in data.document.animations.iter().enumerate() {
        let mut channels = Vec::new();
        for (at, link) in source.channels.iter().enumerate() {
            let channel = channel(data, kept, source, link, context)
                .map_err(|cause| cause.within(format!("animation {index}, channel {at}")))?;
            channels.extend(channel);
        }
        animations.push(Animation { name: source.name.clone(), channels });
    }
    Ok(animations)
}

fn channel(
    data: &Data,
    kept: &Kept,
    source: &Source,
    link: &Link,
    context: &mut Context,
) -> Result<Option<Channel>, Cause> {
    let path = link.target.path.as_str();
    let ("translation" | "rotation" | "scale" | "weights", Some(target)) = (path, link.target.node)
    else {
        context.leave_out("animations of anything but a node's transform and morph weights");
        return Ok(None);
    };
    let mesh = item(&data.document.nodes, target, "node")?.mesh;
    let Some(node) = kept.in_model(target) else { return Ok(None) };
    let sampler = item(&source.samplers, link.sampler, "sampler")?;
    let interpolation = match sampler.interpolation.as_deref() {
        Some("STEP") => Interpolation::Step,
        Some("LINEAR") | None => Interpolation::Linear,
        Some("CUBICSPLINE") => Interpolation::CubicSpline,
        Some(other) => return Err(malformed!("`{other}` is not an interpolation")),
    };
    let input = Accessor::open(data, sampler.input, 1..=1)?;
    let times = elements(data, &input, |[time]| time)?;
    let count = times.len() * interpolation.values_per_key();
    let output = |width, count| {
        Accessor::open(data, sampler.output, width..=width)?.with_count("its output", count)
    };
    let values = match path {
        "translation" => {
            Keyframes::Translation(elements(data, &output(3, count)?, DVec3::from_array)?)
        }
        "rotation" => Keyframes::Rotation(elements(data, &output(4, count)?, DQuat::from_array)?),
        "scale" => Keyframes::Scale(elements(data, &output(3, count)?, DVec3::from_array)?),
        _ => {
            let mesh = mesh.and_then(|mesh| data.document.meshes.get(mesh));
            let targets = mesh.map_or(0, |mesh| mesh.target_count());
            if targets == 0 {
                return Ok(None);
            }
            let output = output(1, count.saturating_mul(targets))?;
            Keyframes::Weights(elements(data, &output, |[weight]| weight as f32)?)
        }
    };
    let channel = Channel { node, interpolation, times, values };
    channel.validate().map_err(|error| malformed!("{error}"))?;
    Ok(Some(channel))
}

fn elements<const N: usize, T>(
    data: &Data,
    accessor: &Accessor,
    convert: impl Fn([f64; N]) -> T,
) -> Result<Vec<T>, Cause> {
    data.budget.spend(accessor.count, size_of::<T>())?;
    Ok((0..accessor.count).map(|at| convert(accessor.get(at).map(f64::from))).collect())
}

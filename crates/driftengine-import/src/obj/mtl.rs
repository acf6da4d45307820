//! MTL material libraries. Any fault in one is a warning, since the model draws without it.

use std::collections::{HashMap, HashSet};

use driftengine_model::Material;
use glam::Vec3;

use crate::context::Context;
use crate::error::{Cause, malformed};
use crate::text::{self, LineError, Words};

/// The material of each name. Those that no library defines are `plain`.
pub(super) fn materials(
    names: &[String],
    libraries: &[String],
    plain: Material,
    context: &mut Context,
) -> Vec<Material> {
    let mut defined = HashMap::new();
    let mut all_read = true;
    let mut seen = HashSet::new();
    for library in libraries.iter().filter(|&library| seen.insert(library)) {
        let read = context.read_companion(library).and_then(|bytes| {
            parse(text::without_bom(&bytes), plain, context).map_err(|cause| cause.within(library))
        });
        match read {
            Ok(materials) => defined.extend(materials),
            Err(cause) => {
                context.warn(format!("{cause}; its materials are left out"));
                all_read = false;
            }
        }
    }
    let undefined = names.iter().find(|&name| !name.is_empty() && !defined.contains_key(name));
    if let Some(name) = undefined.filter(|_| all_read) {
        context.leave_out(&format!("materials that no library defines, such as `{name}`,"));
    }
    names.iter().map(|name| defined.get(name).copied().unwrap_or(plain)).collect()
}

fn parse(
    file: &[u8],
    plain: Material,
    context: &mut Context,
) -> Result<Vec<(String, Material)>, Cause> {
    let mut entries: Vec<Entry> = Vec::new();
    for line in text::lines(file) {
        let mut words = Words(line);
        let keyword = words.next().unwrap_or_default().to_ascii_lowercase();
        if keyword == b"newmtl" {
            entries.push(Entry { name: words.name(), material: plain, roughness: None });
        } else if keyword.starts_with(b"map_") || keyword == b"bump" || keyword == b"norm" {
            context.leave_out("textures");
        } else if let Some(entry) = entries.last_mut() {
            entry.set(&keyword, words).map_err(|cause| LineError { line, cause }.locate(file))?;
        }
    }
    let finish = |Entry { name, material, roughness }| {
        (name, Material { roughness: roughness.unwrap_or(material.roughness), ..material })
    };
    Ok(entries.into_iter().map(finish).collect())
}

struct Entry {
    name: String,
    material: Material,
    /// `Pr`, which wins over `Ns` whichever comes first.
    roughness: Option<f32>,
}

impl Entry {
    /// `Tr` is ignored: programs disagree on whether 1 is clear or opaque.
    fn set(&mut self, keyword: &[u8], mut words: Words) -> Result<(), Cause> {
        let material = &mut self.material;
        match keyword {
            b"kd" => material.base_color = color(words)?.extend(material.base_color.w),
            b"ke" => material.emissive = color(words)?,
            b"d" => material.base_color.w = factor(&mut words)?.min(1.0),
            b"pm" => material.metalness = factor(&mut words)?.min(1.0),
            b"pr" => self.roughness = Some(factor(&mut words)?.min(1.0)),
            // A Blinn-Phong exponent n matches a lobe of width sqrt(2 / (n + 2)), and that width
            // is the square of perceptual roughness.
            b"ns" => material.roughness = (2.0 / (factor(&mut words)? + 2.0)).powf(0.25),
            _ => {}
        }
        Ok(())
    }
}

/// Three channels, or one for a grey.
fn color(mut words: Words) -> Result<Vec3, Cause> {
    let red = factor(&mut words)?;
    if words.is_finished() {
        return Ok(Vec3::splat(red));
    }
    Ok(Vec3::new(red, factor(&mut words)?, factor(&mut words)?))
}

fn factor(words: &mut Words) -> Result<f32, Cause> {
    match words.number()? as f32 {
        value if value.is_finite() => Ok(value.max(0.0)),
        value => Err(malformed!("expected a finite number, found {value}")),
    }
}

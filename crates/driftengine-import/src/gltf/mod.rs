//! glTF 2.0 and GLB: the default scene's geometry, material factors and cameras.

mod accessor;
mod container;
mod data;
#[cfg(feature = "draco")]
mod draco;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod primitive;
mod scene;
mod schema;
mod support;

use driftengine_model::{Model, Node};
use rayon::prelude::*;
use serde::de::DeserializeOwned;

use crate::context::Context;
use crate::error::{Cause, malformed};
use crate::text;
use data::Data;
use schema::Document;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Result<Model, Cause> {
    let (json, binary) = container::split(bytes)?;
    support::check(&parse(json)?, context)?;
    let document: Document = parse(json)?;
    support::warn_of_omissions(&document, context);

    let buffers = container::buffers(&document, binary, context)?;
    let data = Data::new(&document, &buffers, json.len())?;
    let mut model = Model {
        nodes: scene::nodes(&data)?,
        cameras: scene::cameras(&document)?,
        materials: document.materials.iter().map(material::Material::factors).collect(),
        ..Model::default()
    };
    add_meshes(&mut model, &data)?;
    // Primitives with no material name the one past the file's own.
    if model.meshes.iter().any(|mesh| mesh.materials.contains(&document.materials.len())) {
        model.materials.push(material::Material::default().factors());
    }
    Ok(model)
}

fn parse<T: DeserializeOwned>(json: &[u8]) -> Result<T, Cause> {
    serde_json::from_str(&String::from_utf8_lossy(text::without_bom(json)))
        .map_err(|error| malformed!("invalid glTF: {error}"))
}

/// Reads the meshes that the nodes use, keeps those with triangles, and renumbers them.
fn add_meshes(model: &mut Model, data: &Data) -> Result<(), Cause> {
    let mut used: Vec<usize> = model.nodes.iter().filter_map(|node| node.mesh).collect();
    used.sort_unstable();
    used.dedup();
    let meshes: Vec<_> = used.par_iter().map(|&index| mesh::read(data, index)).collect();

    let mut renumbered = vec![None; data.document.meshes.len()];
    for (index, mesh) in used.into_iter().zip(meshes) {
        let mesh = mesh?;
        if !mesh.mesh.indices.is_empty() {
            renumbered[index] = Some(model.meshes.len());
            model.meshes.push(mesh);
        }
    }
    for Node { mesh, .. } in &mut model.nodes {
        *mesh = mesh.and_then(|index| renumbered[index]);
    }
    Ok(())
}

//! glTF 2.0 and GLB: the default scene's geometry, materials, lights, cameras and animations.

mod accessor;
mod animation;
mod container;
mod data;
#[cfg(feature = "draco")]
mod draco;
mod influence;
mod json;
mod light;
mod look;
mod material;
mod mesh;
#[cfg(feature = "meshopt")]
mod meshopt;
mod primitive;
mod scene;
mod schema;
mod skin;
mod support;
mod texture;
mod uri;

use std::collections::BTreeSet;

use driftengine_model::{Model, Node};
use rayon::prelude::*;

use crate::context::Context;
use crate::error::Cause;
use crate::images::Images;
use container::Buffers;
use data::Data;
use look::Look;
use primitive::Mode;
use schema::Document;

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Result<Model, Cause> {
    let (json, binary) = container::split(bytes)?;
    support::check(&json::parse(json)?, context)?;
    let document: Document = json::parse(json)?;
    support::warn_of_omissions(&document, context);

    let buffers = Buffers::load(&document, binary, &context.finder)?;
    let data = Data::new(&document, &buffers, json.len())?;
    let (nodes, kept) = scene::nodes(&data)?;
    let mut model = Model {
        nodes,
        cameras: scene::cameras(&document, context)?,
        animations: animation::read(&data, &kept, context)?,
        ..Model::default()
    };
    document.extensions.lights.add_to(&mut model, context)?;

    let meshes: BTreeSet<usize> = model.nodes.iter().filter_map(|node| node.mesh).collect();
    let mut images = Images::default();
    let looks = look::read(&data, &drawn_materials(&document, &meshes), &mut images, context);
    add_meshes(&mut model, &data, meshes, &looks)?;
    skin::add_to(&mut model, &data, &kept)?;
    model.materials = looks.iter().map(|look| look.material).collect();
    // Primitives with no material name the one past the file's own.
    if !model.meshes.iter().any(|mesh| mesh.materials.contains(&document.materials.len())) {
        model.materials.pop();
    }
    images.give_to(&mut model);
    Ok(model)
}

fn drawn_materials(document: &Document, meshes: &BTreeSet<usize>) -> BTreeSet<usize> {
    let meshes = meshes.iter().filter_map(|&index| document.meshes.get(index));
    (meshes.flat_map(|mesh| &mesh.primitives))
        .filter(|primitive| Mode::of(primitive).is_ok_and(Mode::has_triangles))
        .filter_map(|primitive| primitive.material)
        .collect()
}

/// Reads the meshes that the nodes use, keeps those with triangles, and renumbers them.
fn add_meshes(
    model: &mut Model,
    data: &Data,
    used: BTreeSet<usize>,
    looks: &[Look],
) -> Result<(), Cause> {
    let skinned: BTreeSet<usize> =
        model.nodes.iter().filter_map(|node| node.skin.and(node.mesh)).collect();
    let read = |index: &usize| mesh::read(data, *index, looks, skinned.contains(index));
    let meshes: Vec<_> = used.par_iter().map(read).collect();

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

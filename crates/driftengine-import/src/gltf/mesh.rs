//! A glTF mesh's primitives, merged into one mesh with a slot for each material.

use driftengine_model::{Mesh, ModelMesh};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::data::Data;
use super::look::Look;
use super::primitive;
use super::schema::{Primitive, item};
use crate::error::Cause;
use crate::limits::{check_slot, check_vertex_count};

/// A primitive with no material takes the index one past the document's materials.
pub(super) fn read(data: &Data, index: usize, looks: &[Look]) -> Result<ModelMesh, Cause> {
    let materials = &data.document.materials;
    let source = item(&data.document.meshes, index, "mesh")?;
    let read = |primitive: &Primitive| {
        if let Some(material) = primitive.material {
            item(materials, material, "material")?;
        }
        let material = primitive.material.unwrap_or(materials.len());
        let part = primitive::read(data, primitive, &source.weights, &looks[material])?;
        Ok::<_, Cause>((part, material))
    };
    let parts: Vec<_> = source.primitives.par_iter().map(read).collect();

    let mut merged = ModelMesh { name: source.name.clone(), ..ModelMesh::default() };
    let mut slot_of = FxHashMap::default();
    let mut slots = Vec::new();
    for (at, part) in parts.into_iter().enumerate() {
        let (part, material) =
            part.map_err(|cause| cause.within(format!("mesh {index}, primitive {at}")))?;
        if part.indices.is_empty() {
            continue;
        }
        let slot = *slot_of.entry(material).or_insert_with(|| {
            merged.materials.push(material);
            merged.materials.len() - 1
        });
        append(&mut merged.mesh, part)?;
        slots.resize(merged.mesh.triangle_count(), check_slot(slot)?);
    }
    merged.mesh.material_slots = (merged.materials.len() > 1).then_some(slots);
    Ok(merged)
}

fn append(mesh: &mut Mesh, part: Mesh) -> Result<(), Cause> {
    if mesh.positions.is_empty() {
        *mesh = part;
        return Ok(());
    }
    let (before, after) = (mesh.positions.len(), mesh.positions.len() + part.positions.len());
    check_vertex_count(after)?;
    mesh.indices.extend(part.indices.iter().map(|index| index + before as u32));
    mesh.positions.extend(part.positions);
    // The fillers mean the same as absence, so no primitive's look depends on another.
    append_attribute(&mut mesh.normals, part.normals, before, after, Vec3::ZERO);
    append_attribute(&mut mesh.colors, part.colors, before, after, Vec4::ONE);
    append_attribute(&mut mesh.tangents, part.tangents, before, after, Vec4::ZERO);
    for (whole, part) in mesh.uvs.iter_mut().zip(part.uvs) {
        append_attribute(whole, part, before, after, Vec2::ZERO);
    }
    mesh.flat_shaded |= part.flat_shaded;
    Ok(())
}

fn append_attribute<T: Copy>(
    whole: &mut Option<Vec<T>>,
    part: Option<Vec<T>>,
    before: usize,
    after: usize,
    filler: T,
) {
    match (whole, part) {
        (whole, Some(part)) => whole.get_or_insert_with(|| vec![filler; before]).extend(part),
        (Some(whole), None) => whole.resize(after, filler),
        (None, None) => {}
    }
}

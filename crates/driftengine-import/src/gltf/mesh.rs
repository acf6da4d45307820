//! A glTF mesh's primitives, merged into one mesh with a slot for each material.

use driftengine_model::{Mesh, ModelMesh, MorphTarget};
use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::data::Data;
use super::look::Look;
use super::primitive;
use super::schema::{Primitive, item};
use crate::distinct::Distinct;
use crate::error::Cause;
use crate::limits::{check_slot, check_vertex_count};

/// A primitive with no material takes the index one past the document's materials. Joints
/// are read only if the mesh is `skinned` by some node.
pub(super) fn read(
    data: &Data,
    index: usize,
    looks: &[Look],
    skinned: bool,
) -> Result<ModelMesh, Cause> {
    let materials = &data.document.materials;
    let source = item(&data.document.meshes, index, "mesh")?;
    let read = |primitive: &Primitive| {
        if let Some(material) = primitive.material {
            item(materials, material, "material")?;
        }
        let material = primitive.material.unwrap_or(materials.len());
        let part = primitive::read(data, primitive, &looks[material], skinned)?;
        Ok::<_, Cause>((part, material))
    };
    let parts: Vec<_> = source.primitives.par_iter().map(read).collect();

    let (mut mesh, mut slots, mut used) = (Mesh::default(), Vec::new(), Distinct::new());
    for (at, part) in parts.into_iter().enumerate() {
        let (part, material) =
            part.map_err(|cause| cause.within(format!("mesh {index}, primitive {at}")))?;
        if part.indices.is_empty() {
            continue;
        }
        append(data, &mut mesh, part)?;
        slots.resize(mesh.triangle_count(), check_slot(used.number(material))?);
    }
    let materials = used.into_values();
    mesh.material_slots = (materials.len() > 1).then_some(slots);
    Ok(ModelMesh { name: source.name.clone(), mesh, materials })
}

fn append(data: &Data, mesh: &mut Mesh, part: Mesh) -> Result<(), Cause> {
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
    append_attribute(&mut mesh.joints, part.joints, before, after, [0; 4]);
    append_attribute(&mut mesh.weights, part.weights, before, after, Vec4::ZERO);
    mesh.flat_shaded |= part.flat_shaded;

    let targets = mesh.morph_targets.len().max(part.morph_targets.len());
    data.budget.spend(targets - mesh.morph_targets.len(), before * primitive::TARGET_BYTES)?;
    data.budget
        .spend(targets - part.morph_targets.len(), (after - before) * primitive::TARGET_BYTES)?;
    mesh.morph_targets.resize_with(targets, MorphTarget::default);
    let mut parts = part.morph_targets.into_iter();
    for whole in &mut mesh.morph_targets {
        let part = parts.next().unwrap_or_default();
        whole.positions.resize(before, Vec3::ZERO);
        whole.positions.extend(part.positions);
        whole.positions.resize(after, Vec3::ZERO);
        append_attribute(&mut whole.normals, part.normals, before, after, Vec3::ZERO);
    }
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

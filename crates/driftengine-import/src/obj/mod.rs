//! Wavefront OBJ. All objects and groups become one mesh, with a slot for each material.

mod mtl;
mod statement;

use driftengine_model::Model;
use glam::Vec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::context::Context;
use crate::error::Cause;
use crate::limits::{check_slot, check_vertex_count};
use crate::surface::Surface;
use crate::text;
use statement::{Counts, NO_NORMAL, Piece};

pub(crate) fn read(bytes: &[u8], context: &mut Context) -> Result<Model, Cause> {
    let mut pieces = parse(text::without_bom(bytes))?;
    for things in pieces.iter().flat_map(|piece| &piece.left_out) {
        context.leave_out(things);
    }
    let slots = Slots::assign(&pieces)?;
    let libraries: Vec<String> = pieces.iter().flat_map(|piece| piece.libraries.clone()).collect();
    let (normals, corner_normals) = join_normals(&mut pieces);

    let mut surface = Surface::join(pieces.into_iter().map(|piece| piece.surface).collect());
    if !corner_normals.is_empty() {
        split_by_normal(&mut surface, &normals, &corner_normals)?;
    }
    let mut model = surface.into_model(context)?;
    if !slots.names.is_empty() {
        let plain = model.materials[0];
        model.materials = mtl::materials(&slots.names, &libraries, plain, context);
        model.meshes[0].materials = (0..slots.names.len()).collect();
        model.meshes[0].mesh.material_slots = (slots.names.len() > 1).then_some(slots.by_triangle);
    }
    Ok(model)
}

/// Counts the vertices first, so that each chunk can resolve negative indices by itself.
fn parse(file: &[u8]) -> Result<Vec<Piece>, Cause> {
    let chunks = text::chunks(file, |line| !line.ends_with(b"\\"));
    let counts: Vec<Counts> = chunks.par_iter().map(|chunk| Counts::of(chunk)).collect();
    let mut total = Counts::default();
    let mut before = Vec::new();
    for count in counts {
        before.push(total);
        total.positions += count.positions;
        total.normals += count.normals;
    }
    check_vertex_count(total.positions.max(total.normals))?;
    let pieces = chunks.par_iter().zip(before).map(|(chunk, at)| Piece::parse(chunk, at, total));
    text::gather(pieces.collect(), file)
}

/// The materials that faces use, in the order of first use.
#[derive(Default)]
struct Slots {
    /// Empty for the faces before any `usemtl`.
    names: Vec<String>,
    by_triangle: Vec<u16>,
}

impl Slots {
    fn assign(pieces: &[Piece]) -> Result<Self, Cause> {
        let mut slots = Self::default();
        let mut by_name = FxHashMap::default();
        let mut paint_until = |end: usize, name| {
            if end > slots.by_triangle.len() {
                let slot = *by_name.entry(name).or_insert_with(|| {
                    slots.names.push(String::from(name));
                    slots.names.len() - 1
                });
                slots.by_triangle.resize(end, check_slot(slot)?);
            }
            Ok::<_, Cause>(())
        };
        let (mut current, mut triangles) = ("", 0);
        for piece in pieces {
            for (triangle, name) in &piece.material_changes {
                paint_until(triangles + triangle, current)?;
                current = name;
            }
            triangles += piece.surface.faces.indices.len() / 3;
        }
        paint_until(triangles, current)?;
        Ok(slots)
    }
}

/// The file's normals, and which one each index takes. That is empty if no face has any.
fn join_normals(pieces: &mut [Piece]) -> (Vec<Vec3>, Vec<u32>) {
    let (mut normals, mut corner_normals) = (Vec::new(), Vec::new());
    if pieces.iter().any(|piece| !piece.corner_normals.is_empty()) {
        for piece in pieces {
            piece.corner_normals.resize(piece.surface.faces.indices.len(), NO_NORMAL);
            corner_normals.extend(std::mem::take(&mut piece.corner_normals));
            normals.extend(std::mem::take(&mut piece.normals));
        }
    }
    (normals, corner_normals)
}

/// Gives each vertex the first normal that it is used with, and copies it for every other.
fn split_by_normal(
    surface: &mut Surface,
    normals: &[Vec3],
    corner_normals: &[u32],
) -> Result<(), Cause> {
    let Surface { positions, colors, faces, .. } = surface;
    let mut normal_of = vec![None; positions.len()];
    let mut copies = FxHashMap::default();
    for (index, &normal) in faces.indices.iter_mut().zip(corner_normals) {
        let vertex = *index as usize;
        if *normal_of[vertex].get_or_insert(normal) != normal {
            let next = check_vertex_count(positions.len())?;
            *index = *copies.entry((*index, normal)).or_insert_with(|| {
                positions.push(positions[vertex]);
                colors.extend(colors.get(vertex).copied());
                normal_of.push(Some(normal));
                next
            });
        }
    }
    let look_up = |normal: Option<u32>| normals.get(normal? as usize).copied();
    surface.normals = normal_of.into_iter().map(|at| look_up(at).unwrap_or(Vec3::ZERO)).collect();
    Ok(())
}

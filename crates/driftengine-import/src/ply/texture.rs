//! The textures that MeshLab and scanners name in a comment.

use driftengine_model::{Material, Model, Texture};
use glam::{Vec2, Vec4};

use super::record::Piece;
use crate::companion::Source;
use crate::context::Context;
use crate::distinct::Distinct;
use crate::error::Cause;
use crate::images::Images;
use crate::limits::check_slot;
use crate::surface::{self, Surface};

/// The surface, with a material for each of the `files` that it uses.
pub(super) fn into_model(
    pieces: Vec<Piece>,
    files: &[String],
    context: &mut Context,
) -> Result<Model, Cause> {
    let Piece { mut surface, corner_uvs, mut texture_numbers } = join(pieces);
    if files.is_empty() || surface.faces.indices.is_empty() {
        return surface.into_model(context);
    }
    if corner_uvs.is_empty() && surface.uvs.is_empty() {
        context.warn("textures are left out: there are no texture coordinates");
        return surface.into_model(context);
    }
    texture_numbers.resize(surface.faces.indices.len() / 3, 0);
    let mut used = Distinct::new();
    let mut slots = Vec::with_capacity(texture_numbers.len());
    for run in texture_numbers.chunk_by(i32::eq) {
        // MeshLab gives -1 to a face with no texture.
        let file = usize::try_from(run[0]).ok().and_then(|number| files.get(number));
        slots.resize(slots.len() + run.len(), check_slot(used.number(file))?);
    }
    let mut images = Images::default();
    let materials = materials(&used.into_values(), &surface, &mut images, context);

    if materials.iter().all(|material| material.base_color_texture.is_none()) {
        surface.uvs.clear();
        return surface.into_model(context);
    }
    if !corner_uvs.is_empty() {
        let vertices =
            surface.split(corner_uvs.iter().map(|uv| uv.to_array().map(f32::to_bits)))?;
        let uv = |bits: Option<[u32; 2]>| Vec2::from(bits.unwrap_or_default().map(f32::from_bits));
        surface.uvs = vertices.into_iter().map(uv).collect();
    }
    let mut model = surface.into_model(context)?;
    surface::dress(&mut model, materials, slots, images);
    Ok(model)
}

fn materials(
    files: &[Option<&String>],
    surface: &Surface,
    images: &mut Images,
    context: &mut Context,
) -> Vec<Material> {
    let request =
        |file: &&String| (format!("`{file}`"), context.finder.search(file).map(Source::File));
    let requests = files.iter().flatten().map(request).collect();
    let mut loaded = images.load(requests, context).into_iter();
    let plain = surface::plain_material(!surface.colors.is_empty());
    let material = |file: &Option<_>| match file.and_then(|_| loaded.next()?).map(Texture::new) {
        None => plain,
        base_color_texture => Material { base_color: Vec4::ONE, base_color_texture, ..plain },
    };
    files.iter().map(material).collect()
}

fn join(pieces: Vec<Piece>) -> Piece {
    let (mut corner_uvs, mut texture_numbers) = (Vec::new(), Vec::new());
    let (mut surfaces, mut start) = (Vec::new(), 0);
    for piece in pieces {
        if !piece.corner_uvs.is_empty() {
            corner_uvs.resize(start, Vec2::ZERO);
            corner_uvs.extend(piece.corner_uvs);
        }
        if !piece.texture_numbers.is_empty() {
            texture_numbers.resize(start / 3, 0);
            texture_numbers.extend(piece.texture_numbers);
        }
        start += piece.surface.faces.indices.len();
        surfaces.push(piece.surface);
    }
    Piece { surface: Surface::join(surfaces), corner_uvs, texture_numbers }
}

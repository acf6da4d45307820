//! Cuts a simplified surface into the next level's clusters.

use super::Part;
use super::layer::Layer;
use super::samples::Cells;
use super::shading::Fit;
use super::surface::{NONE, Surface};
use crate::bake::column::{Column, Kind};
use crate::bake::patch::{Patch, Vertex};
use crate::bake::split::{Item, Uncut};
use crate::branchless::push_if;

/// The living faces as parts, with up to `3 * bands²` samples a face.
pub(super) fn into_parts(surface: &Surface, fit: &Fit, bands: usize) -> Vec<Part> {
    let (columns, cells) = (columns(surface), Cells::new(surface, fit, bands));
    uncut(surface, &fit.faces, &columns).split(|patch: Patch, items: &[Item]| {
        let numbers = items.iter().map(|item| item.triangle as usize);
        let faces = numbers.clone().map(|number| fit.faces[number]);
        let mut strays = vec![0.0; patch.vertices.len()];
        for (corners, face) in patch.triangles.iter().zip(faces.clone()) {
            for (&vertex, point) in corners.iter().zip(surface.faces[face].points) {
                strays[usize::from(vertex)] = surface.points[point as usize].stray;
            }
        }
        let carry = |layer: &Layer| layer.carry(surface, faces.clone(), &patch, bands);
        let carried = surface.layers.iter().map(carry).collect();
        Part { patch, strays, carried, samples: cells.samples(numbers) }
    })
}

fn uncut<'a>(surface: &Surface, faces: &[usize], columns: &'a [Column]) -> Uncut<'a> {
    let (mut numbers, mut used) = (vec![NONE; surface.wedges.len()], Vec::new());
    let mut number = |wedge: u32| {
        let (number, next) = (&mut numbers[wedge as usize], used.len() as u32);
        push_if(&mut used, wedge, *number == NONE);
        *number = next.min(*number);
        *number
    };
    let wedges = faces.iter().map(|&face| surface.faces[face].wedges);
    let mut triangles: Vec<_> = wedges.map(|[a, b, c]| [number(a), number(b), number(c)]).collect();
    let vertex = |&wedge: &u32| {
        let wedge = &surface.wedges[wedge as usize];
        let (point, (normal, color)) = (&surface.points[wedge.point as usize], wedge.look.encode());
        Vertex { position: point.position.as_ivec3(), point: point.id, normal, color }
    };
    let mut vertices: Vec<Vertex> = used.iter().map(vertex).collect();
    let mut rows = vec![0; vertices.len()];
    // Corners that share a wedge may still differ in a column.
    if !columns.is_empty() {
        let corners = triangles.as_flattened_mut().iter_mut().zip(0..);
        vertices = corners.map(|(at, own)| vertices[std::mem::replace(at, own) as usize]).collect();
        rows = faces.iter().flat_map(|&face| 3 * face as u32..3 * face as u32 + 3).collect();
    }
    let slots = faces.iter().map(|&face| surface.faces[face].slot).collect();
    Uncut { vertices, rows, columns, triangles, slots }
}

/// Three rows for each face. Sway and rows belong to a point, or a pose would part its corners.
fn columns(surface: &Surface) -> Vec<Column> {
    let mut columns: Vec<Column> = surface.layers.iter().map(Layer::column).collect();
    let Some(motion) = &surface.motion else { return columns };
    let points = surface.faces.iter().flat_map(|face| face.points);
    let ids = points.map(|point| surface.points[point as usize].id);
    if let Some(channels) = columns.iter_mut().find(|column| column.kind == Kind::CHANNELS) {
        for (value, id) in channels.values.iter_mut().zip(ids.clone()) {
            value.x = motion.sway(id);
        }
    }
    if motion.has_rows() {
        columns.push(Column { kind: Kind::Rows, values: ids.map(Kind::row_value).collect() });
    }
    columns
}

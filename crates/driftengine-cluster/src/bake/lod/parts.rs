//! Cuts a simplified surface into the next level's clusters.

use glam::IVec3;

use super::Part;
use super::layer::Layer;
use super::surface::Surface;
use crate::bake::column::{Column, Kind};
use crate::bake::patch::{Patch, Vertex};
use crate::bake::split::{Triangles, split};

/// The living faces as parts, with up to `3 * bands²` samples a face.
pub(super) fn into_parts(surface: &Surface, bands: usize) -> Vec<Part> {
    let mut looks = vec![None; surface.wedges.len()];
    for wedge in surface.living_faces().flat_map(|face| surface.faces[face].wedges) {
        looks[wedge as usize].get_or_insert_with(|| surface.wedges[wedge as usize].look.encode());
    }
    let looks = looks.into_iter().map(Option::unwrap_or_default).collect();
    let faces = surface.living_faces().map(|face| face as u32).collect();
    let columns = columns(surface);
    split(&Finished { surface, looks, columns, bands }, faces)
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

struct Finished<'a> {
    surface: &'a Surface,
    /// Each wedge's packed normal and colour.
    looks: Vec<(u32, u32)>,
    columns: Vec<Column>,
    bands: usize,
}

impl Triangles for Finished<'_> {
    type Cluster = Part;

    fn positions(&self, face: u32) -> [IVec3; 3] {
        self.surface.triangle(face as usize).map(|position| position.as_ivec3())
    }

    fn vertices(&self, face: u32) -> [Vertex; 3] {
        let face = &self.surface.faces[face as usize];
        std::array::from_fn(|corner| {
            let point = &self.surface.points[face.points[corner] as usize];
            let (normal, color) = self.looks[face.wedges[corner] as usize];
            Vertex { position: point.position.as_ivec3(), point: point.id, normal, color }
        })
    }

    fn columns(&self) -> &[Column] {
        &self.columns
    }

    fn rows(&self, face: u32) -> [u32; 3] {
        [0, 1, 2].map(|corner| 3 * face + corner)
    }

    fn slot(&self, face: u32) -> u16 {
        self.surface.faces[face as usize].slot
    }

    fn finish(&self, patch: Patch, faces: impl Iterator<Item = u32> + Clone) -> Part {
        let faces = faces.map(|face| face as usize);
        let mut strays = vec![0.0; patch.vertices.len()];
        for (corners, face) in patch.triangles.iter().zip(faces.clone()) {
            for (&vertex, point) in corners.iter().zip(self.surface.faces[face].points) {
                strays[usize::from(vertex)] = self.surface.points[point as usize].stray;
            }
        }
        let carry = |layer: &Layer| layer.carry(self.surface, faces.clone(), &patch, self.bands);
        let carried = self.surface.layers.iter().map(carry).collect();
        Part { patch, strays, carried, samples: self.surface.samples(faces, self.bands) }
    }
}

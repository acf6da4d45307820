//! What OBJ, PLY and STL have in common: one two-sided surface, with no transform.

use driftengine_model::{Material, Mesh, Model, is_drawable};
use glam::{DAffine3, DVec3, Vec3, Vec4};
use rayon::prelude::*;

use crate::context::Context;
use crate::error::Cause;
use crate::faces::Faces;
use crate::limits::check_vertex_count;

/// A surface this many of its own radii from the origin has lost 6 bits of an `f32`.
const FAR_RADII: f64 = 64.0;

/// A whole file's geometry, or that of one piece of it. Indices count from the start of the file.
#[derive(Default)]
pub(crate) struct Surface {
    pub positions: Vec<DVec3>,
    /// Empty, or one for each vertex.
    pub normals: Vec<Vec3>,
    /// sRGB. Vertices past its end are white.
    pub colors: Vec<Vec4>,
    pub faces: Faces,
}

impl Surface {
    pub fn join(pieces: Vec<Self>) -> Self {
        let total = |length: fn(&Self) -> usize| pieces.iter().map(length).sum();
        let mut whole = Self::default();
        whole.positions.reserve(total(|piece| piece.positions.len()));
        whole.faces.indices.reserve(total(|piece| piece.faces.indices.len()));
        for piece in pieces {
            if !piece.colors.is_empty() {
                whole.colors.resize(whole.positions.len(), Vec4::ONE);
            }
            whole.positions.extend(piece.positions);
            whole.normals.extend(piece.normals);
            whole.colors.extend(piece.colors);
            whole.faces.append(piece.faces);
        }
        if !whole.colors.is_empty() {
            whole.colors.resize(whole.positions.len(), Vec4::ONE);
        }
        whole
    }

    /// One node, one mesh and the default material. The indices must be in range.
    pub fn into_model(self, context: &mut Context) -> Result<Model, Cause> {
        if self.faces.indices.is_empty() && !self.positions.is_empty() {
            return Err(Cause::PointCloud);
        }
        check_vertex_count(self.positions.len())?;
        if self.faces.has_incomplete {
            context.leave_out("faces with fewer than three corners");
        }
        let origin = local_origin(&self.positions);
        let positions: Vec<Vec3> =
            self.positions.into_par_iter().map(|point| (point - origin).as_vec3()).collect();
        let mesh = Mesh {
            indices: self.faces.triangulate(&positions),
            positions,
            normals: (!self.normals.is_empty()).then_some(self.normals),
            colors: (!self.colors.is_empty()).then(|| to_linear(self.colors)),
            ..Mesh::default()
        };
        let mut model = plain_model(mesh, context);
        model.nodes[0].transform = DAffine3::from_translation(origin);
        Ok(model)
    }
}

/// The mesh in light grey, or in white under vertex colours so that they show as they are.
pub(crate) fn plain_model(mesh: Mesh, context: &Context) -> Model {
    let grey = if mesh.colors.is_some() { 1.0 } else { 0.8 };
    let base_color = Vec3::splat(grey).extend(1.0);
    let material = Material { base_color, two_sided: true, ..Material::default() };
    Model::from_mesh(&context.name, mesh, material)
}

/// A point amid a surface that is far from the origin, and zero for any other. It uses medians,
/// so that a scan's stray vertices do not move it.
fn local_origin(positions: &[DVec3]) -> DVec3 {
    let samples = positions.iter().step_by(positions.len() / 1024 + 1);
    let samples: Vec<DVec3> = samples.copied().filter(|at| is_drawable(at.as_vec3())).collect();
    let median = |measure: &dyn Fn(&DVec3) -> f64| {
        let mut values: Vec<f64> = samples.iter().map(measure).collect();
        values.sort_unstable_by(f64::total_cmp);
        values.get(values.len() / 2).copied().unwrap_or(0.0)
    };
    let center = DVec3::from([0, 1, 2].map(|axis| median(&|point| point[axis])));
    let radius = median(&|point| point.distance(center));
    if center.length() > FAR_RADII * radius { center } else { DVec3::ZERO }
}

fn to_linear(mut colors: Vec<Vec4>) -> Vec<Vec4> {
    // Some programs write 0 to 255 where the format has floats. Resampling can overshoot 1 a bit.
    let full = if colors.iter().any(|color| color.max_element() > 2.0) { 255.0 } else { 1.0 };
    let decode = |value: f32| match (value / full).clamp(0.0, 1.0) {
        value if value > 0.04045 => ((value + 0.055) / 1.055).powf(2.4),
        value => value.max(0.0) / 12.92,
    };
    colors.par_iter_mut().for_each(|color| {
        *color = color.truncate().map(decode).extend(color.w.min(1.0));
    });
    colors
}

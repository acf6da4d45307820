//! One primitive as a mesh of its own.

use std::ops::RangeInclusive;

use driftengine_model::Mesh;
use glam::{Vec2, Vec3, Vec4};

use super::accessor::Accessor;
use super::data::Data;
use super::look::Look;
use super::schema::Primitive;
use crate::error::{Cause, malformed};
use crate::faces;
use crate::limits::check_vertex_count;

/// The most that a vertex takes: a position, a normal, a colour, a tangent and two UVs.
const VERTEX_BYTES: usize = 72;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Points,
    Lines,
    Triangles,
    Strip,
    Fan,
}

impl Mode {
    pub fn of(primitive: &Primitive) -> Result<Self, Cause> {
        Ok(match primitive.mode {
            Some(0) => Self::Points,
            Some(1..=3) => Self::Lines,
            Some(4) | None => Self::Triangles,
            Some(5) => Self::Strip,
            Some(6) => Self::Fan,
            Some(mode) => return Err(malformed!("{mode} is not a primitive mode")),
        })
    }

    pub fn has_triangles(self) -> bool {
        !matches!(self, Self::Points | Self::Lines)
    }
}

/// The primitive with its morph targets blended by `weights`. It is empty if it has no triangles.
/// It has UVs and tangents only if `look` needs them.
pub(super) fn read(
    data: &Data,
    primitive: &Primitive,
    weights: &[f32],
    look: &Look,
) -> Result<Mesh, Cause> {
    let mode = Mode::of(primitive)?;
    if !mode.has_triangles() {
        return Ok(Mesh::default());
    }
    let source = Source::new(data, primitive)?;
    let Some(positions) = source.attribute("POSITION", 3..=3)? else { return Ok(Mesh::default()) };
    let count = positions.count;
    let mut indices = source.triangles(mode, count)?;
    let vertices = compact(&mut indices, count);
    data.budget.spend(vertices.as_ref().map_or(count, Vec::len), VERTEX_BYTES)?;
    let vertices = vertices.unwrap_or_else(|| (0..count as u32).collect());

    let attribute = |name: &str, widths| {
        source.attribute(name, widths)?.map(|found| found.with_count(name, count)).transpose()
    };
    let morphed = |name: &str, base: &Accessor| {
        let mut values: Vec<Vec3> = gather(base, &vertices).collect();
        for (target, &weight) in primitive.targets.iter().zip(weights) {
            if let Some(&index) = target.get(name).filter(|_| weight != 0.0) {
                let deltas = Accessor::open(data, index, 3..=3)?.with_count(name, count)?;
                for (value, delta) in values.iter_mut().zip(gather::<3, Vec3>(&deltas, &vertices)) {
                    *value += delta * weight;
                }
            }
        }
        Ok::<_, Cause>(values)
    };
    let (normals, colors) = (attribute("NORMAL", 3..=3)?, attribute("COLOR_0", 3..=4)?);
    let mut mesh = Mesh {
        flat_shaded: normals.is_none(),
        normals: normals.map(|normals| morphed("NORMAL", &normals)).transpose()?,
        colors: colors.map(|colors| gather::<4, Vec4>(&colors, &vertices).collect()),
        ..Mesh::new(morphed("POSITION", &positions)?, indices)
    };
    for (uvs, set) in mesh.uvs.iter_mut().zip(look.tex_coords) {
        if let Some(set) = set {
            let found = attribute(&format!("TEXCOORD_{set}"), 2..=2)?;
            *uvs = found.map(|found| gather::<2, Vec2>(&found, &vertices).collect());
        }
    }
    // glTF ignores the tangents of a primitive that has no normals.
    if look.material.normal_texture.is_some()
        && mesh.normals.is_some()
        && let Some(tangents) = attribute("TANGENT", 4..=4)?
    {
        let signs = gather::<4, Vec4>(&tangents, &vertices).map(|tangent| tangent.w);
        let directions = morphed("TANGENT", &tangents)?.into_iter();
        mesh.tangents = Some(directions.zip(signs).map(|(xyz, w)| xyz.extend(w)).collect());
    }
    Ok(mesh)
}

fn gather<const N: usize, T: From<[f32; N]>>(
    accessor: &Accessor,
    vertices: &[u32],
) -> impl Iterator<Item = T> {
    vertices.iter().map(|&vertex| accessor.get(vertex as usize).into())
}

/// Some exporters give all primitives one large vertex array. If the indices cannot be using all
/// of it, this renumbers them and returns the vertices that they do use.
fn compact(indices: &mut [u32], vertex_count: usize) -> Option<Vec<u32>> {
    if indices.len() >= vertex_count {
        return None;
    }
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|&vertex| vertex < *index) as u32;
    }
    Some(used)
}

/// A primitive's arrays, whether they are in accessors or in a Draco stream.
struct Source<'a> {
    data: &'a Data<'a>,
    primitive: &'a Primitive,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Decoded<'a>>,
}

impl<'a> Source<'a> {
    fn new(data: &'a Data, primitive: &'a Primitive) -> Result<Self, Cause> {
        Ok(Self {
            data,
            primitive,
            #[cfg(feature = "draco")]
            draco: primitive.extensions.compressed.as_ref().map(|c| c.decode(data)).transpose()?,
        })
    }

    fn attribute(
        &self,
        name: &str,
        widths: RangeInclusive<usize>,
    ) -> Result<Option<Accessor<'a>>, Cause> {
        let Some(&index) = self.primitive.attributes.get(name) else { return Ok(None) };
        #[cfg(feature = "draco")]
        if let Some(draco) = self.draco.as_ref().filter(|draco| draco.has(name)) {
            let accessor = super::schema::item(&self.data.document.accessors, index, "accessor")?;
            return draco.attribute(name, super::accessor::Layout::of(accessor, widths)?).map(Some);
        }
        Accessor::open(self.data, index, widths).map(Some)
    }

    /// A triangle list whose indices are all below `count`.
    fn triangles(&self, mode: Mode, count: usize) -> Result<Vec<u32>, Cause> {
        let end = check_vertex_count(count)?;
        let indices = self.unchecked_triangles(mode, end)?;
        if !indices.len().is_multiple_of(3) {
            return Err(malformed!("it has {} corners, not a multiple of 3", indices.len()));
        }
        match indices.iter().max().filter(|&&highest| highest >= end) {
            Some(index) => Err(malformed!("it uses vertex {index}, but has {count} vertices")),
            None => Ok(indices),
        }
    }

    fn unchecked_triangles(&self, mode: Mode, vertex_count: u32) -> Result<Vec<u32>, Cause> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok(draco.indices());
        }
        let corners = match self.primitive.indices {
            Some(index) => Accessor::open(self.data, index, 1..=1)?.indices(self.data)?,
            None => {
                self.data.budget.spend(vertex_count as usize, size_of::<u32>())?;
                (0..vertex_count).collect()
            }
        };
        if mode == Mode::Triangles {
            return Ok(corners);
        }
        self.data.budget.spend(corners.len(), size_of::<[u32; 3]>())?;
        Ok(match mode {
            Mode::Strip => faces::strip(&corners).collect(),
            _ => faces::fan(&corners).collect(),
        })
    }
}

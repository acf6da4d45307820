//! One primitive as a mesh of its own.

use std::ops::RangeInclusive;

use driftengine_model::{Mesh, MorphTarget};
use glam::{Vec2, Vec3, Vec4};

use super::accessor::Accessor;
use super::data::Data;
use super::influence::Influences;
use super::look::Look;
use super::schema::{Attributes, Primitive};
use crate::error::{Cause, malformed};
use crate::faces;
use crate::limits::check_vertex_count;

/// The most that a vertex takes: a position, a normal, a colour, a tangent and two UVs.
const VERTEX_BYTES: usize = 72;
/// The most that a morph target adds to a vertex: a position and a normal.
pub(super) const TARGET_BYTES: usize = 24;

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

/// It is empty if it has no triangles. It has UVs and tangents only if `look` needs them, and
/// joints only if it is `skinned`.
pub(super) fn read(
    data: &Data,
    primitive: &Primitive,
    look: &Look,
    skinned: bool,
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
    let (normals, colors) = (attribute("NORMAL", 3..=3)?, attribute("COLOR_0", 3..=4)?);
    let mut mesh = Mesh {
        flat_shaded: normals.is_none(),
        normals: normals.map(|normals| gather::<3, Vec3>(&normals, &vertices).collect()),
        colors: colors.map(|colors| gather::<4, Vec4>(&colors, &vertices).collect()),
        ..Mesh::new(gather::<3, Vec3>(&positions, &vertices).collect(), indices)
    };
    for (uvs, set) in mesh.uvs.iter_mut().zip(look.tex_coords) {
        if let Some(set) = set {
            let found = attribute(&format!("TEXCOORD_{set}"), 2..=2)?;
            *uvs = found.map(|found| gather::<2, Vec2>(&found, &vertices).collect());
        }
    }
    // glTF ignores the tangents of a primitive that has no normals. A target holds no tangents,
    // so those that one turns are left to be derived from the posed triangle.
    if look.material.normal_texture.is_some()
        && mesh.normals.is_some()
        && !primitive.targets.iter().any(|target| target.contains_key("TANGENT"))
        && let Some(tangents) = attribute("TANGENT", 4..=4)?
    {
        mesh.tangents = Some(gather::<4, Vec4>(&tangents, &vertices).collect());
    }

    let mut influences = None;
    for set in (0..).take_while(|_| skinned) {
        let joints = attribute(&format!("JOINTS_{set}"), 4..=4)?;
        match (joints, attribute(&format!("WEIGHTS_{set}"), 4..=4)?) {
            (None, None) => break,
            (Some(joints), Some(weights)) => {
                data.budget.spend(vertices.len(), Influences::VERTEX_BYTES)?;
                let all = influences.get_or_insert_with(|| Influences::none(vertices.len()));
                all.add(&joints, &weights, &vertices)?;
            }
            _ => {
                return Err(malformed!(
                    "it should have both JOINTS_{set} and WEIGHTS_{set}, or neither"
                ));
            }
        }
    }
    (mesh.joints, mesh.weights) = influences.map(|all| (all.joints, all.weights)).unzip();

    data.budget.spend(primitive.targets.len(), vertices.len() * TARGET_BYTES)?;
    for (at, target) in primitive.targets.iter().enumerate() {
        let target = morph_target(data, target, count, &vertices, mesh.normals.is_some());
        mesh.morph_targets
            .push(target.map_err(|cause| cause.within(format!("morph target {at}")))?);
    }
    Ok(mesh)
}

/// Targets are in accessors even when the rest of the primitive is in a Draco stream.
fn morph_target(
    data: &Data,
    target: &Attributes,
    count: usize,
    vertices: &[u32],
    has_normals: bool,
) -> Result<MorphTarget, Cause> {
    let deltas = |name: &str| {
        let Some(&index) = target.get(name) else { return Ok(None) };
        let deltas = Accessor::open(data, index, 3..=3)?.with_count(name, count)?;
        Ok::<_, Cause>(Some(gather::<3, Vec3>(&deltas, vertices).collect()))
    };
    Ok(MorphTarget {
        positions: deltas("POSITION")?.unwrap_or_else(|| vec![Vec3::ZERO; vertices.len()]),
        normals: if has_normals { deltas("NORMAL")? } else { None },
    })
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

//! Writes pose records and dynamic vertices, and bounds what they do to a mesh.

use bytemuck::cast;
use driftengine_model::is_drawable;
use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec3A};

use crate::codec::{encode_given_normal, vector_block};
use crate::deform::block_vector;
use crate::layout::{ActiveMorph, Block, JOINT_BLOCKS, PoseHeader};

/// Covers the rounding of a vertex's sums, relative to the size of their terms.
const ROUNDING: f32 = 32.0 * f32::EPSILON;

/// How a baked mesh can move: by joints, morph targets, rewritten vertices or wind.
///
/// Its [`tables`](Self::tables) go into the pool once. Each instance has a pose record there,
/// which [`ClusterRef::posed_vertex`](crate::ClusterRef::posed_vertex) and the shaders read.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deformation {
    pub(crate) tables: Vec<Block>,
    pub(crate) joint_count: usize,
    pub(crate) morphs: Vec<Morph>,
    pub(crate) is_dynamic: bool,
    pub(crate) max_sway: f32,
    /// The wind offset, for a sway of 1, that errors allow for.
    pub(crate) allowed_wind: f32,
    /// The grid step.
    pub(crate) step: f32,
    /// Around every level at rest.
    pub(crate) rest: Extent,
    /// Each joint in use, and a box around what it moves at every level. Vertices with no weights
    /// belong to the joint after the last, which stays still.
    pub(crate) influences: Vec<(usize, Extent)>,
    pub(crate) hinges: Vec<Hinge>,
}

/// A box.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Extent {
    pub center: Vec3A,
    pub half: Vec3A,
}

impl Extent {
    pub fn between(min: Vec3, max: Vec3) -> Self {
        Self { center: min.midpoint(max).into(), half: (0.5 * (max - min)).into() }
    }
}

/// A morph target's part of the tables.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Morph {
    /// As if the tables were at address 0.
    pub record: ActiveMorph,
    /// Around its changes of position, and zero.
    pub extent: Extent,
    /// The longest of them.
    pub reach: f32,
}

/// Two joints that share triangles, and a sphere around those.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hinge {
    pub joints: [usize; 2],
    pub center: Vec3A,
    pub radius: f32,
    /// How much the sphere grows under morph weights whose squares add up to 1.
    pub slack: f32,
    /// How far apart errors allow for the two joints to take a point of the sphere.
    pub lever: f32,
}

/// What a pose does to a mesh, in mesh units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosedBounds {
    /// The low corner of a box around every level of detail.
    pub min: Vec3,
    /// Its high corner.
    pub max: Vec3,
    /// No vertex is farther than this from where it rests.
    pub reach: f32,
    /// What every group's error must be multiplied by. At least 1.
    pub error_scale: f32,
}

/// Why a mesh cannot take a pose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum PoseError {
    /// A slice has the wrong length.
    #[error("the mesh needs {expected} {what}, but was given {given}")]
    Count {
        /// What the slice holds.
        what: &'static str,
        /// Its length.
        given: usize,
        /// The length it should have.
        expected: usize,
    },
    /// A value is NaN or infinite, or a position is beyond [`driftengine_model::MAX_COORDINATE`].
    #[error("{what} {index} is not finite, or is too large to draw")]
    NotFinite {
        /// What kind of value.
        what: &'static str,
        /// The first at fault.
        index: usize,
    },
    /// The values are finite, but the posed mesh would be too large to draw.
    #[error("the pose takes the mesh too far out to draw")]
    TooFar,
    /// Vertices were given for a mesh that was not baked as dynamic.
    #[error("the mesh is not dynamic, so its vertices cannot be rewritten")]
    NotDynamic,
}

impl Deformation {
    /// What the clusters' rows point into. It may lie anywhere in the pool, and may be empty.
    pub fn tables(&self) -> &[Block] {
        &self.tables
    }

    /// How many joints a pose has.
    pub fn joint_count(&self) -> usize {
        self.joint_count
    }

    /// How many morph weights a pose has.
    pub fn morph_count(&self) -> usize {
        self.morphs.len()
    }

    /// How many vertices it has, if it is dynamic.
    pub fn dynamic_vertices(&self) -> Option<usize> {
        self.is_dynamic.then_some(self.tables.len())
    }

    /// The greatest sway of any vertex.
    pub fn max_sway(&self) -> f32 {
        self.max_sway
    }

    /// What errors must be multiplied by in a smooth wind that moves a vertex whose sway is 1 by
    /// up to `offset` mesh units. It is 1 until the mesh moves by a twentieth of its size.
    pub fn wind_error_scale(&self, offset: f32) -> f32 {
        (offset / self.allowed_wind).max(1.0)
    }

    /// The blocks that a pose record takes.
    pub fn pose_blocks(&self) -> usize {
        1 + self.joint_count * JOINT_BLOCKS as usize + self.morphs.len()
    }

    /// Writes a pose record into `out`, which has [`pose_blocks`](Self::pose_blocks) blocks.
    ///
    /// A joint's matrix takes the mesh at rest to the posed mesh. An empty slice leaves the joints,
    /// or the targets, at rest. For a dynamic mesh the bounds are those of its baked vertices.
    ///
    /// # Errors
    /// If a length is wrong, or a value is not finite or too large. `out` is then unchanged.
    pub fn write_pose(
        &self,
        tables_address: u32,
        joints: &[Affine3A],
        morph_weights: &[f32],
        out: &mut [Block],
    ) -> Result<PosedBounds, PoseError> {
        check_count("blocks for a pose", out.len(), self.pose_blocks())?;
        if !joints.is_empty() {
            check_count("joints", joints.len(), self.joint_count)?;
        }
        if !morph_weights.is_empty() {
            check_count("morph weights", morph_weights.len(), self.morphs.len())?;
        }
        check_values("joint", joints, Affine3A::is_finite)?;
        check_values("morph weight", morph_weights, |weight| weight.is_finite())?;
        let bounds = self.bounds(joints, morph_weights).ok_or(PoseError::TooFar)?;

        let (matrices, morphs) = out[1..].split_at_mut(joints.len() * JOINT_BLOCKS as usize);
        for (blocks, &joint) in matrices.as_chunks_mut().0.iter_mut().zip(joints) {
            let [x, y, z, _]: [Block; 4] = cast(Mat4::from(joint).transpose());
            *blocks = [x, y, z];
        }
        morphs.fill([0; 4]);
        let mut active = 0;
        for (Morph { record, .. }, &weight) in self.morphs.iter().zip(morph_weights) {
            if weight != 0.0 && record.rows != 0 {
                let deltas = tables_address.wrapping_add(record.deltas);
                morphs[active] = cast(ActiveMorph { deltas, weight, ..*record });
                active += 1;
            }
        }
        out[0] = cast(PoseHeader {
            tables: tables_address,
            joints: joints.len() as u32,
            morphs: active as u32,
            is_dynamic: self.is_dynamic.into(),
        });
        Ok(bounds)
    }

    /// Rewrites a copy of a dynamic mesh's [`tables`](Self::tables).
    ///
    /// Without `normals` the last ones stay. One that is zero or not finite becomes the baked one,
    /// which shading turns with its triangle.
    ///
    /// # Errors
    /// If the mesh is not dynamic, a length is wrong, or a position is not finite or too large.
    /// `tables` is then unchanged.
    pub fn write_vertices(
        &self,
        positions: &[Vec3],
        normals: Option<&[Vec3]>,
        tables: &mut [Block],
    ) -> Result<PosedBounds, PoseError> {
        let count = self.dynamic_vertices().ok_or(PoseError::NotDynamic)?;
        check_count("positions", positions.len(), count)?;
        check_count("normals", normals.map_or(count, <[_]>::len), count)?;
        check_count("blocks of tables", tables.len(), count)?;
        check_values("position", positions, |&position| is_drawable(position))?;

        let first = positions.first().copied().unwrap_or_default();
        let (mut min, mut max, mut squared_reach) = (first, first, 0.0f32);
        for (vertex, (block, &position)) in tables.iter_mut().zip(positions).enumerate() {
            let normal = normals.map_or(block[3], |normals| encode_given_normal(normals[vertex]));
            *block = vector_block(position, normal);
            (min, max) = (min.min(position), max.max(position));
            let rest = block_vector(self.tables[vertex]);
            squared_reach = squared_reach.max(position.distance_squared(rest));
        }
        // The clusters rest on the grid, within a step of the table's positions.
        let reach = squared_reach.sqrt() * (1.0 + ROUNDING) + self.step;
        Ok(PosedBounds { min, max, reach, error_scale: 1.0 })
    }

    /// A skinned vertex is a mean of where its joints take it, so it stays within their boxes.
    fn bounds(&self, joints: &[Affine3A], morph_weights: &[f32]) -> Option<PosedBounds> {
        let (mut morphed, mut morph_reach, mut squared_weights) = (Extent::default(), 0.0, 0.0f32);
        for (morph, &weight) in self.morphs.iter().zip(morph_weights) {
            morphed.center += morph.extent.center * weight;
            morphed.half += morph.extent.half * weight.abs();
            morph_reach += morph.reach * weight.abs();
            squared_weights += weight * weight;
        }
        let joint = |index: usize| joints.get(index).unwrap_or(&Affine3A::IDENTITY);
        let whole = [(0, self.rest)];
        let is_whole = joints.is_empty() || self.influences.is_empty();
        let influences = if is_whole { &whole[..] } else { &self.influences };

        let (mut min, mut max) = (Vec3A::MAX, Vec3A::MIN);
        let (mut squared_reach, mut squared_stretch, mut terms) = (0.0f32, 1.0f32, Vec3A::ZERO);
        for &(index, extent) in influences {
            let (center, half) = (extent.center + morphed.center, extent.half + morphed.half);
            let joint = joint(index);
            let (moved, spread) = (joint.transform_point3a(center), joint.matrix3.abs() * half);
            (min, max) = (min.min(moved - spread), max.max(moved + spread));
            let shift = (moved - center).abs() + (joint.matrix3 - Mat3A::IDENTITY).abs() * half;
            squared_reach = squared_reach.max(shift.length_squared());
            squared_stretch = squared_stretch.max(squared_norm(joint.matrix3));
            let size = joint.matrix3.abs() * center.abs() + spread + joint.translation.abs();
            // `max` would hide an overflow that has become NaN.
            if !is_drawable(size.into()) {
                return None;
            }
            terms = terms.max(size);
        }

        let mut bend = 0.0f32;
        for hinge in &self.hinges {
            let [a, b] = hinge.joints.map(joint);
            let difference = a.matrix3 - b.matrix3;
            let turn = squared_norm(difference).sqrt();
            let gap = (difference * hinge.center + (a.translation - b.translation)).length();
            let radius = hinge.radius + hinge.slack * squared_weights.sqrt();
            bend = bend.max(turn).max((gap + turn * radius) / hinge.lever);
        }

        let margin = terms * ROUNDING;
        let bounds = PosedBounds {
            min: (min - margin).into(),
            max: (max + margin).into(),
            reach: squared_reach.sqrt() + morph_reach + margin.element_sum(),
            error_scale: bend.max(squared_stretch.sqrt() * squared_weights.max(1.0).sqrt()),
        };
        (bounds.reach + bounds.error_scale).is_finite().then_some(bounds)
    }
}

/// At least the square of the most that a matrix lengthens a vector, and exact for a rotation:
/// Gershgorin's bound on the eigenvalues of its Gram matrix.
fn squared_norm(matrix: Mat3A) -> f32 {
    let gram = (matrix.transpose() * matrix).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element()
}

fn check_count(what: &'static str, given: usize, expected: usize) -> Result<(), PoseError> {
    if given == expected { Ok(()) } else { Err(PoseError::Count { what, given, expected }) }
}

fn check_values<T>(
    what: &'static str,
    values: &[T],
    is_usable: impl Fn(&T) -> bool,
) -> Result<(), PoseError> {
    let fault = values.iter().position(|value| !is_usable(value));
    fault.map_or(Ok(()), |index| Err(PoseError::NotFinite { what, index }))
}

//! Triangle meshes.

use glam::{Vec2, Vec3, Vec4};

use crate::MorphTarget;

/// The largest coordinate that is drawn. Beyond it, squared lengths overflow an `f32`.
pub const MAX_COORDINATE: f32 = 1e18;

/// Whether a position is finite and within [`MAX_COORDINATE`]. A triangle that has any other
/// corner is dropped when the mesh is baked.
pub fn is_drawable(position: Vec3) -> bool {
    position.abs().cmple(Vec3::splat(MAX_COORDINATE)).all()
}

/// An indexed triangle list. Front faces wind counter-clockwise.
///
/// Only positions and indices are required. An absent attribute takes no memory:
///
/// | attribute | one for each | when absent |
/// |---|---|---|
/// | `material_slots` | triangle | slot 0 |
/// | `normals` | vertex | generated, as `flat_shaded` says |
/// | `colors` | vertex | opaque white |
/// | `uvs` | vertex | 0 |
/// | `tangents` | vertex | derived from the UVs; `(1, 0, 0, 1)` where they give none |
/// | `emissive` | vertex | 0 |
/// | `emissive_colors` | vertex | the surface's base colour |
/// | `specular` | vertex | the material's |
/// | `roughness` | vertex | the material's |
/// | `grain` | vertex | 0 |
/// | `relief` | vertex | 0 |
/// | `channels` | vertex | `(0, 1, 1)` |
/// | `joints`, `weights` | vertex | not skinned |
/// | `morph_targets` | vertex, in each target | none |
/// | `dynamic` | mesh | static |
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// One for each vertex.
    pub positions: Vec<Vec3>,
    /// Three for each triangle.
    pub indices: Vec<u32>,
    /// For each triangle, which of an instance's materials it takes.
    pub material_slots: Option<Vec<u16>>,
    /// One for each vertex, of any length. A zero normal is generated like an absent one.
    pub normals: Option<Vec<Vec3>>,
    /// Whether generated normals are those of the faces, as glTF asks. Otherwise they are smooth
    /// except across sharp edges.
    pub flat_shaded: bool,
    /// Linear RGBA for each vertex, which multiplies the base colour.
    pub colors: Option<Vec<Vec4>>,
    /// Two sets of texture coordinates. As in glTF, v runs down the image.
    pub uvs: [Option<Vec<Vec2>>; 2],
    /// The direction of +u, and in `w` the sign that makes `normal × tangent` point up the normal
    /// texture, as in glTF. A tangent whose `xyz` is zero is derived like an absent one.
    pub tangents: Option<Vec<Vec4>>,
    /// How strongly each vertex glows, on top of what the material emits.
    pub emissive: Option<Vec<f32>>,
    /// The linear colour of that glow.
    pub emissive_colors: Option<Vec<Vec3>>,
    /// The strength of the dielectric highlight, from 0 to 1, in place of the material's factor.
    pub specular: Option<Vec<f32>>,
    /// Perceptual roughness, from 0 to 1, in place of the material's factor.
    pub roughness: Option<Vec<f32>>,
    /// Procedural mottling of brightness, from 0 to 1.
    pub grain: Option<Vec<f32>>,
    /// Procedural bumps in the normal, from 0 to 1.
    pub relief: Option<Vec<f32>>,
    /// Sway in the wind, the share of sunlight received, and opacity.
    pub channels: Option<Vec<Vec3>>,
    /// The four joints that move each vertex. A mesh has both these and `weights`, or neither.
    pub joints: Option<Vec<[u16; 4]>>,
    /// How much each of those joints counts: finite and not negative. Their users divide them by
    /// their sum, and a vertex whose weights are all zero is not skinned.
    pub weights: Option<Vec<Vec4>>,
    /// Shapes that each instance blends in by its own weights, before skinning.
    pub morph_targets: Vec<MorphTarget>,
    /// Whether its positions and normals will be rewritten. If so, it has no joints or targets.
    pub dynamic: bool,
}

/// Why a mesh is not well formed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// The indices stop in the middle of a triangle.
    #[error("`indices` has length {length}, but should have a multiple of 3")]
    PartialTriangle {
        /// The number of indices.
        length: usize,
    },
    /// An attribute does not have one entry for each vertex or triangle.
    #[error("`{array}` has length {length}, but should have length {expected}")]
    Length {
        /// The name of the field.
        array: &'static str,
        /// Its length.
        length: usize,
        /// The length it should have.
        expected: usize,
    },
    /// An index names a vertex that does not exist.
    #[error("triangle {triangle} uses vertex {index}, but there are {vertices} vertices")]
    IndexOutOfRange {
        /// The first triangle at fault.
        triangle: usize,
        /// The index that it holds.
        index: u32,
        /// The number of positions.
        vertices: usize,
    },
    /// A morph target does not have one delta for each vertex.
    #[error(
        "`morph_targets[{target}].{array}` has length {length}, but should have length {expected}"
    )]
    TargetLength {
        /// The target's index.
        target: usize,
        /// The name of its field.
        array: &'static str,
        /// That field's length.
        length: usize,
        /// The number of positions.
        expected: usize,
    },
    /// There are joints with no weights, or weights with no joints.
    #[error("it should have both `joints` and `weights`, or neither")]
    HalfSkinned,
    /// A joint's weight is negative or not finite.
    #[error("the `weights` of vertex {vertex} should be finite and not negative")]
    Weight {
        /// The first vertex at fault.
        vertex: usize,
    },
    /// A dynamic mesh has joints or morph targets.
    #[error("a dynamic mesh cannot have joints or morph targets")]
    DynamicAndDeformed,
}

impl Mesh {
    /// A mesh with no optional attribute.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    /// The number of triangles, degenerate ones included.
    pub fn triangle_count(&self) -> usize {
        self.indices.len() / 3
    }

    /// How many materials an instance needs: one more than the highest slot.
    pub fn slot_count(&self) -> usize {
        let highest = self.material_slots.iter().flatten().copied().max();
        usize::from(highest.unwrap_or(0)) + 1
    }

    /// Checks the arrays' lengths, the indices' range, and the joints and morph targets.
    ///
    /// Degenerate triangles and positions that fail [`is_drawable`] are valid: scans are full of
    /// them, and the baker drops and counts them.
    pub fn validate(&self) -> Result<(), MeshError> {
        if !self.indices.len().is_multiple_of(3) {
            return Err(MeshError::PartialTriangle { length: self.indices.len() });
        }
        let vertices = self.positions.len();
        check_length("material_slots", &self.material_slots, self.triangle_count())?;
        check_length("normals", &self.normals, vertices)?;
        check_length("colors", &self.colors, vertices)?;
        check_length("uvs[0]", &self.uvs[0], vertices)?;
        check_length("uvs[1]", &self.uvs[1], vertices)?;
        check_length("tangents", &self.tangents, vertices)?;
        check_length("emissive", &self.emissive, vertices)?;
        check_length("emissive_colors", &self.emissive_colors, vertices)?;
        check_length("specular", &self.specular, vertices)?;
        check_length("roughness", &self.roughness, vertices)?;
        check_length("grain", &self.grain, vertices)?;
        check_length("relief", &self.relief, vertices)?;
        check_length("channels", &self.channels, vertices)?;
        self.validate_deformation()?;
        match self.indices.iter().position(|&index| index as usize >= vertices) {
            Some(at) => Err(MeshError::IndexOutOfRange {
                triangle: at / 3,
                index: self.indices[at],
                vertices,
            }),
            None => Ok(()),
        }
    }

    fn validate_deformation(&self) -> Result<(), MeshError> {
        let expected = self.positions.len();
        check_length("joints", &self.joints, expected)?;
        check_length("weights", &self.weights, expected)?;
        if self.joints.is_some() != self.weights.is_some() {
            return Err(MeshError::HalfSkinned);
        }
        if self.dynamic && (self.joints.is_some() || !self.morph_targets.is_empty()) {
            return Err(MeshError::DynamicAndDeformed);
        }
        for (target, MorphTarget { positions, normals }) in self.morph_targets.iter().enumerate() {
            for (array, deltas) in [("positions", Some(positions)), ("normals", normals.as_ref())] {
                if let Some(length) = deltas.map(Vec::len).filter(|&length| length != expected) {
                    return Err(MeshError::TargetLength { target, array, length, expected });
                }
            }
        }
        let is_bad =
            |weights: &Vec4| !weights.element_sum().is_finite() || weights.min_element() < 0.0;
        let bad = self.weights.iter().flatten().position(is_bad);
        bad.map_or(Ok(()), |vertex| Err(MeshError::Weight { vertex }))
    }
}

fn check_length<T>(
    array: &'static str,
    values: &Option<Vec<T>>,
    expected: usize,
) -> Result<(), MeshError> {
    match values.as_ref().map(Vec::len) {
        Some(length) if length != expected => Err(MeshError::Length { array, length, expected }),
        _ => Ok(()),
    }
}

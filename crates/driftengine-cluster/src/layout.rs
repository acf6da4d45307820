//! The packed format, as the GPU reads it. Addresses and offsets count 16-byte blocks.

use bytemuck::{Pod, Zeroable};
use glam::{IVec2, IVec3, UVec3, Vec3};

/// The unit of every address and offset: four words.
pub type Block = [u32; 4];

/// The most triangles in a cluster.
pub const MAX_TRIANGLES: u32 = 128;
/// The most vertices in a cluster.
pub const MAX_VERTICES: u32 = 128;
/// The most clusters in a group.
pub const MAX_GROUP_CLUSTERS: u32 = 32;
/// The most blocks in a page (128 KiB).
pub const PAGE_BLOCKS: u32 = 8192;
/// Every coordinate is within this many grid steps of zero, so an `f32` holds it exactly.
pub(crate) const MAX_STEPS: i32 = 1 << 24;
/// The blocks that a [`Cluster`] takes.
pub const CLUSTER_BLOCKS: u32 = 3;
/// The blocks that a [`Group`] takes.
pub const GROUP_BLOCKS: u32 = 2;
/// The width of a triangle's corner: a vertex number within its cluster.
pub const CORNER_BITS: u32 = 7;
/// The width of each of a normal's two octahedral coordinates.
pub const NORMAL_BITS: u32 = 10;
/// Set in [`Cluster::format`] when vertices have colours.
pub const HAS_COLORS: u32 = 1 << 15;
/// Set in [`Cluster::format`] when vertices have the first set of UVs.
pub const HAS_FIRST_UVS: u32 = 1 << 16;
/// Set in [`Cluster::format`] when vertices have the second set of UVs.
pub const HAS_SECOND_UVS: u32 = 1 << 17;
/// Set in [`Cluster::format`] when vertices have tangents.
pub const HAS_TANGENTS: u32 = 1 << 18;
/// Set in [`Cluster::format`] when vertices have any of the [details](crate::VertexDetails).
pub const HAS_DETAILS: u32 = 1 << 19;
/// Set in [`Cluster::format`] when vertices have rows in their mesh's
/// [tables](crate::Deformation::tables).
pub const HAS_ROWS: u32 = 1 << 20;
/// Set in [`Cluster::format`] when no table says how a pose turns the normals, so that shading
/// turns them with each triangle. One with [`NORMAL_GIVEN`] is left as it is.
pub const TURNS_NORMALS: u32 = 1 << 21;
/// Set with [`TURNS_NORMALS`] when each normal is that of its triangle.
pub const FLAT_NORMALS: u32 = 1 << 22;
/// The width of a tangent.
pub const TANGENT_BITS: u32 = 2 * NORMAL_BITS + 2;
/// Set in a tangent that has a direction. Any other is left for shading to derive.
pub const TANGENT_GIVEN: u32 = 1 << (2 * NORMAL_BITS);
/// Set in a tangent whose `w` is -1.
pub const TANGENT_MIRRORED: u32 = 2 * TANGENT_GIVEN;
/// How many numbers a vertex's [details](crate::VertexDetails) are.
pub const DETAIL_COUNT: u32 = 11;
/// The width of each: a half-precision float.
pub const DETAIL_BITS: u32 = 16;
/// Which of the details is the sway.
pub const SWAY_DETAIL: u32 = 8;
/// The blocks that a joint takes in a pose record: the rows of its matrix.
pub const JOINT_BLOCKS: u32 = 3;
/// What a [`Skin`]'s weights add up to.
pub const FULL_WEIGHT: u32 = 65_535;
/// Set in a dynamic vertex's normal when it replaces the cluster's.
pub const NORMAL_GIVEN: u32 = 1 << (2 * NORMAL_BITS);
/// The unit of a morph target's change of normal.
pub const NORMAL_DELTA_STEP: f32 = 1.0 / 256.0;
/// Where a page's number starts in [`Group::counts`]. The first page is 1.
pub const PAGE_SHIFT: u32 = 8;
/// [`Cluster::finer_group`] of a cluster of source triangles.
pub const NO_GROUP: u32 = u32::MAX;

/// Up to 128 triangles of one material.
///
/// Its data is one string of bits, least significant first, with no padding between parts:
///
/// | part | bits each | |
/// |---|---|---|
/// | triangles | 3 × 7 | corners |
/// | positions | the three widths | x, y and z, in grid steps from `origin` |
/// | normals | 2 × 10 | octahedral about z; a coordinate is `(value - 511) / 511` |
/// | colours, if any | 4 × 8 | sRGB-encoded red, green and blue, then linear alpha |
/// | tangents, if any | 22 | as a normal, then [`TANGENT_GIVEN`] and [`TANGENT_MIRRORED`] |
/// | a mask, if any details | 11 | which numbers are stored, in the order of their struct |
/// | details, if any | 16 for each in the mask | half-precision floats |
/// | each set of UVs, if any | its two widths | u and v, in steps from its [`UvBox::origin`] |
/// | rows, if any | [`RowBox::width`] | counted from [`RowBox::first`] |
///
/// Each set's [`UvBox`] takes a block just before the data, the first set's nearest to it.
/// The [`RowBox`] takes the block before those.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Cluster {
    /// The low corner of its box, in grid steps. Every vertex is within ±2²⁴ steps of zero.
    pub origin: IVec3,
    /// Bits 0–14: the widths of x, y and z, five bits each. Bit 15: [`HAS_COLORS`].
    /// Bits 16–19: [`HAS_FIRST_UVS`], [`HAS_SECOND_UVS`], [`HAS_TANGENTS`] and [`HAS_DETAILS`].
    /// Bits 20–22: [`HAS_ROWS`], [`TURNS_NORMALS`] and [`FLAT_NORMALS`].
    /// Bits 23–30: the grid step, a power of two, where an `f32` keeps its exponent.
    pub format: u32,
    /// Bits 0–7: triangles. Bits 8–15: vertices. Bits 16–31: the material slot.
    pub counts: u32,
    /// Blocks from this record to its data.
    pub data: u32,
    /// The normal cone as four signed bytes over 127: an axis, to be normalised, and the sine of
    /// the half angle, rounded up. A sine of 127 never culls.
    pub cone: u32,
    /// The group of its mesh that was simplified to make it, whose error and sphere are this
    /// cluster's own; or [`NO_GROUP`].
    pub finer_group: u32,
    /// The size of its box, in grid steps.
    pub extent: UVec3,
    /// The radius of a sphere about the box's centre that holds every vertex, in mesh units.
    pub radius: f32,
}

/// How a cluster stores one set of UVs.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct UvBox {
    /// The least u and v, in steps.
    pub origin: IVec2,
    /// Bits 0–9: the widths of u and v, five bits each. Bits 23–30: the step, as in
    /// [`Cluster::format`]. It is the same throughout a mesh.
    pub format: u32,
    /// The bit of the cluster's data where the set starts.
    pub start: u32,
}

/// How a cluster stores its vertices' rows.
///
/// A skinned mesh's tables start with a [`Skin`] for each row, and go on with the deltas of each
/// [morph target](ActiveMorph). A dynamic mesh's have a block for each source vertex: its position
/// as three `f32`, then a normal packed as in a cluster, with [`NORMAL_GIVEN`].
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct RowBox {
    /// The least row.
    pub first: u32,
    /// The bits that a vertex takes, at most 31.
    pub width: u32,
    /// The bit of the cluster's data where the rows start.
    pub start: u32,
    /// Zero.
    pub padding: u32,
}

/// The joints that move a vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Skin {
    /// By falling weight.
    pub joints: [u16; 4],
    /// They add up to [`FULL_WEIGHT`], or to zero for a vertex that stays still.
    pub weights: [u16; 4],
}

/// The start of a pose record. The joints follow it, and then the [`ActiveMorph`]s.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PoseHeader {
    /// The address of the mesh's tables.
    pub tables: u32,
    /// How many joints follow: none if they are all at rest.
    pub joints: u32,
    /// How many morph targets follow.
    pub morphs: u32,
    /// 1 if the tables hold the vertices themselves, and otherwise 0.
    pub is_dynamic: u32,
}

/// A morph target whose weight is not zero.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ActiveMorph {
    /// The address of a block for each of its rows: the change of position as three `f32`, then
    /// that of the normal as three signed 10-bit multiples of [`NORMAL_DELTA_STEP`].
    pub deltas: u32,
    /// The first row that it changes.
    pub first_row: u32,
    /// How many rows it spans.
    pub rows: u32,
    /// What its deltas are multiplied by.
    pub weight: f32,
}

/// Clusters that were simplified together, and so enter and leave the cut together.
///
/// A mesh's groups are sorted by falling `error`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Group {
    /// The centre of a sphere that holds its clusters, those made from it, and the spheres of
    /// all finer groups below it.
    pub center: Vec3,
    /// That sphere's radius.
    pub radius: f32,
    /// How far the clusters made from this group stray from the source, in mesh units. Above
    /// zero, and at least the error of every finer group below it. `f32::MAX` for a root.
    pub error: f32,
    /// The least own error of any cluster in this group or an earlier one.
    pub least_own_error: f32,
    /// Where its consecutive [`Cluster`] records start: within its page in a baked mesh, and
    /// within the pool on the GPU.
    pub clusters: u32,
    /// Bits 0–7: clusters. In the pool, a group that streams has none while its page is absent,
    /// and has that page's number from [`PAGE_SHIFT`] up. Any other has zeros there.
    pub counts: u32,
}

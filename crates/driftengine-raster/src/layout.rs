//! What the rasterisers share. The twin of `raster/layout.wgsl`.

use bytemuck::{Pod, Zeroable};
use driftengine_cluster::layout::{CORNER_BITS, MAX_TRIANGLES};
use glam::{IVec2, UVec2, Vec2, Vec3, Vec4, Vec4Swizzles};

/// Vertices snap to this many parts of a pixel.
pub const SUBPIXELS: f32 = 256.0;
/// The rows in a tile.
pub const TILE_ROWS: u32 = 8;
/// The bits of a tile's word that number it within its triangle. The rest name the triangle.
pub const TILE_ROW_BITS: u32 = 11;
/// The teams in a workgroup that draws tiles. Each takes one wide tile at a time, or a few narrow ones.
pub const TEAMS: u32 = 4;
/// Invocations in a workgroup of `clear`.
pub const CLEAR_WORKGROUP: u32 = 256;
/// The blocks of sixteen bytes that each of them empties.
pub const CLEAR_BLOCKS: u32 = 4;
/// The bytes that the workgroup empties.
pub const CLEAR_BYTES: u64 = (16 * CLEAR_BLOCKS * CLEAR_WORKGROUP) as u64;
/// The words in a queued large triangle.
pub const LARGE_WORDS: u32 = 16;
/// The indices of the hardware draw, whose instances are clusters of large triangles.
pub const CLUSTER_INDICES: u32 = 3 * MAX_TRIANGLES;

/// The word at which the heads of the lists of blended fragments start, one for each pixel. Word 0
/// counts the fragments, which follow the heads. A head or a link is a fragment's word, or 0.
pub const FRAGMENT_HEADS: u32 = 4;
/// The words of a fragment: a [`Pixel`] and a link.
pub const FRAGMENT_WORDS: u32 = 3;

/// The bytes before the first fragment, rounded up to what is cleared at a time.
pub fn head_bytes(size: UVec2) -> u64 {
    (u64::from(FRAGMENT_HEADS + size.element_product()) * 4).next_multiple_of(16)
}

/// One pixel of the visibility buffer. All zero where nothing is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pixel {
    /// The cluster's label, then seven bits for its triangle.
    pub id: u32,
    /// Reversed Z.
    pub depth: f32,
}

impl Pixel {
    /// The cluster's index in the table of labels.
    pub fn label(self) -> u32 {
        self.id >> CORNER_BITS
    }

    /// The triangle's number in its cluster.
    pub fn triangle(self) -> u32 {
        self.id % MAX_TRIANGLES
    }
}

/// What one dispatch or draw does.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Sweep {
    /// What 32-bit atomics write: a [`Writes`](crate::Writes).
    pub writes: u32,
    /// 1 if the hardware draws large triangles.
    pub hardware: u32,
    /// The number of the batch of clusters.
    pub batch: u32,
    /// Whose large triangles are queued or drawn.
    pub phase: u32,
    /// The word at which the phase's large triangles start.
    pub first_triangle: u32,
    /// How many fit.
    pub triangle_capacity: u32,
    /// The word at which its tiles start.
    pub first_tile: u32,
    /// How many fit.
    pub tile_capacity: u32,
}

/// What a phase asked of the queues of large triangles, whether or not it fitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct LargeCounters {
    /// The arguments of the hardware draw.
    pub draw: [u32; 5],
    /// Large triangles.
    pub triangles: u32,
    /// The tiles whose rows several invocations share.
    pub wide_tiles: u32,
    /// The other tiles. Both kinds share one queue.
    pub narrow_tiles: u32,
}

/// Three vertices that wind clockwise on the screen, and the pixels that they may cover.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    /// Homogeneous, with x and y in subpixels from the first pixel's centre.
    pub vertices: [Vec4; 3],
    /// The first pixel.
    pub low: IVec2,
    /// The last pixel.
    pub high: IVec2,
}

/// A vertex within the depth range and near the screen is snapped: w is 1, x and y are whole.
pub(crate) fn is_snapped(vertex: Vec4) -> bool {
    vertex.w == 1.0
}

pub(crate) fn exact_cross(u: Vec2, v: Vec2) -> f32 {
    u.as_i64vec2().perp_dot(v.as_i64vec2()) as f32
}

/// The farthest snapped vertex, else the screen's centre. Sums about it cancel least.
pub(crate) fn anchor(size: UVec2, vertices: [Vec4; 3]) -> Vec3 {
    let snapped = vertices.into_iter().filter(|&vertex| is_snapped(vertex));
    let farthest = snapped.min_by(|a, b| a.z.total_cmp(&b.z));
    farthest.map_or((size.as_vec2() * (SUBPIXELS / 2.0)).extend(0.0), Vec4::truncate)
}

pub(crate) fn about(anchor: Vec3, vertex: Vec4) -> Vec4 {
    anchor.mul_add(Vec3::splat(-vertex.w), vertex.xyz()).extend(vertex.w)
}

/// Twice the area if all are snapped. Positive for clockwise.
pub(crate) fn orientation(size: UVec2, vertices: [Vec4; 3]) -> f32 {
    if vertices.into_iter().all(is_snapped) {
        let [a, b, c] = vertices.map(|vertex| vertex.xy());
        return exact_cross(b - a, c - a);
    }
    let [a, b, c] = vertices.map(|vertex| about(anchor(size, vertices), vertex).xyw());
    a.dot(b.cross(c))
}

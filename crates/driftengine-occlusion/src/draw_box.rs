//! Drawing a box as one convex shape, so that no seam opens between its faces.
//!
//! A texel is covered if it lies wholly inside every edge of the silhouette. A ray enters a convex
//! solid at the farthest of its front planes, so the depth is the least of at most three planes.

use driftengine_depth::convention::NEAR;
use glam::{UVec2, Vec3, vec2};
use wide::f32x8;

use crate::{
    levels::{BLOCK, BLOCK_OFFSETS, Levels},
    plane::Plane,
    view::Placement,
};

/// The corners of -x, +x, -y, +y, -z and +z, counter-clockwise from outside.
const FACES: [[usize; 4]; 6] =
    [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];

/// The face across the edge that starts at each corner in [`FACES`].
const NEIGHBOURS: [[usize; 4]; 6] =
    [[2, 5, 3, 4], [4, 3, 5, 2], [4, 1, 5, 0], [0, 5, 1, 4], [0, 3, 1, 2], [2, 1, 3, 0]];

/// A flatter edge is tilted to this slope, by far less than the margin in [`Plane::least`].
const LEAST_SLOPE: f32 = 1e-9;

/// What a box covers, as functions of a texel's integer coordinates.
struct Shape {
    /// Not negative in a covered texel. Only the first `edge_count` are used.
    edges: [Vec3; 12],
    edge_count: usize,
    /// Each front face's farthest depth in a texel. With fewer than three, one repeats.
    farthest: [Vec3; 3],
    /// Their nearest depths, if the box crosses the near plane.
    nearest: Option<[Vec3; 3]>,
}

impl Shape {
    fn new(&Placement { ref corners, front, .. }: &Placement, size: UVec2) -> Option<Self> {
        let mut depths = [None; 6];
        for (depth, [a, b, _, d]) in depths.iter_mut().zip(FACES) {
            *depth = Plane::depth([corners[a], corners[b], corners[d]], front);
        }
        let mut planes = [depths.into_iter().flatten().next()?; 3];
        let (mut edges, mut edge_count) = ([Vec3::ZERO; 12], 0);
        for (face, depth) in depths.into_iter().enumerate() {
            let Some(depth) = depth else { continue };
            // Opposite faces both show only from inside a box whose handedness was lost in rounding.
            if depths[face ^ 1].is_some() {
                return None;
            }
            planes[face / 2] = depth;
            for side in (0..4).filter(|&side| depths[NEIGHBOURS[face][side]].is_none()) {
                let (from, to) = (FACES[face][side], FACES[face][(side + 1) % 4]);
                edges[edge_count] = Plane::edge(corners[from], corners[to], front)?.least(size);
                edge_count += 1;
            }
        }
        let is_cut = corners.iter().any(|corner| corner.z >= corner.w);
        Some(Self {
            edges,
            edge_count,
            farthest: planes.map(|plane| plane.least(size)),
            nearest: is_cut.then(|| planes.map(|plane| plane.greatest(size))),
        })
    }

    /// The least and greatest x of a covered texel, in each of the rows `y`.
    fn spans(&self, y: f32x8, width: u32) -> (f32x8, f32x8) {
        let (mut left, mut right) = (f32x8::ZERO, f32x8::splat((width - 1) as f32));
        for edge in &self.edges[..self.edge_count] {
            let slope = edge.x.abs().max(LEAST_SLOPE);
            let reach = (y * edge.y + edge.z) / slope;
            if edge.x > 0.0 {
                left = left.fast_max(-reach);
            } else {
                right = right.fast_min(reach);
            }
        }
        (left, right)
    }

    #[inline]
    fn fill(&self, row: &mut [[f32; BLOCK]], y: f32, left: f32, right: f32) {
        let along_row = |planes: &[Vec3; 3]| {
            let line = |plane: Vec3| vec2(plane.x, plane.y * y + plane.z);
            let (a, b, c) = (line(planes[0]), line(planes[1]), line(planes[2]));
            move |x: f32x8| (x * a.x + a.y).fast_min(x * b.x + b.y).fast_min(x * c.x + c.y)
        };
        let (farthest, nearest) = (along_row(&self.farthest), self.nearest.as_ref().map(along_row));

        let (first, last) = (left as u32 as usize / BLOCK, right as u32 as usize / BLOCK);
        let mut x = BLOCK_OFFSETS + (first * BLOCK) as f32;
        for block in &mut row[first..last + 1] {
            let mut covered = x.simd_ge(f32x8::splat(left)) & x.simd_le(f32x8::splat(right));
            if let Some(nearest) = &nearest {
                // Where the near plane cuts the surface away, a renderer sees through it.
                covered &= nearest(x).simd_lt(f32x8::splat(NEAR));
            }
            // A masked lane is 0, the far plane.
            *block = f32x8::from_array(*block).fast_max(farthest(x) & covered).to_array();
            x += BLOCK as f32;
        }
    }
}

pub(crate) fn draw_box(levels: &mut Levels, placement: &Placement) {
    let size = levels.size();
    let Some(shape) = Shape::new(placement, size) else { return };

    let (mut top, mut bottom) = (0, size.y as usize);
    if shape.nearest.is_none() {
        let heights = placement.corners.map(|corner| corner.y / corner.w);
        top = heights.into_iter().fold(f64::INFINITY, f64::min) as usize;
        bottom = bottom.min(heights.into_iter().fold(0.0, f64::max) as usize);
    }
    for first in (top..bottom).step_by(BLOCK) {
        let (left, right) = shape.spans(BLOCK_OFFSETS + first as f32, size.x);
        for ((y, left), right) in (first..bottom).zip(left.to_array()).zip(right.to_array()) {
            if left <= right {
                shape.fill(levels.blocks_mut(y), y as f32, left, right);
            }
        }
    }
}

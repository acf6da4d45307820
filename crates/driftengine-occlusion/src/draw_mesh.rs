//! Drawing a mesh without cracks.
//!
//! Keeping only the texels inside each triangle would leave a gap along every shared edge. But the
//! number of front faces over a point changes only at the *outline*: edges with no front face on
//! their other side, and the near plane's cut. So a texel that a front face touches and the outline
//! does not is wholly covered, no farther away than the farthest face that touches it.

use std::ops::Range;

use glam::{DVec2, DVec4, UVec2, Vec3, Vec4Swizzles, dvec4};
use wide::f32x8;

use crate::{
    OccluderMesh, Sides,
    levels::{BLOCK, BLOCK_OFFSETS, Levels},
    plane::Plane,
    view::Placement,
};

const UNTOUCHED: f32 = f32::INFINITY;
const ON_OUTLINE: f32 = f32::NEG_INFINITY;

/// How near to a texel, in texels, a face counts as touching it. The outline reaches twice as far,
/// so rounding cannot find the face and miss its outline.
const TOUCH: f64 = 1e-3;

/// Faces are clipped this many texels outside the frame, where the cut touches nothing.
const GUARD_BAND: f64 = 2.0;

const NO_SPAN: (f64, f64) = (f64::INFINITY, f64::NEG_INFINITY);

#[derive(Clone, Copy, Debug)]
struct Vertex {
    position: DVec4,
    /// Whether the edge to the next vertex is on the outline.
    is_outline: bool,
}

/// Working memory, kept so that a steady frame allocates nothing.
#[derive(Clone, Debug, Default)]
pub(crate) struct MeshRasteriser {
    positions: Vec<DVec4>,
    depths: Vec<Option<Plane>>,
    polygon: Vec<Vertex>,
    spare: Vec<Vertex>,
    layer: Layer,
}

impl MeshRasteriser {
    pub fn draw(&mut self, levels: &mut Levels, mesh: &OccluderMesh, placement: &Placement) {
        let place = |local: &Vec3| placement.screen_from_local * local.as_dvec3().extend(1.0);
        self.positions.clear();
        self.positions.extend(mesh.positions.iter().map(place));
        self.layer.fit(levels.size());

        self.draw_side(levels, mesh, placement.front);
        if mesh.sides == Sides::Both {
            self.draw_side(levels, mesh, -placement.front);
        }
    }

    fn draw_side(&mut self, levels: &mut Levels, mesh: &OccluderMesh, front: f64) {
        let Self { positions, depths, polygon, spare, layer } = self;
        let corners = |vertices: [u32; 3]| vertices.map(|vertex| positions[vertex as usize]);
        depths.clear();
        depths.extend(mesh.triangles.iter().map(|it| Plane::depth(corners(it.vertices), front)));

        let limit = levels.size().as_dvec2() + GUARD_BAND;
        let frustum = [
            dvec4(0.0, 0.0, -1.0, 1.0),
            dvec4(1.0, 0.0, 0.0, GUARD_BAND),
            dvec4(0.0, 1.0, 0.0, GUARD_BAND),
            dvec4(-1.0, 0.0, 0.0, limit.x),
            dvec4(0.0, -1.0, 0.0, limit.y),
        ];
        for (triangle, depth) in mesh.triangles.iter().zip(depths.iter()) {
            let Some(depth) = depth else { continue };
            polygon.clear();
            for (position, other) in corners(triangle.vertices).into_iter().zip(triangle.neighbours)
            {
                let is_outline = other.is_none_or(|other| depths[other].is_none());
                polygon.push(Vertex { position, is_outline });
            }
            for plane in frustum {
                if polygon.iter().any(|vertex| plane.dot(vertex.position) < 0.0) {
                    clip(polygon, plane, spare);
                    std::mem::swap(polygon, spare);
                }
            }
            layer.add(polygon, *depth);
        }
        layer.merge_into(levels);
    }
}

fn edges(polygon: &[Vertex]) -> impl Iterator<Item = (&Vertex, &Vertex)> {
    polygon.iter().zip(polygon.iter().cycle().skip(1))
}

/// Keeps the part of `polygon` on the positive side of `plane`. The cut joins the outline.
fn clip(polygon: &[Vertex], plane: DVec4, kept: &mut Vec<Vertex>) {
    kept.clear();
    for (from, to) in edges(polygon) {
        let (start, end) = (plane.dot(from.position), plane.dot(to.position));
        if start >= 0.0 {
            kept.push(*from);
        }
        if (start >= 0.0) != (end >= 0.0) {
            let position = (from.position * end - to.position * start) / (end - start);
            kept.push(Vertex { position, is_outline: start >= 0.0 || from.is_outline });
        }
    }
}

/// The texels, of `count`, within `margin` of the interval.
fn touched((low, high): (f64, f64), margin: f64, count: u32) -> Range<usize> {
    let end = ((high + margin + 1.0) as u32).min(count);
    ((low - margin) as u32).min(end) as usize..end as usize
}

/// Each row within `margin` of a segment, and the interval of x that the segment has there.
fn crossings(
    ends: [DVec2; 2],
    margin: f64,
    height: u32,
) -> impl Iterator<Item = (usize, (f64, f64))> {
    let [top, bottom] = if ends[0].y <= ends[1].y { ends } else { [ends[1], ends[0]] };
    let slope = (bottom.x - top.x) / (bottom.y - top.y);
    touched((top.y, bottom.y), margin, height).map(move |row| {
        let (enter, leave) = (row as f64 - margin, row as f64 + 1.0 + margin);
        let first = if enter <= top.y { top.x } else { top.x + (enter - top.y) * slope };
        let last = if leave >= bottom.y { bottom.x } else { top.x + (leave - top.y) * slope };
        (row, (first.min(last), first.max(last)))
    })
}

fn union(a: (f64, f64), b: (f64, f64)) -> (f64, f64) {
    (a.0.min(b.0), a.1.max(b.1))
}

/// The farthest depth of one side of one mesh. All `UNTOUCHED` between meshes.
#[derive(Clone, Debug, Default)]
struct Layer {
    size: UVec2,
    rows: Vec<Row>,
}

#[derive(Clone, Debug)]
struct Row {
    blocks: Vec<[f32; BLOCK]>,
    /// The interval of x that the current polygon has in this row.
    polygon: (f64, f64),
    /// An interval of x around everything written.
    written: (f64, f64),
}

impl Layer {
    fn fit(&mut self, size: UVec2) {
        if self.size != size {
            let blocks = vec![[UNTOUCHED; BLOCK]; (size.x as usize).div_ceil(BLOCK)];
            let row = Row { blocks, polygon: NO_SPAN, written: NO_SPAN };
            *self = Self { size, rows: vec![row; size.y as usize] };
        }
    }

    fn add(&mut self, polygon: &[Vertex], depth: Plane) {
        let size = self.size;
        let (mut heights, mut farthest) = (NO_SPAN, f64::INFINITY);
        for (from, to) in edges(polygon) {
            let ends = [from, to].map(|vertex| vertex.position.xy() / vertex.position.w);
            heights = union(heights, (ends[0].y, ends[0].y));
            farthest = farthest.min(from.position.z / from.position.w);
            for (y, span) in crossings(ends, TOUCH, size.y) {
                self.rows[y].polygon = union(self.rows[y].polygon, span);
            }
            if from.is_outline {
                for (y, span) in crossings(ends, 2.0 * TOUCH, size.y) {
                    let row = &mut self.rows[y];
                    let texels = touched(span, 2.0 * TOUCH, size.x);
                    row.blocks.as_flattened_mut()[texels].fill(ON_OUTLINE);
                    row.written = union(row.written, span);
                }
            }
        }

        // A steep face's plane runs far past the face within one texel, so its vertices bound it too.
        let (plane, floor) = (depth.least(size), f32x8::splat((farthest as f32).next_down()));
        for y in touched(heights, TOUCH, size.y) {
            let row = &mut self.rows[y];
            let span = std::mem::replace(&mut row.polygon, NO_SPAN);
            row.written = union(row.written, span);
            let texels = touched(span, TOUCH, size.x);
            let [start, end] = [texels.start, texels.end].map(|x| f32x8::splat(x as f32));
            for index in blocks(&texels) {
                let x = BLOCK_OFFSETS + (index * BLOCK) as f32;
                let depth = (x * plane.x + (plane.y * y as f32 + plane.z)).fast_max(floor);
                let old = f32x8::from_array(row.blocks[index]);
                let inside = x.simd_ge(start) & x.simd_lt(end);
                row.blocks[index] = inside.select(old.fast_min(depth), old).to_array();
            }
        }
    }

    fn merge_into(&mut self, levels: &mut Levels) {
        for (y, row) in self.rows.iter_mut().enumerate() {
            let span = std::mem::replace(&mut row.written, NO_SPAN);
            for index in blocks(&touched(span, 2.0 * TOUCH, self.size.x)) {
                let depth = std::mem::replace(&mut row.blocks[index], [UNTOUCHED; BLOCK]);
                let (depth, block) = (f32x8::from_array(depth), &mut levels.blocks_mut(y)[index]);
                // A masked lane is 0, the far plane.
                let drawn = depth & depth.simd_lt(f32x8::splat(UNTOUCHED));
                *block = f32x8::from_array(*block).fast_max(drawn).to_array();
            }
        }
    }
}

fn blocks(texels: &Range<usize>) -> Range<usize> {
    texels.start / BLOCK..texels.end.div_ceil(BLOCK)
}

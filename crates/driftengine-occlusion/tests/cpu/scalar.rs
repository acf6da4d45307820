//! The plain scalar occlusion buffer that the real one is compared with, for results and for speed.
//!
//! It draws each box's silhouette a texel at a time, and tests bounds by their eight corners against
//! `driftengine_depth`'s pyramid. It skips what is out of view, stops as soon as an answer is known,
//! and allows nothing for rounding. It takes reversed projections.

use driftengine_depth::Pyramid;
use driftengine_occlusion::Aabb;
use glam::{DMat4, DVec2, DVec3, DVec4, Mat4, UVec2, Vec2, Vec3, Vec4Swizzles, dvec3, vec3};

pub struct Scalar {
    screen_from_world: [[f32; 4]; 4],
    size: UVec2,
    pyramid: Pyramid,
}

pub fn screen_from_world(clip_from_world: Mat4, size: UVec2) -> DMat4 {
    let half = size.as_dvec2() / 2.0;
    DMat4::from_translation(half.extend(0.0))
        * DMat4::from_scale(dvec3(half.x, -half.y, 1.0))
        * clip_from_world.as_dmat4()
}

pub fn corner(bounds: Aabb, index: usize) -> Vec3 {
    let pick = |axis: usize| if index >> axis & 1 == 0 { bounds.min } else { bounds.max };
    vec3(pick(0).x, pick(1).y, pick(2).z)
}

/// The texels that a box may touch, as a half-open range. `None` if it is out of view.
pub fn screen_range(matrix: DMat4, bounds: Aabb, size: UVec2) -> Option<(UVec2, UVec2)> {
    let corners: [DVec4; 8] =
        std::array::from_fn(|index| matrix * corner(bounds, index).as_dvec3().extend(1.0));
    let (mut low, mut high) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for (index, &from) in corners.iter().enumerate() {
        let mut include = |point: DVec4| {
            (low, high) = (low.min(point.xy() / point.w), high.max(point.xy() / point.w));
        };
        if from.z <= from.w {
            include(from);
            for to in [1, 2, 4].map(|bit| corners[index ^ bit]) {
                if to.z > to.w {
                    include(from.lerp(to, (from.w - from.z) / (from.w - from.z - to.w + to.z)));
                }
            }
        }
    }
    let (low, high) = (low.as_uvec2(), high.ceil().as_uvec2().min(size));
    low.cmplt(high).all().then_some((low, high))
}

fn draw_box(depths: &mut [f32], size: UVec2, matrix: DMat4, bounds: Aabb) {
    let Some((low, high)) = screen_range(matrix, bounds, size) else { return };
    // Each side of the box, as a function of (x, y, depth, 1) that is positive within it.
    let inverse = matrix.inverse();
    let sides = [0, 1, 2, 3, 4, 5].map(|side| {
        let (along, one) = (inverse.row(side / 2), inverse.row(3));
        match side % 2 {
            0 => along - one * f64::from(bounds.min[side / 2]),
            _ => one * f64::from(bounds.max[side / 2]) - along,
        }
    });
    let least = |it: DVec3| it.with_z(it.z + it.x.min(0.0) + it.y.min(0.0)).as_vec3();
    let (mut edges, mut planes) = (Vec::with_capacity(9), Vec::with_capacity(3));
    for (index, front) in sides.iter().enumerate().filter(|(_, side)| side.z < 0.0) {
        let depth = front.xyw() / -front.z;
        planes.push((least(depth), (depth.x.abs() + depth.y.abs()) as f32));
        for (other, back) in sides.iter().enumerate() {
            if back.z >= 0.0 && other != index ^ 1 {
                edges.push(least(depth * back.z + back.xyw()));
            }
        }
    }
    for y in low.y..high.y {
        for x in low.x..high.x {
            let at = |plane: Vec3| plane.x * x as f32 + plane.y * y as f32 + plane.z;
            if edges.iter().all(|&edge| at(edge) > 0.0) {
                let (mut farthest, mut nearest) = (f32::INFINITY, f32::INFINITY);
                for &(plane, spread) in &planes {
                    farthest = farthest.min(at(plane));
                    nearest = nearest.min(at(plane) + spread);
                }
                let texel = &mut depths[(y * size.x + x) as usize];
                if nearest < 1.0 && farthest > *texel {
                    *texel = farthest;
                }
            }
        }
    }
}

pub fn draw(clip_from_world: Mat4, size: UVec2, boxes: &[(Mat4, Aabb)]) -> Vec<f32> {
    let screen_from_world = screen_from_world(clip_from_world, size);
    let mut depths = vec![0.0; size.element_product() as usize];
    for &(model, bounds) in boxes {
        draw_box(&mut depths, size, screen_from_world * model.as_dmat4(), bounds);
    }
    depths
}

#[inline]
fn transform(matrix: &[[f32; 4]; 4], [x, y, z, w]: [f32; 4]) -> [f32; 4] {
    let row = |i: usize| matrix[0][i] * x + matrix[1][i] * y + matrix[2][i] * z + matrix[3][i] * w;
    [row(0), row(1), row(2), row(3)]
}

impl Scalar {
    pub fn new(clip_from_world: Mat4, size: UVec2, boxes: &[(Mat4, Aabb)]) -> Self {
        let screen_from_world = screen_from_world(clip_from_world, size).as_mat4();
        let pyramid = Pyramid::build(&draw(clip_from_world, size, boxes), size);
        Self { screen_from_world: screen_from_world.to_cols_array_2d(), size, pyramid }
    }

    pub fn hides(&self, model: &Mat4, bounds: Aabb) -> bool {
        let mut matrix = model.to_cols_array_2d();
        for column in &mut matrix {
            *column = transform(&self.screen_from_world, *column);
        }
        let (mut low, mut high, mut nearest) = (Vec2::INFINITY, Vec2::NEG_INFINITY, 0.0);
        for index in 0..8 {
            let Vec3 { x, y, z } = corner(bounds, index);
            let [x, y, z, w] = transform(&matrix, [x, y, z, 1.0]);
            let point = Vec2::new(x, y) / w;
            if !(z < w && point.cmpge(Vec2::ZERO).all() && point.cmplt(self.size.as_vec2()).all()) {
                return false;
            }
            (low, high, nearest) = (low.min(point), high.max(point), f32::max(nearest, z / w));
        }
        self.pyramid.hides(low.as_uvec2(), high.as_uvec2(), nearest)
    }
}

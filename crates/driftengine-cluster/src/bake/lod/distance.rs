//! Distances from points to triangles, four triangles at a time.

use glam::{Vec3, Vec3A, Vec4};

/// A few triangles, prepared for many queries.
#[derive(Default)]
pub(super) struct Nearest {
    batches: Vec<Batch>,
}

impl Nearest {
    pub fn prepare(&mut self, triangles: &[[Vec3A; 3]]) {
        self.batches.clear();
        self.batches.extend(triangles.chunks(4).map(Batch::new));
    }

    /// The index of the nearest triangle, and its squared distance: infinite if there is none.
    #[inline]
    pub fn to(&self, point: Vec3A) -> (usize, f32) {
        let point = Lanes([point.x, point.y, point.z].map(Vec4::splat));
        let (mut least, mut batch_of_least) = (Vec4::INFINITY, Vec4::ZERO);
        let mut number = Vec4::ZERO;
        for batch in &self.batches {
            let squared = batch.squared_distance(point);
            batch_of_least = Vec4::select(squared.cmplt(least), number, batch_of_least);
            least = least.min(squared);
            number += 1.0;
        }
        let squared = least.min_element();
        let lane = least.cmpeq(Vec4::splat(squared)).bitmask().trailing_zeros() as usize % 4;
        (4 * batch_of_least[lane] as usize + lane, squared)
    }
}

/// Four vectors, as their x, y and z.
#[derive(Clone, Copy)]
struct Lanes([Vec4; 3]);

impl Lanes {
    #[inline]
    fn dot(self, Self([x, y, z]): Self) -> Vec4 {
        self.0[0] * x + self.0[1] * y + self.0[2] * z
    }

    #[inline]
    fn minus(self, Self([x, y, z]): Self) -> Self {
        Self([self.0[0] - x, self.0[1] - y, self.0[2] - z])
    }

    #[inline]
    fn times(self, factor: Vec4) -> Self {
        Self([self.0[0] * factor, self.0[1] * factor, self.0[2] * factor])
    }
}

/// Four triangles, each in a frame of its own where its corners are (0, 0), (`base`, 0) and
/// (`apex_x`, `apex_y`).
struct Batch {
    origin: Lanes,
    x_axis: Lanes,
    y_axis: Lanes,
    base: Vec4,
    apex_x: Vec4,
    apex_y: Vec4,
    /// One over the squared lengths of the edges that reach the apex.
    inverse_left: Vec4,
    inverse_right: Vec4,
}

impl Batch {
    fn new(triangles: &[[Vec3A; 3]]) -> Self {
        // Spare lanes repeat the first triangle, and lose every tie to it.
        let [p, q, r, s] = [0, 1, 2, 3].map(|lane| triangles.get(lane).unwrap_or(&triangles[0]));
        let corner = |corner: usize| {
            let (p, q, r, s) = (p[corner], q[corner], r[corner], s[corner]);
            let [x, y] = [Vec4::new(p.x, q.x, r.x, s.x), Vec4::new(p.y, q.y, r.y, s.y)];
            Lanes([x, y, Vec4::new(p.z, q.z, r.z, s.z)])
        };
        let inverse = |value: Vec4| value.max(Vec4::splat(1e-6)).recip();
        let origin = corner(0);
        let (to_base, to_apex) = (corner(1).minus(origin), corner(2).minus(origin));
        let base = to_base.dot(to_base).sqrt();
        let x_axis = to_base.times(inverse(base));
        let apex_x = to_apex.dot(x_axis);
        let rise = to_apex.minus(x_axis.times(apex_x));
        let height = rise.dot(rise).sqrt();
        // A height within rounding error has no direction: treat the triangle as a line.
        let has_area = height.cmpgt(apex_x.abs() * 1e-5);
        let apex_y = Vec4::select(has_area, height, Vec4::ZERO);
        let y_axis = rise.times(Vec4::select(has_area, inverse(height), Vec4::ZERO));
        Self {
            origin,
            x_axis,
            y_axis,
            base,
            apex_x,
            apex_y,
            inverse_left: inverse(apex_x * apex_x + apex_y * apex_y),
            inverse_right: inverse((apex_x - base) * (apex_x - base) + apex_y * apex_y),
        }
    }

    #[inline]
    fn squared_distance(&self, point: Lanes) -> Vec4 {
        let offset = point.minus(self.origin);
        let (x, y) = (offset.dot(self.x_axis), offset.dot(self.y_axis));
        let off_plane = offset.minus(self.x_axis.times(x)).minus(self.y_axis.times(y));

        let to_edge = |x: Vec4, run: Vec4, inverse_length: Vec4| {
            let along =
                ((x * run + y * self.apex_y) * inverse_length).max(Vec4::ZERO).min(Vec4::ONE);
            let (across_x, across_y) = (x - along * run, y - along * self.apex_y);
            (across_x * across_x + across_y * across_y, x * self.apex_y - y * run)
        };
        let (left, left_side) = to_edge(x, self.apex_x, self.inverse_left);
        let (right, right_side) =
            to_edge(x - self.base, self.apex_x - self.base, self.inverse_right);
        let beyond_base = x - x.max(Vec4::ZERO).min(self.base);
        let outside = y.min(left_side).min(-right_side).cmple(Vec4::ZERO);
        let to_outline = left.min(right).min(beyond_base * beyond_base + y * y);
        off_plane.dot(off_plane) + Vec4::select(outside, to_outline, Vec4::ZERO)
    }
}

pub(super) fn to_segment(point: Vec3A, from: Vec3A, to: Vec3A) -> f32 {
    let (offset, run) = (point - from, to - from);
    let along = offset.dot(run) / run.length_squared().max(1.0);
    offset.distance(run * along.clamp(0.0, 1.0))
}

/// Gives the weights of a triangle's corners at the place on it that lies under a point.
pub(super) fn barycentric([a, b, c]: [Vec3A; 3]) -> impl Fn(Vec3A) -> Vec3 {
    let [towards_b, towards_c] = weight_gradients([a, b, c]);
    move |point| {
        let (v, w) = (towards_b.dot(point - a), towards_c.dot(point - a));
        let weights = Vec3::new(1.0 - v - w, v, w).max(Vec3::ZERO);
        weights / weights.element_sum()
    }
}

/// How the weights of a triangle's second and third corners change with position.
pub(super) fn weight_gradients([a, b, c]: [Vec3A; 3]) -> [Vec3A; 2] {
    let normal = (b - a).cross(c - a);
    let dual = normal / normal.length_squared().max(1.0);
    [(c - a).cross(dual), dual.cross(b - a)]
}

/// The weights of a triangle's corners at its nearest place to a point, and the squared distance.
pub(super) fn closest_weights(triangle: [Vec3A; 3], point: Vec3A) -> (Vec3, f32) {
    let [a, b, c] = triangle.map(|corner| corner - point);
    let [v, w] = weight_gradients(triangle).map(|gradient| -gradient.dot(a));
    if v > 0.0 && w > 0.0 && v + w < 1.0 {
        return (Vec3::new(1.0 - v - w, v, w), (a + (b - a) * v + (c - a) * w).length_squared());
    }
    let on_edge = |from: Vec3A, to: Vec3A| {
        let along = (from.dot(from - to) / from.distance_squared(to).max(1.0)).clamp(0.0, 1.0);
        (along, (from + (to - from) * along).length_squared())
    };
    let [(s, ab), (t, bc), (u, ca)] = [on_edge(a, b), on_edge(b, c), on_edge(c, a)];
    if ab <= bc.min(ca) {
        (Vec3::new(1.0 - s, s, 0.0), ab)
    } else if bc <= ca {
        (Vec3::new(0.0, 1.0 - t, t), bc)
    } else {
        (Vec3::new(u, 0.0, 1.0 - u), ca)
    }
}

/// Perpendicular to the triangle, and as long as its area.
pub(super) fn area_vector([a, b, c]: [Vec3A; 3]) -> Vec3A {
    (b - a).cross(c - a) * 0.5
}

//! The distance between two surfaces, by sampling one and searching the other.

use glam::{DVec3, Vec3};

use crate::cut::Triangle;

/// The farthest that either surface lies from the other, sampled every `spacing` or so.
pub fn between(a: &[Triangle], b: &[Triangle], spacing: f32) -> f32 {
    farthest(a, b, spacing).max(farthest(b, a, spacing))
}

/// The farthest that a sample of `from` lies from `to`.
fn farthest(from: &[Triangle], to: &[Triangle], spacing: f32) -> f32 {
    let tree = Tree::new(&mut to.iter().map(|triangle| triangle.positions).collect::<Vec<_>>());
    let mut farthest = 0.0;
    for [a, b, c] in from.iter().map(|triangle| triangle.positions) {
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let steps = ((longest / spacing).ceil() as u32).clamp(1, 12);
        for (u, v) in (0..=steps).flat_map(|u| (0..=steps - u).map(move |v| (u as f32, v as f32))) {
            let sample = a + ((b - a) * u + (c - a) * v) / steps as f32;
            farthest = tree.nearest(sample, f32::MAX, farthest).max(farthest);
        }
    }
    farthest
}

struct Tree {
    min: Vec3,
    max: Vec3,
    content: Content,
}

enum Content {
    Triangle([Vec3; 3]),
    Halves(Box<[Tree; 2]>),
}

impl Tree {
    fn new(triangles: &mut [[Vec3; 3]]) -> Self {
        let (min, max) = (triangles.as_flattened().iter())
            .fold((Vec3::MAX, Vec3::MIN), |(min, max), &corner| (min.min(corner), max.max(corner)));
        if let [triangle] = *triangles {
            return Self { min, max, content: Content::Triangle(triangle) };
        }
        let (axis, middle) = ((max - min).max_position(), triangles.len() / 2);
        let key = |[a, b, c]: &[Vec3; 3]| a[axis] + b[axis] + c[axis];
        triangles.select_nth_unstable_by(middle, |a, b| key(a).total_cmp(&key(b)));
        let (low, high) = triangles.split_at_mut(middle);
        Self { min, max, content: Content::Halves(Box::new([Self::new(low), Self::new(high)])) }
    }

    fn gap(&self, point: Vec3) -> f32 {
        point.distance(point.clamp(self.min, self.max))
    }

    /// The lesser of `best` and the distance to `point`, or anything that is `near_enough`.
    fn nearest(&self, point: Vec3, best: f32, near_enough: f32) -> f32 {
        if best <= near_enough || self.gap(point) >= best {
            return best;
        }
        match &self.content {
            Content::Triangle(corners) => best.min(to_triangle(point, *corners)),
            Content::Halves(halves) => {
                let first = usize::from(halves[1].gap(point) < halves[0].gap(point));
                let best = halves[first].nearest(point, best, near_enough);
                halves[1 - first].nearest(point, best, near_enough)
            }
        }
    }
}

fn to_triangle(point: Vec3, corners: [Vec3; 3]) -> f32 {
    let [a, b, c] = corners.map(|corner| corner.as_dvec3() - point.as_dvec3());
    let normal = (b - a).cross(c - a);
    let edges = [(a, b), (b, c), (c, a)];
    if edges.iter().all(|(from, to)| from.cross(*to).dot(normal) > 0.0) {
        return a.dot(normal.normalize()).abs() as f32;
    }
    let to_edge = |(from, to): (DVec3, DVec3)| {
        let along = -from.dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
        from.lerp(to, along.clamp(0.0, 1.0)).length()
    };
    edges.map(to_edge).into_iter().fold(f64::MAX, f64::min) as f32
}

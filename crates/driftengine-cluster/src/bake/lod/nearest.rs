//! Finds the nearest of a few triangles, for eight triangles or eight points at a time.

use glam::Vec3A;

use super::lanes::{LANE_NUMBERS, LANES, Lanes, Triple, each, padded, row, widest};
use crate::branchless::push_if;

/// A few triangles, prepared for many queries.
#[derive(Default)]
pub(super) struct Nearest {
    batches: Vec<Frame<[f32; LANES]>>,
    triangles: usize,
}

/// The nearest triangle to a point.
#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub index: u32,
    pub squared_distance: f32,
}

impl Nearest {
    pub fn prepare(&mut self, triangles: &[[Vec3A; 3]]) {
        self.batches.clear();
        self.triangles = triangles.len();
        widest!(|zero| for chunk in triangles.chunks(LANES) {
            let frame = Frame::new(zero, padded(chunk));
            self.batches.push(frame.map(
                #[inline(always)]
                |lanes| lanes.to_array(),
            ));
        })
    }

    /// The index of the nearest triangle, and its squared distance: infinite if there is none.
    pub fn to(&self, point: Vec3A) -> (usize, f32) {
        let [squares, batches] = widest!(|zero| self.in_each_lane(zero, point));
        // Spare lanes repeat the last triangle, and lose every tie to it.
        let rank = |lane: usize| {
            let index = batches[lane] as u32 * LANES as u32 + lane as u32;
            u64::from(squares[lane].to_bits()) << 32 | u64::from(index)
        };
        let best = (0..LANES).map(rank).fold(u64::MAX, u64::min);
        (best as u32 as usize, f32::from_bits((best >> 32) as u32))
    }

    /// Replaces `hits` with one for the `position` of each of some `items`.
    #[inline]
    pub fn to_each<T>(&self, items: &[T], position: impl Fn(&T) -> Vec3A, hits: &mut Vec<Hit>) {
        hits.clear();
        widest!(|zero| for chunk in items.chunks(LANES) {
            let points = Triple::of(zero.gather(padded(chunk), |item| row(position(item))));
            let [squares, indices] = self.to_lanes(zero, points);
            hits.extend_from_slice(&each(LANE_NUMBERS, |lane| Hit {
                index: indices[lane].to_bits() - WHOLE.to_bits(),
                squared_distance: squares[lane],
            }));
        });
        hits.truncate(items.len());
    }

    /// Replaces `near` with the triangles within a `squared_distance` of a point, in order.
    pub fn within(&self, point: Vec3A, squared_distance: f32, near: &mut Vec<usize>) {
        near.clear();
        widest!(|zero| for (number, batch) in self.batches.iter().enumerate() {
            let squares = Frame::load(zero, batch).squared_distance(Triple::splat(zero, point));
            for (index, squared) in (number * LANES..).zip(squares.to_array()) {
                push_if(near, index, (index < self.triangles) & (squared <= squared_distance));
            }
        });
    }

    /// For each lane, the least squared distance and the batch that has it.
    #[inline(always)]
    fn in_each_lane<L: Lanes>(&self, zero: L, point: Vec3A) -> [[f32; LANES]; 2] {
        let point = Triple::splat(zero, point);
        let mut search = Search::new(zero);
        for batch in &self.batches {
            search.offer(Frame::load(zero, batch).squared_distance(point));
        }
        [search.least.to_array(), (search.best - zero.splat(WHOLE)).to_array()]
    }

    /// For each point, the least squared distance, and [`WHOLE`] plus the triangle that has it.
    #[inline(always)]
    fn to_lanes<L: Lanes>(&self, zero: L, points: Triple<L>) -> [[f32; LANES]; 2] {
        let mut search = Search::new(zero);
        for index in 0..self.triangles {
            let frame = self.batches[index / LANES].map(
                #[inline(always)]
                |values| zero.splat(values[index % LANES]),
            );
            search.offer(frame.squared_distance(points));
        }
        [search.least.to_array(), search.best.to_array()]
    }
}

/// From here on, consecutive whole numbers are consecutive bit patterns of an `f32`.
const WHOLE: f32 = (1 << 23) as f32;

/// The least of the values offered to each lane, and its turn, counted from [`WHOLE`].
struct Search<L> {
    least: L,
    best: L,
    turn: L,
}

impl<L: Lanes> Search<L> {
    #[inline(always)]
    fn new(zero: L) -> Self {
        Self { least: zero.splat(f32::INFINITY), best: zero.splat(WHOLE), turn: zero.splat(WHOLE) }
    }

    #[inline(always)]
    fn offer(&mut self, value: L) {
        // Turns rise, and a mask is cheaper than a blend.
        self.best = self.best.max(value.if_less(self.least, self.turn, value.splat(0.0)));
        self.least = value.min(self.least);
        self.turn = self.turn + value.splat(1.0);
    }
}

/// A triangle in a frame of its own, where its corners are (0, 0), (`base`, 0) and
/// (`apex_x`, `apex_y`).
struct Frame<T> {
    origin: Triple<T>,
    axes: [Triple<T>; 3],
    base: T,
    apex_x: T,
    apex_y: T,
    /// One over the squared lengths of the edges that reach the apex.
    inverse_left: T,
    inverse_right: T,
}

impl<T> Frame<T> {
    #[inline(always)]
    fn map<U>(&self, change: impl Fn(&T) -> U) -> Frame<U> {
        let [x, y, z] = &self.axes;
        Frame {
            origin: self.origin.map(&change),
            axes: [x.map(&change), y.map(&change), z.map(&change)],
            base: change(&self.base),
            apex_x: change(&self.apex_x),
            apex_y: change(&self.apex_y),
            inverse_left: change(&self.inverse_left),
            inverse_right: change(&self.inverse_right),
        }
    }
}

impl<T> Triple<T> {
    #[inline(always)]
    fn map<U>(&self, change: &impl Fn(&T) -> U) -> Triple<U> {
        Triple((*change)(&self.0), (*change)(&self.1), (*change)(&self.2))
    }
}

impl<L: Lanes> Frame<L> {
    #[inline(always)]
    fn load(zero: L, batch: &Frame<[f32; LANES]>) -> Self {
        batch.map(
            #[inline(always)]
            |values| zero.load(*values),
        )
    }

    #[inline(always)]
    fn new(zero: L, triangles: [&[Vec3A; 3]; LANES]) -> Self {
        let (one, tiny) = (zero.splat(1.0), zero.splat(1e-12));
        let [origin, b, c] = Triple::corners(zero, triangles);
        let (to_base, to_apex) = (b - origin, c - origin);
        let base = to_base.squared().sqrt();
        let x_axis =
            (to_base * (one / base.max(tiny))).where_less(tiny, base, Triple(one, zero, zero));
        let apex_x = to_apex.dot(x_axis);
        let rise = to_apex - x_axis * apex_x;
        let (squared_height, noise) = (rise.squared(), apex_x * apex_x * 1e-10 + tiny);
        // A height within rounding error has no direction: the triangle is a line, in any plane.
        let Triple(x, y, z) = x_axis;
        let across = Triple(zero, z, zero - y).where_less(x * x, z * z, Triple(y, zero - x, zero));
        let rise = rise.where_less(noise, squared_height, across);
        let height = rise.squared().sqrt();
        let y_axis = rise * (one / height);
        let apex_y = noise.if_less(squared_height, height, zero);
        let past_base = apex_x - base;
        Self {
            origin,
            axes: [x_axis, y_axis, x_axis.cross(y_axis)],
            base,
            apex_x,
            apex_y,
            inverse_left: one / (apex_x * apex_x + apex_y * apex_y).max(tiny),
            inverse_right: one / (past_base * past_base + apex_y * apex_y).max(tiny),
        }
    }

    #[inline(always)]
    fn squared_distance(&self, point: Triple<L>) -> L {
        let (offset, zero) = (point - self.origin, point.0.splat(0.0));
        let [x, y, z] =
            [offset.dot(self.axes[0]), offset.dot(self.axes[1]), offset.dot(self.axes[2])];
        let (left, left_side) = self.to_edge(x, y, self.apex_x, self.inverse_left);
        let (right, right_side) =
            self.to_edge(x - self.base, y, self.apex_x - self.base, self.inverse_right);
        let beyond_base = x - x.max(zero).min(self.base);
        let to_outline = left.min(right).min(beyond_base * beyond_base + y * y);
        z * z + zero.if_less(y.min(left_side).min(zero - right_side), zero, to_outline)
    }

    /// The squared distance to an edge that rises to the apex over a `run`, and the side of it.
    #[inline(always)]
    fn to_edge(&self, x: L, y: L, run: L, inverse_length: L) -> (L, L) {
        let along = (x * run + y * self.apex_y) * inverse_length;
        let along = along.max(x.splat(0.0)).min(x.splat(1.0));
        let (across_x, across_y) = (x - along * run, y - along * self.apex_y);
        (across_x * across_x + across_y * across_y, x * self.apex_y - y * run)
    }
}

#[cfg(test)]
mod tests {
    use super::super::distance::closest_weights;
    use super::*;

    #[test]
    fn both_searches_agree_with_a_plain_one_even_for_lines_and_points() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut nearest, mut hits) = (Nearest::default(), Vec::new());
        for count in (1..20).cycle().take(2000) {
            // On so coarse a grid, many corners meet or lie on a line.
            let mut place = || Vec3A::from([(); 3].map(|()| 100.0 * f32::from(random.i8(-1..=1))));
            let triangles: Vec<_> = (0..count).map(|_| [place(), place(), place()]).collect();
            let points: Vec<_> = (0..count).map(|_| place() + 0.37 * place()).collect();
            nearest.prepare(&triangles);
            nearest.to_each(&points, |&point| point, &mut hits);
            assert_eq!(hits.len(), count);
            for (&point, hit) in points.iter().zip(&hits) {
                let plain = |&triangle| closest_weights(triangle, point).1.sqrt();
                let least = triangles.iter().map(plain).fold(f32::INFINITY, f32::min);
                assert_eq!(nearest.to(point), (hit.index as usize, hit.squared_distance));
                assert!((hit.squared_distance.sqrt() - least).abs() < 1e-3);
                assert!(plain(&triangles[hit.index as usize]) - least < 1e-3);
                let mut near = Vec::new();
                nearest.within(point, 77.7 * 77.7, &mut near);
                assert!(near.into_iter().eq((0..count).filter(|&at| plain(&triangles[at]) < 77.7)));
            }
        }
    }
}

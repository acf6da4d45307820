//! The area that a surface covers, seen from any direction.
//!
//! Turn every face to the viewer, and add up their boundaries: the winding number is then the
//! number of faces over a place. An edge between two faces that were turned alike cancels, so only
//! the silhouette's few edges have to be drawn.

use std::hint::select_unpredictable;

use glam::{Vec2, Vec3A};

use super::surface::Surface;
use crate::bake::weld::Numbering;
use crate::branchless::push_if;

/// The size of a picture, in cells.
const COLUMNS: u8 = 63;
const ROWS: u8 = 48;

/// A surface's living faces, with their points and edges numbered.
pub(super) struct Silhouette {
    /// The surface's number for each point.
    points: Vec<u32>,
    /// Each with its lower-numbered point first.
    edges: Vec<[u32; 2]>,
    faces: Vec<Face>,
}

struct Face {
    points: [u32; 3],
    /// The edge that each corner starts, and -1 if the face runs along it backwards, or else 1.
    edges: [(u32, i16); 3],
}

impl Silhouette {
    pub fn new(surface: &Surface) -> Self {
        let living = surface.faces.iter().filter(|face| face.alive);
        Self::of_triangles(living.map(|face| face.points), surface.face_count)
    }

    fn of_triangles(triangles: impl Iterator<Item = [u32; 3]>, count: usize) -> Self {
        let (mut points, mut edges) = (Numbering::new(3 * count), Numbering::new(3 * count));
        let face = |corners: [u32; 3]| {
            let corners @ [a, b, c] = corners.map(|point| points.number(point, point));
            let mut edge = |from: u32, to: u32| {
                let ends = [from.min(to), from.max(to)];
                (edges.number(ends[0] << 16 | ends[1], ends), if from < to { 1 } else { -1 })
            };
            Face { points: corners, edges: [edge(a, b), edge(b, c), edge(c, a)] }
        };
        let faces = triangles.map(face).collect();
        Self { points: points.keys, edges: edges.keys, faces }
    }

    /// Where its points are now.
    pub fn positions(&self, surface: &Surface) -> Vec<Vec3A> {
        self.points.iter().map(|&point| surface.position(point)).collect()
    }

    /// With its points at `positions`, which lie around the origin.
    pub fn area(&self, positions: &[Vec3A], direction: Vec3A) -> f32 {
        let (places, cell) = project(positions, direction);
        let mut windings = vec![0; self.edges.len()];
        for Face { points: [a, b, c], edges } in &self.faces {
            let [a, b, c] = [places[*a as usize], places[*b as usize], places[*c as usize]];
            let facing = select_unpredictable((b - a).perp_dot(c - a) < 0.0, -1, 1);
            edges.iter().for_each(|&(edge, way)| windings[edge as usize] += facing * way);
        }
        let mut drawn = Vec::with_capacity(windings.len() + 1);
        for edge @ (_, winding) in self.edges.iter().zip(windings) {
            push_if(&mut drawn, edge, winding != 0);
        }

        // How the winding number changes from the cell before.
        let mut changes = [[0i16; ROWS as usize]; COLUMNS as usize + 1];
        // The number of cells whose centres lie before a coordinate.
        let cells_before = |coordinate: f32, most: u8| ((coordinate + 0.5) as u8).min(most);
        for (&[a, b], winding) in drawn {
            let (a, b) = (places[a as usize], places[b as usize]);
            let (from, to, winding) =
                select_unpredictable(a.y < b.y, (a, b, winding), (b, a, -winding));
            let slope = (to.x - from.x) / (to.y - from.y);
            for row in cells_before(from.y, ROWS)..cells_before(to.y, ROWS) {
                let x = from.x + slope * (f32::from(row) + 0.5 - from.y);
                changes[usize::from(cells_before(x, COLUMNS))][usize::from(row)] += winding;
            }
        }

        // A column at a time, which the compiler makes into vector instructions.
        let [mut layers, mut covered] = [[0i16; ROWS as usize]; 2];
        for column in &changes {
            for row in 0..usize::from(ROWS) {
                layers[row] = layers[row].wrapping_add(column[row]);
                covered[row] = covered[row].wrapping_add(i16::from(layers[row] != 0));
            }
        }
        f32::from(covered.iter().sum::<i16>()) * cell.x * cell.y
    }
}

/// Each position in the cells of a picture that just holds them all, and the size of a cell.
fn project(positions: &[Vec3A], direction: Vec3A) -> (Vec<Vec2>, Vec2) {
    let (right, up) = direction.any_orthonormal_pair();
    let mut places: Vec<Vec2> =
        positions.iter().map(|at| Vec2::new(at.dot(right), at.dot(up))).collect();
    // Lays the longest reach along the rows, so that a thin rod fills the picture too.
    let reach = places.iter().max_by_key(|at| at.length_squared().to_bits());
    let turn = reach.and_then(|at| Vec2::new(at.x, -at.y).try_normalize()).unwrap_or(Vec2::X);
    places.iter_mut().for_each(|at| *at = turn.rotate(*at));
    let (min, max) =
        places.iter().fold((Vec2::MAX, Vec2::MIN), |(min, max), &at| (min.min(at), max.max(at)));
    let cell = (max - min).max(Vec2::ONE) / Vec2::new(COLUMNS.into(), ROWS.into());
    places.iter_mut().for_each(|at| *at = (*at - min) / cell);
    (places, cell)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Among few points, faces overlap, and edges have any number of them, wound either way.
    #[test]
    fn the_area_is_that_of_the_cells_in_any_triangle() {
        let mut random = fastrand::Rng::with_seed(1);
        for count in 1..40 {
            let mut vector = || Vec3A::from([(); 3].map(|()| random.f32() - 0.5));
            let (points, direction) = ([(); 8].map(|()| 1e4 * vector()), vector().normalize());
            let triangles: Vec<_> = (0..count).map(|_| [(); 3].map(|()| random.u32(..8))).collect();
            let silhouette = Silhouette::of_triangles(triangles.iter().copied(), count);
            let used: Vec<_> = silhouette.points.iter().map(|&at| points[at as usize]).collect();
            let (places, cell) = project(&used, direction);

            let is_covered = |center: &Vec2| {
                silhouette.faces.iter().any(|face| {
                    let [a, b, c] = face.points.map(|point| places[point as usize] - center);
                    let sides = [a.perp_dot(b), b.perp_dot(c), c.perp_dot(a)];
                    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
                })
            };
            let cells = (0..ROWS).flat_map(|y| (0..COLUMNS).map(move |x| [x, y].map(f32::from)));
            let covered = cells.map(|at| Vec2::from(at) + 0.5).filter(is_covered).count();
            assert_eq!(silhouette.area(&used, direction), covered as f32 * cell.x * cell.y);
        }
    }
}

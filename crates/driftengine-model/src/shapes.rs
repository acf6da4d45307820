//! Generated meshes for demos and tests.
//!
//! All but [`character`] are centred on the origin and hold only positions and indices. Triangles
//! that meet share their vertices, and the closed shapes face outwards.

mod character;

use std::collections::HashMap;
use std::f64::consts::TAU;

use glam::{DVec3, Vec2, Vec3};

use crate::Mesh;
pub use character::character;

/// A box with edges of the lengths in `size`: 8 vertices and 12 triangles.
pub fn cuboid(size: Vec3) -> Mesh {
    const FACES: [[u32; 4]; 6] =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let corner = |bits: u8| Vec3::from([0, 1, 2].map(|axis| f32::from(bits >> axis & 1) - 0.5));
    let positions = (0..8).map(|bits| corner(bits) * size).collect();
    Mesh::new(positions, FACES.into_iter().flat_map(split_quad).collect())
}

/// A rectangle that faces +Y, with `size` along X and Z and `cells` (at least 1) along each edge:
/// `2 * cells²` triangles.
pub fn plane(size: Vec2, cells: u32) -> Mesh {
    let cells = cells.max(1);
    let offset = |step: u32| step as f32 / cells as f32 - 0.5;
    let positions = grid(cells + 1, cells + 1)
        .map(|(x, z)| Vec3::new(offset(x) * size.x, 0.0, offset(z) * size.y))
        .collect();
    Mesh::new(positions, grid_indices(cells, cells, |x, z| x * (cells + 1) + z))
}

/// A closed sphere of radius 1: an icosahedron divided into `20 * 4^subdivisions` triangles.
pub fn sphere(subdivisions: u32) -> Mesh {
    let mut mesh = icosahedron();
    for _ in 0..subdivisions {
        let Mesh { positions, indices, .. } = &mut mesh;
        let mut midpoints = HashMap::new();
        let mut midpoint = |a: u32, b: u32| {
            *midpoints.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push((positions[a as usize] + positions[b as usize]).normalize());
                positions.len() as u32 - 1
            })
        };
        *indices = (indices.as_chunks().0.iter())
            .flat_map(|&[a, b, c]| {
                let (ab, bc, ca) = (midpoint(a, b), midpoint(b, c), midpoint(c, a));
                [a, ab, ca, b, bc, ab, c, ca, bc, ab, bc, ca]
            })
            .collect();
    }
    mesh
}

/// A closed trefoil tube with bumps at many scales, like a scan. It lies in the XY plane, within
/// the sphere of radius 1.
///
/// It has `segments` along the tube and `sides` around it (each at least 3), which makes
/// `2 * segments * sides` triangles. They are about as long as wide at 10 segments to a side.
pub fn torus_knot(segments: u32, sides: u32) -> Mesh {
    const TUBE_RADIUS: f64 = 0.15;
    let (segments, sides) = (segments.max(3), sides.max(3));
    let positions = grid(segments, sides)
        .map(|(segment, side)| {
            let along = TAU * f64::from(segment) / f64::from(segments);
            let (sin, cos) = (TAU * f64::from(side) / f64::from(sides)).sin_cos();
            let (center, outward) = trefoil(along);
            let tangent = (trefoil(along + 1e-5).0 - center).normalize();
            let direction = outward * cos + tangent.cross(outward) * sin;
            let radius = TUBE_RADIUS * (1.0 + bumps(center + direction * TUBE_RADIUS));
            (center + direction * radius).as_vec3()
        })
        .collect();
    let vertex = |segment, side| segment % segments * sides + side % sides;
    Mesh::new(positions, grid_indices(segments, sides, vertex))
}

/// A point of the (2, 3) knot, and the normal there of the torus that the knot winds around.
fn trefoil(angle: f64) -> (DVec3, DVec3) {
    let radial = DVec3::new((2.0 * angle).cos(), (2.0 * angle).sin(), 0.0);
    let outward = radial * (3.0 * angle).cos() + DVec3::Z * (3.0 * angle).sin();
    (radial * 0.54 + outward * 0.27, outward)
}

/// Octaves of crossed waves, between -0.24 and 0.24.
fn bumps(point: DVec3) -> f64 {
    let (mut point, mut amplitude, mut sum) = (point * 14.0, 0.12, 0.0);
    for _ in 0..6 {
        sum += amplitude * point.x.sin() * point.y.sin() * point.z.sin();
        // Turning each octave keeps its waves from lining up with the last one's.
        point = DVec3::new(point.z, 0.8 * point.x + 0.6 * point.y, 0.8 * point.y - 0.6 * point.x);
        point = point * 2.1 + 1.7;
        amplitude /= 2.0;
    }
    sum
}

fn icosahedron() -> Mesh {
    #[rustfmt::skip]
    const INDICES: [u32; 60] = [
        0, 11, 5,  0, 5, 1,   0, 1, 7,    0, 7, 10,  0, 10, 11,
        1, 5, 9,   5, 11, 4,  11, 10, 2,  10, 7, 6,  7, 1, 8,
        3, 9, 4,   3, 4, 2,   3, 2, 6,    3, 6, 8,   3, 8, 9,
        4, 9, 5,   2, 4, 11,  6, 2, 10,   8, 6, 7,   9, 8, 1,
    ];
    let golden = (1.0 + 5f32.sqrt()) / 2.0;
    let rectangle = [(-1.0, golden), (1.0, golden), (-1.0, -golden), (1.0, -golden)];
    let rectangles = [
        rectangle.map(|(a, b)| Vec3::new(a, b, 0.0)),
        rectangle.map(|(a, b)| Vec3::new(0.0, a, b)),
        rectangle.map(|(a, b)| Vec3::new(b, 0.0, a)),
    ];
    Mesh::new(rectangles.into_iter().flatten().map(Vec3::normalize).collect(), INDICES.into())
}

fn grid(rows: u32, columns: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..rows).flat_map(move |row| (0..columns).map(move |column| (row, column)))
}

fn grid_indices(rows: u32, columns: u32, vertex: impl Fn(u32, u32) -> u32) -> Vec<u32> {
    let quad = |(r, c)| [vertex(r, c), vertex(r, c + 1), vertex(r + 1, c + 1), vertex(r + 1, c)];
    grid(rows, columns).map(quad).flat_map(split_quad).collect()
}

fn split_quad([a, b, c, d]: [u32; 4]) -> [u32; 6] {
    [a, b, c, a, c, d]
}

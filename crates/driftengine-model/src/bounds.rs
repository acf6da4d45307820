//! The extent of a model.

use glam::{BVec3, DAffine3, DVec3, Vec3};

use crate::{MAX_COORDINATE, Mesh, Model, is_drawable};

/// How many vertices instancing may add before boxes stand in for meshes.
const TIGHT_VERTEX_BUDGET: u64 = 20_000_000;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The lowest corner.
    pub min: DVec3,
    /// The highest corner.
    pub max: DVec3,
}

impl Bounds {
    /// The point halfway between the corners.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    /// The length along each axis.
    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    fn around(points: &[Vec3], transform: DAffine3) -> Option<Self> {
        let points = points.iter().map(|point| transform.transform_point3(point.as_dvec3()));
        points.map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    fn is_drawable(&self) -> bool {
        self.min.abs().max(self.max.abs()).cmple(DVec3::splat(MAX_COORDINATE.into())).all()
    }
}

pub(crate) fn of_model(model: &Model) -> Option<Bounds> {
    let mut points: Vec<_> = model.meshes.iter().map(|entry| drawn_points(&entry.mesh)).collect();
    let stored: u64 = points.iter().map(|points| points.len() as u64).sum();
    let placed: u64 = model.placements().map(|copy| points[copy.mesh].len() as u64).sum();
    if placed > stored + TIGHT_VERTEX_BUDGET {
        points = points.iter().map(|points| box_corners(points)).collect();
    }
    model
        .placements()
        .filter(|copy| copy.transform.is_finite())
        .filter_map(|copy| Bounds::around(&points[copy.mesh], copy.transform))
        .filter(Bounds::is_drawable)
        .reduce(Bounds::union)
}

/// The vertices of the triangles whose corners are all drawable.
fn drawn_points(mesh: &Mesh) -> Vec<Vec3> {
    let drawable: Vec<bool> = mesh.positions.iter().map(|&point| is_drawable(point)).collect();
    let mut used = vec![false; drawable.len()];
    for triangle in mesh.indices.chunks_exact(3) {
        if triangle.iter().all(|&index| drawable.get(index as usize) == Some(&true)) {
            for &index in triangle {
                used[index as usize] = true;
            }
        }
    }
    mesh.positions.iter().zip(used).filter_map(|(&point, used)| used.then_some(point)).collect()
}

fn box_corners(points: &[Vec3]) -> Vec<Vec3> {
    let Some(Bounds { min, max }) = Bounds::around(points, DAffine3::IDENTITY) else {
        return Vec::new();
    };
    let high = |corner: u8| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
    (0..8).map(|corner| DVec3::select(high(corner), max, min).as_vec3()).collect()
}

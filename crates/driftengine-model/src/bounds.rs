//! The extent of a model.

use glam::{Affine3A, BVec3, DAffine3, DVec3, Vec3};

use crate::{
    MAX_COORDINATE, Mesh, Model, ModelMesh, MorphTarget, Pose, PosedInstance, is_drawable,
};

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

pub(crate) fn are_tight(model: &Model, pose: &Pose) -> bool {
    let work = |ModelMesh { mesh, .. }: &ModelMesh| {
        mesh.positions.len() as u64 * (1 + mesh.morph_targets.len() as u64)
    };
    let placed = pose.instances.iter().filter_map(|copy| model.meshes.get(copy.mesh));
    placed.map(work).sum::<u64>()
        <= model.meshes.iter().map(work).sum::<u64>() + TIGHT_VERTEX_BUDGET
}

pub(crate) fn of_pose(model: &Model, pose: &Pose) -> Option<Bounds> {
    let meshes: Vec<_> = model.meshes.iter().map(|entry| &entry.mesh).collect();
    let copies = || pose.instances.iter().filter(|copy| copy.mesh < meshes.len());
    let points: Vec<_> = meshes.iter().map(|mesh| drawn_points(mesh, &mesh.positions)).collect();
    let boxes: Option<Vec<_>> = (!are_tight(model, pose))
        .then(|| meshes.iter().zip(&points).map(|(mesh, at)| MeshBox::new(mesh, at)).collect());
    let around = |copy: &PosedInstance| match &boxes {
        Some(boxes) => boxes[copy.mesh].as_ref()?.posed(copy),
        None if copy.joints.is_empty() && copy.morph_weights.is_empty() => {
            Bounds::around(&points[copy.mesh], copy.transform)
        }
        None => {
            let mesh = meshes[copy.mesh];
            let positions = mesh.posed_positions(&copy.joints, &copy.morph_weights);
            Bounds::around(&drawn_points(mesh, &positions), copy.transform)
        }
    };
    copies()
        .filter(|copy| copy.transform.is_finite())
        .filter_map(around)
        .filter(Bounds::is_drawable)
        .reduce(Bounds::union)
}

/// What bounds a mesh in any pose, without its vertices.
struct MeshBox {
    rest: Bounds,
    /// For each morph target, its largest delta along each axis.
    reaches: Vec<DVec3>,
}

impl MeshBox {
    fn new(mesh: &Mesh, points: &[Vec3]) -> Option<Self> {
        let reach = |target: &MorphTarget| {
            let deltas = target.positions.iter().filter(|&&delta| is_drawable(delta));
            deltas.fold(Vec3::ZERO, |reach, delta| reach.max(delta.abs())).as_dvec3()
        };
        let rest = Bounds::around(points, DAffine3::IDENTITY)?;
        Some(Self { rest, reaches: mesh.morph_targets.iter().map(reach).collect() })
    }

    /// A skinned vertex lies between the places that its joints take it to, or stays where it is.
    fn posed(&self, copy: &PosedInstance) -> Option<Bounds> {
        let reaches = self.reaches.iter().zip(&copy.morph_weights);
        let growth: DVec3 = reaches.map(|(&reach, weight)| reach * f64::from(weight.abs())).sum();
        let (min, max) = (self.rest.min - growth, self.rest.max + growth);
        let high = |corner: usize| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
        let corners: [Vec3; 8] =
            std::array::from_fn(|at| DVec3::select(high(at), max, min).as_vec3());
        (copy.joints.iter().chain([&Affine3A::IDENTITY]))
            .map(|joint| corners.map(|corner| joint.transform_point3(corner)))
            .filter_map(|corners| Bounds::around(&corners, copy.transform))
            .reduce(Bounds::union)
    }
}

/// The `positions` of the triangles whose corners are all drawable and distinct.
fn drawn_points(mesh: &Mesh, positions: &[Vec3]) -> Vec<Vec3> {
    let drawable: Vec<bool> = positions.iter().map(|&point| is_drawable(point)).collect();
    let mut used = vec![false; drawable.len()];
    for triangle in mesh.indices.chunks_exact(3) {
        let corner = |at: usize| positions[triangle[at % 3] as usize];
        if triangle.iter().all(|&index| drawable.get(index as usize) == Some(&true))
            && (0..3).all(|at| corner(at) != corner(at + 1))
        {
            for &index in triangle {
                used[index as usize] = true;
            }
        }
    }
    positions.iter().zip(used).filter_map(|(&point, used)| used.then_some(point)).collect()
}

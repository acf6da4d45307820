//! The few triangles of each mesh that decide a model's bounds.

use std::collections::{BTreeMap, BTreeSet};

use driftengine_model::{Mesh, Model, MorphTarget, Pose, PosedInstance, is_drawable, shapes};
use glam::{BVec3, DAffine3, DVec3, Vec3};
use rayon::prelude::*;

/// The triangles that all the samples of animations may visit.
const ANIMATED_TRIANGLES: usize = 30_000_000;
const SAMPLES_PER_SECOND: f64 = 30.0;
const MOST_SAMPLES: usize = 1024;
const TRIANGLES_PER_TASK: usize = 1 << 16;

/// Along each axis and against it, how far something reaches and with which triangle.
#[derive(Clone, Copy)]
struct Reach([(f64, Option<usize>); 6]);

impl Reach {
    const NONE: Self = Self([(f64::NEG_INFINITY, None); 6]);

    /// In a tie the earlier triangle stays.
    fn farther(self, later: Self) -> Self {
        Self(std::array::from_fn(|at| {
            if later.0[at].0 > self.0[at].0 { later.0[at] } else { self.0[at] }
        }))
    }

    fn of(indices: &[u32], positions: &[Vec3], transform: DAffine3) -> Self {
        let of_task = |(task, triangles): (usize, &[[u32; 3]])| {
            let mut reach = Self::NONE;
            for (triangle, corners) in (task * TRIANGLES_PER_TASK..).zip(triangles) {
                let corners @ [a, b, c] = corners.map(|corner| positions[corner as usize]);
                if a != b && b != c && c != a && corners.into_iter().all(is_drawable) {
                    let [a, b, c] = corners.map(|at| transform.transform_point3(at.as_dvec3()));
                    let (high, low) = (a.max(b).max(c), -a.min(b).min(c));
                    let far = [high.x, high.y, high.z, low.x, low.y, low.z];
                    reach = reach.farther(Self(far.map(|far| (far, Some(triangle)))));
                }
            }
            reach
        };
        let tasks = indices.as_chunks().0.par_chunks(TRIANGLES_PER_TASK).enumerate();
        tasks.map(of_task).reduce(|| Self::NONE, Self::farther)
    }

    fn triangles(self) -> impl Iterator<Item = usize> {
        self.0.into_iter().filter_map(|(_, triangle)| triangle)
    }
}

/// For each of a valid model's meshes, one that gives the model the same bounds at rest, and at the
/// sampled moments of its animations.
pub(crate) fn outlines(model: &Model) -> Vec<Mesh> {
    let meshes: Vec<&Mesh> = model.meshes.iter().map(|entry| &entry.mesh).collect();
    let rest = model.pose(None);
    if !model.has_tight_bounds(&rest) {
        return meshes.into_par_iter().map(boxed).collect();
    }

    let farthest = |pose: &Pose, is_rest: bool| {
        let moved = pose.instances.iter().zip(&rest.instances);
        let moved: Vec<_> = moved.filter(|(now, then)| is_rest || now != then).collect();
        let reaches: Vec<_> = moved.par_iter().map(|(of, _)| reach(meshes[of.mesh], of)).collect();
        let mut by_mesh = BTreeMap::new();
        for ((copy, _), reach) in moved.iter().zip(reaches) {
            let so_far = by_mesh.entry(copy.mesh).or_insert(Reach::NONE);
            *so_far = so_far.farther(reach);
        }
        by_mesh
    };
    let work: usize = rest.instances.iter().map(|of| 1 + meshes[of.mesh].triangle_count()).sum();
    let animated = moments(model, work + model.nodes.len());
    let animated = animated.into_par_iter().map(|at| farthest(&model.pose(Some(at)), false));
    let mut kept = vec![BTreeSet::new(); meshes.len()];
    let poses = animated.collect::<Vec<_>>().into_iter().chain([farthest(&rest, true)]);
    for (mesh, reach) in poses.flatten() {
        kept[mesh].extend(reach.triangles());
    }
    meshes.into_iter().zip(kept).map(|(mesh, triangles)| part(mesh, triangles)).collect()
}

/// Evenly spaced moments of every animation, as many as can be afforded at `work` each.
fn moments(model: &Model, work: usize) -> Vec<(usize, f64)> {
    let most = (ANIMATED_TRIANGLES / (work * model.animations.len()).max(1)).min(MOST_SAMPLES);
    let of_animation = |(index, duration): (usize, f64)| {
        let steps = ((duration * SAMPLES_PER_SECOND).ceil() as usize).clamp(1, most.max(1));
        (0..=steps).take(most + 1).map(move |step| (index, duration * step as f64 / steps as f64))
    };
    let durations = model.animations.iter().map(|animation| animation.duration());
    durations.enumerate().flat_map(of_animation).collect()
}

fn reach(mesh: &Mesh, copy: &PosedInstance) -> Reach {
    if copy.joints.is_empty() && copy.morph_weights.is_empty() {
        return Reach::of(&mesh.indices, &mesh.positions, copy.transform);
    }
    let posed = mesh.posed(&copy.joints, &copy.morph_weights);
    Reach::of(&mesh.indices, &posed.positions, copy.transform)
}

/// A rigid mesh's box, or the triangles that touch a deforming one's.
fn boxed(mesh: &Mesh) -> Mesh {
    let reach = Reach::of(&mesh.indices, &mesh.positions, DAffine3::IDENTITY);
    if mesh.joints.is_some() || !mesh.morph_targets.is_empty() || reach.triangles().count() == 0 {
        return part(mesh, reach.triangles());
    }
    let far = reach.0.map(|(far, _)| far);
    let (max, min) = (DVec3::from_slice(&far).as_vec3(), -DVec3::from_slice(&far[3..]).as_vec3());
    let cube = shapes::cuboid(Vec3::ONE);
    let corner = |at: &Vec3| Vec3::select(BVec3::new(at.x > 0.0, at.y > 0.0, at.z > 0.0), max, min);
    Mesh::new(cube.positions.iter().map(corner).collect(), cube.indices)
}

/// Some triangles, with all that moves their vertices.
fn part(mesh: &Mesh, triangles: impl IntoIterator<Item = usize>) -> Mesh {
    let corners = triangles.into_iter().flat_map(|triangle| &mesh.indices[3 * triangle..][..3]);
    let corners: Vec<u32> = corners.copied().collect();
    let vertices = Vec::from_iter(BTreeSet::from_iter(corners.iter().copied()));
    fn pick<T: Copy>(all: &[T], vertices: &[u32]) -> Vec<T> {
        vertices.iter().map(|&vertex| all[vertex as usize]).collect()
    }
    let target =
        |of: &MorphTarget| MorphTarget { positions: pick(&of.positions, &vertices), normals: None };
    Mesh {
        positions: pick(&mesh.positions, &vertices),
        indices: corners.iter().map(|at| vertices.partition_point(|of| of < at) as u32).collect(),
        joints: mesh.joints.as_ref().map(|all| pick(all, &vertices)),
        weights: mesh.weights.as_ref().map(|all| pick(all, &vertices)),
        morph_targets: mesh.morph_targets.iter().map(target).collect(),
        ..Mesh::default()
    }
}

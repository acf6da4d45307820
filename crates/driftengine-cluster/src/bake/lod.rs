//! Builds the levels of detail: group, simplify with borders locked, split, repeat.

use std::collections::HashMap;

use glam::IVec3;
use rayon::prelude::*;

use super::encode::{PackedGroup, header, sphere};
use super::grid::Grid;
use super::patch::{Patch, Vertex};
use super::split::{Triangles, split};

struct Soup(Vec<([Vertex; 3], u16)>);

impl Triangles for Soup {
    fn positions(&self, triangle: u32) -> [IVec3; 3] {
        self.vertices(triangle).map(|vertex| vertex.position)
    }
    fn vertices(&self, triangle: u32) -> [Vertex; 3] {
        self.0[triangle as usize].0
    }
    fn slot(&self, triangle: u32) -> u16 {
        self.0[triangle as usize].1
    }
}

pub(super) fn build(mut patches: Vec<Patch>, grid: Grid, points: usize) -> Vec<PackedGroup> {
    let mut groups: Vec<PackedGroup> = Vec::new();
    while !patches.is_empty() {
        let ids: Vec<u32> = patches.iter().flat_map(|p| &p.vertices).map(|v| v.point).collect();
        let counts: Vec<u32> = patches.iter().map(|patch| patch.vertices.len() as u32).collect();
        let mut owners = vec![0; patches.len()];
        // SAFETY: each pointer comes with its length, and every id is below `points`.
        let count = unsafe {
            let (out, none) = (owners.as_mut_ptr(), std::ptr::null());
            meshopt::ffi::meshopt_partitionClusters(
                out,
                ids.as_ptr(),
                ids.len(),
                counts.as_ptr(),
                counts.len(),
                none,
                points,
                0,
                12,
            )
        };
        let mut members = vec![Vec::new(); count];
        let mut uses = vec![0; points];
        ids.iter().for_each(|&point| uses[point as usize] += 1);
        for (patch, owner) in patches.drain(..).zip(owners) {
            members[owner as usize].push(patch);
        }
        let results: Vec<_> = members
            .par_iter()
            .map(|members| {
                let (coarse, error) = simplify(members, &uses);
                let finer =
                    members.iter().filter_map(|patch| groups.get(patch.finer_group as usize));
                let made = coarse.iter().map(|patch| sphere(&header(patch, grid)));
                let others: Vec<_> = finer.clone().map(|group| group.sphere).chain(made).collect();
                let mut group = PackedGroup::new(members.iter(), &others, grid);
                if !coarse.is_empty() {
                    group.error = error.max(0.5) * grid.step
                        + finer.map(|group| group.error).fold(0.0, f32::max);
                }
                (group, coarse)
            })
            .collect();
        for (group, coarse) in results {
            let finer_group = groups.len() as u32;
            patches.extend(coarse.into_iter().map(|patch| Patch { finer_group, ..patch }));
            groups.push(group);
        }
    }
    groups
}

/// Coarser patches and their error in steps; none if the group will not simplify.
fn simplify(patches: &[Patch], uses: &[u32]) -> (Vec<Patch>, f32) {
    let mut numbers = HashMap::new();
    let (mut vertices, mut indices) = (Vec::new(), Vec::new());
    let mut local_uses: HashMap<u32, u32> = HashMap::new();
    for patch in patches {
        let local: Vec<u32> = patch
            .vertices
            .iter()
            .map(|&vertex| {
                *local_uses.entry(vertex.point).or_default() += 1;
                *numbers.entry((vertex.point, patch.slot)).or_insert_with(|| {
                    vertices.push((vertex, patch.slot));
                    vertices.len() as u32 - 1
                })
            })
            .collect();
        indices.extend(
            patch.triangles.as_flattened().iter().map(|&corner| local[usize::from(corner)]),
        );
    }
    let positions: Vec<[f32; 3]> =
        vertices.iter().map(|(v, _)| v.position.as_vec3().to_array()).collect();
    let locks: Vec<bool> =
        vertices.iter().map(|(v, _)| local_uses[&v.point] < uses[v.point as usize]).collect();
    let mut error = 0.0;
    let options = meshopt::SimplifyOptions::ErrorAbsolute;
    let kept = meshopt::simplify_with_locks_decoder(
        &indices,
        &positions,
        &locks,
        (indices.len() / 6).max(4) * 3,
        f32::MAX,
        options,
        Some(&mut error),
    );
    if kept.len() * 10 > indices.len() * 9 {
        return (Vec::new(), 0.0);
    }
    let soup = Soup(
        kept.as_chunks::<3>()
            .0
            .iter()
            .map(|corners| {
                (corners.map(|corner| vertices[corner as usize].0), vertices[corners[0] as usize].1)
            })
            .collect(),
    );
    (split(&soup, (0..soup.0.len() as u32).collect()), error)
}

//! Selects a cut as the renderer does, and decodes it.

use std::collections::HashMap;

use driftengine_cluster::layout::Group;
use driftengine_cluster::{ClusterMesh, ClusterRef, VertexDetails};
use glam::{Vec3, Vec4};

#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub positions: [Vec3; 3],
    pub normals: [Vec3; 3],
    pub colors: [Vec4; 3],
    pub uvs: [Vec4; 3],
    pub tangents: [Vec4; 3],
    pub details: [VertexDetails; 3],
    pub slot: u32,
}

pub fn decode(cluster: ClusterRef<'_>) -> impl Iterator<Item = Triangle> {
    (0..cluster.header.triangles()).map(move |triangle| {
        let corners = cluster.triangle(triangle);
        Triangle {
            positions: corners.map(|vertex| cluster.position(vertex)),
            normals: corners.map(|vertex| cluster.normal(vertex)),
            colors: corners.map(|vertex| cluster.color(vertex)),
            uvs: corners.map(|vertex| cluster.uvs(vertex)),
            tangents: corners.map(|vertex| cluster.tangent(vertex)),
            details: corners.map(|vertex| cluster.details(vertex)),
            slot: cluster.header.material_slot(),
        }
    })
}

/// The triangles drawn when `too_coarse` says which groups' simplified forms will not do.
pub fn select(mesh: &ClusterMesh, too_coarse: impl Fn(&Group) -> bool) -> Vec<Triangle> {
    select_from(mesh, too_coarse, |group| mesh.clusters(group), decode)
}

/// As [`select`], with another way to find a group's clusters and to decode them.
pub fn select_from<'a, C: Iterator<Item = ClusterRef<'a>>, T: Iterator<Item = Triangle>>(
    mesh: &ClusterMesh,
    too_coarse: impl Fn(&Group) -> bool,
    clusters: impl Fn(usize) -> C,
    decode: impl Fn(ClusterRef<'a>) -> T,
) -> Vec<Triangle> {
    let groups = mesh.groups();
    (0..groups.len())
        .filter(|&group| too_coarse(&groups[group]))
        .flat_map(clusters)
        .filter(|cluster| !groups.get(cluster.header.finer_group as usize).is_some_and(&too_coarse))
        .flat_map(decode)
        .collect()
}

/// The cut that strays by at most `error` mesh units.
pub fn within(mesh: &ClusterMesh, error: f32) -> Vec<Triangle> {
    select(mesh, |group| group.error > error)
}

/// The cut for a camera at `eye` that allows `angle` radians of error.
pub fn seen_from(mesh: &ClusterMesh, eye: Vec3, angle: f32) -> Vec<Triangle> {
    select(mesh, |group| group.error > angle * (group.center.distance(eye) - group.radius))
}

/// Whether every edge is run along as often in one direction as in the other.
pub fn is_closed(triangles: &[Triangle]) -> bool {
    let mut balances = HashMap::new();
    for triangle in triangles {
        let [a, b, c] = triangle.positions.map(|position| position.to_array().map(f32::to_bits));
        for (from, to) in [(a, b), (b, c), (c, a)] {
            *balances.entry((from.min(to), from.max(to))).or_insert(0) += from.cmp(&to) as i32;
        }
    }
    balances.values().all(|&balance| balance == 0)
}

//! The tree that places meshes, lights and cameras.

use glam::DAffine3;

/// A named frame of reference, which may hold a mesh, a camera and a light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Empty when the file gives none.
    pub name: String,
    /// The index of its parent, which may come before or after it. A root has none.
    pub parent: Option<usize>,
    /// From this node to its parent.
    pub transform: DAffine3,
    /// An index into [`Model::meshes`](crate::Model::meshes).
    pub mesh: Option<usize>,
    /// An index into [`Model::cameras`](crate::Model::cameras).
    pub camera: Option<usize>,
    /// An index into [`Model::lights`](crate::Model::lights).
    pub light: Option<usize>,
    /// When present, the mesh is drawn once for each of these transforms from mesh to node, as in
    /// `EXT_mesh_gpu_instancing`. They do not affect the camera, the light or the children.
    pub instances: Option<Vec<DAffine3>>,
}

impl Node {
    /// The transforms from mesh to node, one for each copy of the mesh.
    pub(crate) fn copies(&self) -> &[DAffine3] {
        self.instances.as_deref().unwrap_or(&[DAffine3::IDENTITY])
    }
}

/// Each node's transform to the world, or `None` if its ancestors never reach a root.
pub(crate) fn world_transforms(nodes: &[Node]) -> Vec<Option<DAffine3>> {
    let mut world = vec![None; nodes.len()];
    let mut visited = vec![false; nodes.len()];
    let mut chain = Vec::new();
    for start in 0..nodes.len() {
        let mut next = Some(start);
        while let Some(index) = next.filter(|&index| visited.get(index) == Some(&false)) {
            visited[index] = true;
            chain.push(index);
            next = nodes[index].parent;
        }
        // A climb that ran into its own chain finds no transform there: that is a cycle.
        let mut above = match next {
            Some(index) => world.get(index).copied().flatten(),
            None => Some(DAffine3::IDENTITY),
        };
        while let Some(index) = chain.pop() {
            above = above.map(|above| above * nodes[index].transform);
            world[index] = above;
        }
    }
    world
}

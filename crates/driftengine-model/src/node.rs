//! The tree that places meshes, lights and cameras.

use glam::{DAffine3, DQuat, DVec3};

use crate::animation::unit_rotation;

/// A named frame of reference, which may hold a mesh, a camera and a light.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Empty when the file gives none.
    pub name: String,
    /// The index of its parent, which may come before or after it. A root has none.
    pub parent: Option<usize>,
    /// From this node to its parent.
    pub transform: DAffine3,
    /// The parts that `transform` was made from. An animation keeps those that it does not set,
    /// and a matrix cannot tell which axes were mirrored, or the rotation under a zero scale.
    /// If they are absent or no longer make `transform`, it is decomposed instead.
    pub trs: Option<Trs>,
    /// An index into [`Model::meshes`](crate::Model::meshes).
    pub mesh: Option<usize>,
    /// An index into [`Model::cameras`](crate::Model::cameras).
    pub camera: Option<usize>,
    /// An index into [`Model::lights`](crate::Model::lights).
    pub light: Option<usize>,
    /// When present, the mesh is drawn once for each of these transforms from mesh to node, as in
    /// `EXT_mesh_gpu_instancing`. They do not affect the camera, the light or the children.
    pub instances: Option<Vec<DAffine3>>,
    /// An index into [`Model::skins`](crate::Model::skins). If the mesh has joints, they alone
    /// place it, as in glTF, and this node's transform does not.
    pub skin: Option<usize>,
    /// The weight at rest of each of the mesh's morph targets. Missing ones are 0.
    pub weights: Vec<f32>,
}

/// A transform in parts: it scales, then rotates, then translates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    /// Along the parent's axes.
    pub translation: DVec3,
    /// Of any length. Zero means no rotation.
    pub rotation: DQuat,
    /// Along the node's own axes. It may be negative or zero.
    pub scale: DVec3,
}

impl From<Trs> for DAffine3 {
    fn from(Trs { translation, rotation, scale }: Trs) -> Self {
        Self::from_scale_rotation_translation(scale, unit_rotation(rotation.into()), translation)
    }
}

impl Node {
    /// `transform` in parts.
    pub(crate) fn rest(&self) -> Trs {
        self.trs.filter(|&trs| DAffine3::from(trs) == self.transform).unwrap_or_else(|| {
            let (scale, rotation, translation) = self.transform.to_scale_rotation_translation();
            Trs { translation, rotation, scale }
        })
    }

    /// The transforms from mesh to node, one for each copy of the mesh.
    pub(crate) fn copies(&self) -> &[DAffine3] {
        self.instances.as_deref().unwrap_or(&[DAffine3::IDENTITY])
    }
}

/// Each node's transform to the world, or `None` if its ancestors never reach a root. `local`
/// gives a node's transform to its parent.
pub(crate) fn world_transforms(
    nodes: &[Node],
    local: impl Fn(usize) -> DAffine3,
) -> Vec<Option<DAffine3>> {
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
            above = above.map(|above| above * local(index));
            world[index] = above;
        }
    }
    world
}

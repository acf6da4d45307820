//! A whole scene as a file holds it.

use glam::DAffine3;

use crate::node::world_transforms;
use crate::{
    Bounds, Camera, Image, ImageError, Light, LightError, Material, Mesh, MeshError, Node,
    PlacedCamera, PlacedLight,
};

/// Meshes, materials, lights and cameras, and the nodes that place them. Every node is in the scene.
///
/// The queries never panic: they leave out the parts that [`Model::validate`] would refuse.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Model {
    /// Each is stored once, however many nodes draw it.
    pub meshes: Vec<ModelMesh>,
    /// Shared by all meshes.
    pub materials: Vec<Material>,
    /// Shared by all materials.
    pub images: Vec<Image>,
    /// The hierarchy.
    pub nodes: Vec<Node>,
    /// In the file's order.
    pub cameras: Vec<Camera>,
    /// Each shines once for each node that holds it.
    pub lights: Vec<Light>,
}

/// A mesh with its name and its materials.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ModelMesh {
    /// Empty when the file gives none.
    pub name: String,
    /// The triangles.
    pub mesh: Mesh,
    /// For each material slot, an index into [`Model::materials`].
    pub materials: Vec<usize>,
}

/// One copy of a mesh in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    /// An index into [`Model::nodes`].
    pub node: usize,
    /// An index into [`Model::meshes`].
    pub mesh: usize,
    /// From the mesh to the world.
    pub transform: DAffine3,
}

/// Why a model is not well formed.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A mesh is not well formed.
    #[error("mesh {mesh}: {cause}")]
    Mesh {
        /// The mesh's index.
        mesh: usize,
        /// What is wrong with it.
        cause: MeshError,
    },
    /// An image is not well formed.
    #[error("image {image}: {cause}")]
    Image {
        /// The image's index.
        image: usize,
        /// What is wrong with it.
        cause: ImageError,
    },
    /// A light is not well formed.
    #[error("light {light}: {cause}")]
    Light {
        /// The light's index.
        light: usize,
        /// What is wrong with it.
        cause: LightError,
    },
    /// A mesh has a material slot with no material.
    #[error("mesh {mesh}: `materials` has length {length}, but should have at least {slots}")]
    UnfilledSlot {
        /// The mesh's index.
        mesh: usize,
        /// How many materials it lists.
        length: usize,
        /// How many it needs.
        slots: usize,
    },
    /// An index names something that does not exist.
    #[error("{owner} {owner_index} refers to {target} {target_index}, which does not exist")]
    Dangling {
        /// What holds the index: `mesh`, `material` or `node`.
        owner: &'static str,
        /// Which one.
        owner_index: usize,
        /// What the index should name.
        target: &'static str,
        /// The index.
        target_index: usize,
    },
    /// Following a node's parents never reaches a root.
    #[error("the ancestors of node {node} form a cycle")]
    Cycle {
        /// The first such node.
        node: usize,
    },
}

impl Model {
    /// One mesh at the origin, with the same material in all its slots.
    pub fn from_mesh(name: impl Into<String>, mesh: Mesh, material: Material) -> Self {
        let name = name.into();
        Self {
            nodes: vec![Node { name: name.clone(), mesh: Some(0), ..Node::default() }],
            meshes: vec![ModelMesh { name, materials: vec![0; mesh.slot_count()], mesh }],
            materials: vec![material],
            ..Self::default()
        }
    }

    /// Every copy of every mesh, in node order.
    pub fn instances(&self) -> Vec<Placement> {
        self.placements().collect()
    }

    /// The cameras that nodes hold, in the order of [`Model::cameras`]. A camera comes once for
    /// each node that holds it.
    pub fn placed_cameras(&self) -> Vec<PlacedCamera> {
        let mut placed: Vec<_> = self
            .placed_nodes()
            .filter_map(|(index, node, transform)| {
                let camera = node.camera?;
                let projection = self.cameras.get(camera)?.projection;
                Some(PlacedCamera { node: index, camera, projection, transform })
            })
            .collect();
        placed.sort_by_key(|placed| placed.camera);
        placed
    }

    /// The lights that nodes hold, in node order.
    pub fn placed_lights(&self) -> Vec<PlacedLight> {
        self.placed_nodes()
            .filter_map(|(index, node, transform)| {
                let light = *self.lights.get(node.light?)?;
                light.validate().is_ok().then_some(PlacedLight { node: index, light, transform })
            })
            .collect()
    }

    /// The box around what is drawn, or `None` if nothing is.
    ///
    /// It ignores unused vertices, triangles with a corner that fails
    /// [`is_drawable`](crate::is_drawable), and instances that are not finite or lie beyond
    /// [`MAX_COORDINATE`](crate::MAX_COORDINATE). It is tight unless instancing adds tens of
    /// millions of vertices. Then each instance counts as its mesh's box, which is conservative.
    pub fn bounds(&self) -> Option<Bounds> {
        crate::bounds::of_model(self)
    }

    /// The number of triangles, instances included.
    pub fn triangles(&self) -> u64 {
        self.placed_nodes()
            .filter_map(|(_, node, _)| {
                let mesh = &self.meshes.get(node.mesh?)?.mesh;
                Some(mesh.triangle_count() as u64 * node.copies().len() as u64)
            })
            .sum()
    }

    /// Checks every mesh, image, light and index, and that the nodes form trees.
    pub fn validate(&self) -> Result<(), ModelError> {
        for (index, entry) in self.meshes.iter().enumerate() {
            entry.mesh.validate().map_err(|cause| ModelError::Mesh { mesh: index, cause })?;
            let (length, slots) = (entry.materials.len(), entry.mesh.slot_count());
            if length < slots {
                return Err(ModelError::UnfilledSlot { mesh: index, length, slots });
            }
            for &material in &entry.materials {
                check_index(("mesh", index), "material", Some(material), self.materials.len())?;
            }
        }
        for (index, material) in self.materials.iter().enumerate() {
            for texture in material.textures() {
                check_index(("material", index), "image", Some(texture.image), self.images.len())?;
                check_index(("material", index), "UV set", Some(texture.uv_set.into()), 2)?;
            }
        }
        for (index, image) in self.images.iter().enumerate() {
            image.validate().map_err(|cause| ModelError::Image { image: index, cause })?;
        }
        for (index, light) in self.lights.iter().enumerate() {
            light.validate().map_err(|cause| ModelError::Light { light: index, cause })?;
        }
        for (index, node) in self.nodes.iter().enumerate() {
            check_index(("node", index), "parent", node.parent, self.nodes.len())?;
            check_index(("node", index), "mesh", node.mesh, self.meshes.len())?;
            check_index(("node", index), "camera", node.camera, self.cameras.len())?;
            check_index(("node", index), "light", node.light, self.lights.len())?;
        }
        match world_transforms(&self.nodes).iter().position(Option::is_none) {
            Some(node) => Err(ModelError::Cycle { node }),
            None => Ok(()),
        }
    }

    pub(crate) fn placements(&self) -> impl Iterator<Item = Placement> {
        self.placed_nodes()
            .filter_map(|(index, node, world)| {
                let mesh = node.mesh.filter(|&mesh| mesh < self.meshes.len())?;
                let place = move |&copy: &DAffine3| Placement {
                    node: index,
                    mesh,
                    transform: world * copy,
                };
                Some(node.copies().iter().map(place))
            })
            .flatten()
    }

    fn placed_nodes(&self) -> impl Iterator<Item = (usize, &Node, DAffine3)> {
        let nodes = self.nodes.iter().zip(world_transforms(&self.nodes));
        nodes.enumerate().filter_map(|(index, (node, world))| Some((index, node, world?)))
    }
}

fn check_index(
    (owner, owner_index): (&'static str, usize),
    target: &'static str,
    index: Option<usize>,
    count: usize,
) -> Result<(), ModelError> {
    match index {
        Some(target_index) if target_index >= count => {
            Err(ModelError::Dangling { owner, owner_index, target, target_index })
        }
        _ => Ok(()),
    }
}

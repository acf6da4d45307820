//! A whole scene as a file holds it.

use std::sync::Arc;

use glam::DAffine3;

use crate::node::world_transforms;
use crate::pose::Moment;
use crate::{
    Animation, Bounds, Camera, ChannelError, Image, ImageError, Light, LightError, Material, Mesh,
    MeshError, Node, PlacedCamera, PlacedLight, Pose, PosedInstance, Skin,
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
    /// Shared by all materials, and with any scene that the model is added to.
    pub images: Vec<Arc<Image>>,
    /// The hierarchy.
    pub nodes: Vec<Node>,
    /// In the file's order.
    pub cameras: Vec<Camera>,
    /// Each shines once for each node that holds it.
    pub lights: Vec<Light>,
    /// Shared by all nodes.
    pub skins: Vec<Skin>,
    /// In the file's order.
    pub animations: Vec<Animation>,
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
    /// From the mesh to the world, as [`PosedInstance::transform`] is at rest.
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
        /// What holds the index: `mesh`, `material`, `node`, `skin` or `animation`.
        owner: &'static str,
        /// Which one.
        owner_index: usize,
        /// What the index should name.
        target: &'static str,
        /// The index.
        target_index: usize,
    },
    /// A skin does not have one inverse bind for each joint.
    #[error("skin {skin}: `inverse_binds` has length {length}, but should have length {expected}")]
    InverseBinds {
        /// The skin's index.
        skin: usize,
        /// How many it has.
        length: usize,
        /// The number of joints.
        expected: usize,
    },
    /// A node's mesh uses a joint that its skin lacks.
    #[error("node {node}: its mesh uses joint {joint}, but its skin has {joints} joints")]
    JointOutOfRange {
        /// The node's index.
        node: usize,
        /// The highest joint that the mesh uses.
        joint: usize,
        /// How many the skin has.
        joints: usize,
    },
    /// An animation's channel is not well formed.
    #[error("animation {animation}, channel {channel}: {cause}")]
    Channel {
        /// The animation's index.
        animation: usize,
        /// The channel's index within it.
        channel: usize,
        /// What is wrong with it.
        cause: ChannelError,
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

    /// The model with an animation, by its index, at a time in seconds. `None`, or an animation
    /// that does not exist, gives the rest pose.
    ///
    /// Time does not wrap: to loop, take its remainder by [`Animation::duration`].
    ///
    /// ```
    /// let model = driftengine_model::shapes::character(1000);
    /// let walker = &model.pose(Some((0, 0.25))).instances[0];
    /// let mesh = model.meshes[walker.mesh].mesh.posed(&walker.joints, &walker.morph_weights);
    /// assert_eq!((walker.joints.len(), mesh.joint_count()), (17, 0));
    /// ```
    pub fn pose(&self, animation: Option<(usize, f64)>) -> Pose {
        let moment = Moment::new(self, animation);
        let instances = moment.instances().collect();
        Pose { instances, cameras: moment.cameras(), lights: moment.lights() }
    }

    /// Every copy of every mesh at rest, in node order. A skinned or morphed one also needs the
    /// joints and weights that [`Model::pose`] gives.
    pub fn instances(&self) -> Vec<Placement> {
        let place =
            |PosedInstance { node, mesh, transform, .. }| Placement { node, mesh, transform };
        Moment::new(self, None).instances().map(place).collect()
    }

    /// The cameras that nodes hold, in the order of [`Model::cameras`]. A camera comes once for
    /// each node that holds it.
    pub fn placed_cameras(&self) -> Vec<PlacedCamera> {
        Moment::new(self, None).cameras()
    }

    /// The lights that nodes hold, in node order.
    pub fn placed_lights(&self) -> Vec<PlacedLight> {
        Moment::new(self, None).lights()
    }

    /// The box around what is drawn at rest, skinned and morphed, or `None` if nothing is.
    ///
    /// It ignores unused vertices, triangles with a corner that fails
    /// [`is_drawable`](crate::is_drawable), and instances that are not finite or lie beyond
    /// [`MAX_COORDINATE`](crate::MAX_COORDINATE). It is tight unless instancing adds tens of
    /// millions of vertices. Then each instance counts as its mesh's box, which is conservative.
    pub fn bounds(&self) -> Option<Bounds> {
        self.bounds_of(&self.pose(None))
    }

    /// As [`Model::bounds`], for any pose of this model.
    pub fn bounds_of(&self, pose: &Pose) -> Option<Bounds> {
        crate::bounds::of_pose(self, pose)
    }

    /// Whether [`Model::bounds_of`] takes every vertex of the pose, and not each mesh's box.
    pub fn has_tight_bounds(&self, pose: &Pose) -> bool {
        crate::bounds::are_tight(self, pose)
    }

    /// The number of triangles, instances included.
    pub fn triangles(&self) -> u64 {
        Moment::new(self, None)
            .nodes()
            .filter_map(|(_, node, _)| {
                let mesh = &self.meshes.get(node.mesh?)?.mesh;
                Some(mesh.triangle_count() as u64 * node.copies().len() as u64)
            })
            .sum()
    }

    /// Checks every mesh, image, light, skin, animation and index, and that the nodes form trees.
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
            check_index(("node", index), "skin", node.skin, self.skins.len())?;
        }
        self.validate_skins()?;
        self.validate_animations()?;
        match world_transforms(&self.nodes, |_| DAffine3::IDENTITY).iter().position(Option::is_none)
        {
            Some(node) => Err(ModelError::Cycle { node }),
            None => Ok(()),
        }
    }

    /// The nodes' indices must be in range.
    fn validate_skins(&self) -> Result<(), ModelError> {
        for (index, skin) in self.skins.iter().enumerate() {
            let (length, expected) = (skin.inverse_binds.len(), skin.joints.len());
            if length != expected {
                return Err(ModelError::InverseBinds { skin: index, length, expected });
            }
            for &joint in &skin.joints {
                check_index(("skin", index), "node", Some(joint), self.nodes.len())?;
            }
        }
        let needed: Vec<_> = self.meshes.iter().map(|entry| entry.mesh.joint_count()).collect();
        for (index, node) in self.nodes.iter().enumerate() {
            let Some((mesh, skin)) = node.mesh.zip(node.skin) else { continue };
            let joints = self.skins[skin].joints.len();
            if needed[mesh] > joints {
                return Err(ModelError::JointOutOfRange {
                    node: index,
                    joint: needed[mesh] - 1,
                    joints,
                });
            }
        }
        Ok(())
    }

    fn validate_animations(&self) -> Result<(), ModelError> {
        for (animation, Animation { channels, .. }) in self.animations.iter().enumerate() {
            for (index, channel) in channels.iter().enumerate() {
                check_index(
                    ("animation", animation),
                    "node",
                    Some(channel.node),
                    self.nodes.len(),
                )?;
                let fault = |cause| ModelError::Channel { animation, channel: index, cause };
                channel.validate().map_err(fault)?;
            }
        }
        Ok(())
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

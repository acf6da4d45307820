//! Where everything is at one moment.

use std::collections::BTreeMap;

use glam::{Affine3A, DAffine3};

use crate::animation::AnimatedNode;
use crate::node::world_transforms;
use crate::{Model, Node, PlacedCamera, PlacedLight};

/// A model at one moment, from [`Model::pose`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// In the order of [`Model::instances`].
    pub instances: Vec<PosedInstance>,
    /// In the order of [`Model::placed_cameras`].
    pub cameras: Vec<PlacedCamera>,
    /// In the order of [`Model::placed_lights`].
    pub lights: Vec<PlacedLight>,
}

/// One copy of a mesh: [`Mesh::posed`](crate::Mesh::posed) with these joints and weights, and then
/// the transform, give its shape in the world.
#[derive(Clone, Debug, PartialEq)]
pub struct PosedInstance {
    /// An index into [`Model::nodes`].
    pub node: usize,
    /// An index into [`Model::meshes`].
    pub mesh: usize,
    /// From the posed mesh to the world. For a skinned mesh it is not the node's transform: it
    /// shifts with the skin's first joint and shrinks as all joints do, so that `joints` stay near
    /// the identity. Vertices whose weights are all zero go with it.
    pub transform: DAffine3,
    /// One for each joint of the skin, which may be more than the mesh uses. It is empty unless
    /// the node has a skin and the mesh has joints.
    pub joints: Vec<Affine3A>,
    /// One for each morph target.
    pub morph_weights: Vec<f32>,
}

/// A model's nodes at one moment.
pub(crate) struct Moment<'a> {
    model: &'a Model,
    animated: BTreeMap<usize, AnimatedNode>,
    world: Vec<Option<DAffine3>>,
}

impl<'a> Moment<'a> {
    pub fn new(model: &'a Model, animation: Option<(usize, f64)>) -> Self {
        let mut animated = BTreeMap::<usize, AnimatedNode>::new();
        if let Some((index, time)) = animation {
            for channel in model.animations.get(index).into_iter().flat_map(|a| &a.channels) {
                if let Some(node) = model.nodes.get(channel.node) {
                    channel.apply(time, || node.rest(), animated.entry(channel.node).or_default());
                }
            }
        }
        let world = world_transforms(&model.nodes, |index| {
            let trs = animated.get(&index).and_then(|node| node.trs);
            trs.map_or(model.nodes[index].transform, DAffine3::from)
        });
        Self { model, animated, world }
    }

    /// The nodes whose ancestors reach a root, with their transforms to the world.
    pub fn nodes(&self) -> impl Iterator<Item = (usize, &'a Node, DAffine3)> {
        let nodes = self.model.nodes.iter().zip(&self.world).enumerate();
        nodes.filter_map(|(index, (node, &world))| Some((index, node, world?)))
    }

    pub fn instances(&self) -> impl Iterator<Item = PosedInstance> {
        self.nodes().filter_map(|(index, node, world)| self.copies(index, node, world)).flatten()
    }

    pub fn cameras(&self) -> Vec<PlacedCamera> {
        let mut placed: Vec<_> = self
            .nodes()
            .filter_map(|(index, node, transform)| {
                let camera = node.camera?;
                let projection = self.model.cameras.get(camera)?.projection;
                Some(PlacedCamera { node: index, camera, projection, transform })
            })
            .collect();
        placed.sort_by_key(|placed| placed.camera);
        placed
    }

    pub fn lights(&self) -> Vec<PlacedLight> {
        self.nodes()
            .filter_map(|(index, node, transform)| {
                let light = *self.model.lights.get(node.light?)?;
                light.validate().is_ok().then_some(PlacedLight { node: index, light, transform })
            })
            .collect()
    }

    fn copies(
        &self,
        index: usize,
        node: &'a Node,
        world: DAffine3,
    ) -> Option<impl Iterator<Item = PosedInstance>> {
        let mesh = node.mesh?;
        let shape = &self.model.meshes.get(mesh)?.mesh;
        let animated = self.animated.get(&index).and_then(|node| node.weights.as_ref());
        let mut morph_weights = animated.unwrap_or(&node.weights).clone();
        morph_weights.resize(shape.morph_targets.len(), 0.0);
        let (frame, joints) = match node.skin.filter(|_| shape.joints.is_some()) {
            Some(skin) => {
                let (frame, joints) = self.model.skins.get(skin)?.pose(&self.world)?;
                (Some(frame), joints)
            }
            None => (None, Vec::new()),
        };
        Some(node.copies().iter().map(move |&copy| PosedInstance {
            node: index,
            mesh,
            transform: match frame {
                None => world * copy,
                // A skeleton is in the world already, and only its copies need the node's axes.
                Some(frame) if node.instances.is_some() && world.inverse().is_finite() => {
                    world * copy * (world.inverse() * frame)
                }
                Some(frame) => copy * frame,
            },
            joints: joints.clone(),
            morph_weights: morph_weights.clone(),
        }))
    }
}

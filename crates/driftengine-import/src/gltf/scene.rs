//! The default scene's nodes, and the cameras.

use std::collections::BTreeSet;

use driftengine_model::{Camera, Node, Projection, Trs};
use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::accessor::Accessor;
use super::data::Data;
use super::schema::{self, Attributes, Document, item};
use crate::context::Context;
use crate::error::{Cause, malformed};

/// The file's numbers for the model's nodes, in order.
#[derive(Default)]
pub(super) struct Kept(Vec<usize>);

impl Kept {
    pub fn in_model(&self, in_file: usize) -> Option<usize> {
        self.0.binary_search(&in_file).ok()
    }

    pub fn in_file(&self, in_model: usize) -> usize {
        self.0[in_model]
    }
}

/// The nodes of the default scene and of its skeletons, in the file's order. Meshes, skins and
/// lights keep the file's numbers.
///
/// A file with no scene is a library, and all that it holds is shown.
pub(super) fn nodes(data: &Data) -> Result<(Vec<Node>, Kept), Cause> {
    let document = data.document;
    if document.scenes.is_empty() && document.nodes.is_empty() {
        let show =
            |mesh| node(data, &schema::Node { mesh: Some(mesh), ..Default::default() }, None);
        return Ok((
            (0..document.meshes.len()).map(show).collect::<Result<_, _>>()?,
            Kept::default(),
        ));
    }
    let parents = parents(document)?;
    let roots = (0..parents.len()).filter(|&node| parents[node].is_none()).collect();
    let mut shown = descendants(document, roots)?;
    if let Some(node) = shown.iter().position(|&reached| !reached) {
        return Err(malformed!("the ancestors of node {node} form a cycle"));
    }
    if !document.scenes.is_empty() {
        let scene = item(&document.scenes, document.scene.unwrap_or(0), "scene")?;
        shown = descendants(document, scene.nodes.clone())?;
    }

    let in_skeleton = skeletons(document, &shown, &parents)?;
    let kept = Kept((0..shown.len()).filter(|&node| shown[node] || in_skeleton[node]).collect());
    let read = |&index: &usize| {
        let source = &document.nodes[index];
        let parent = parents[index].filter(|&parent| shown[parent] || !shown[index]);
        let parent = parent.and_then(|parent| kept.in_model(parent));
        match shown[index] {
            true => {
                node(data, source, parent).map_err(|cause| cause.within(format!("node {index}")))
            }
            false => Ok(frame(source, parent)),
        }
    };
    Ok((kept.0.iter().map(read).collect::<Result<_, _>>()?, kept))
}

/// For each node, whether it is a joint of a skin that is shown, or above one. Some files leave
/// their skeletons out of the scene.
fn skeletons(
    document: &Document,
    shown: &[bool],
    parents: &[Option<usize>],
) -> Result<Vec<bool>, Cause> {
    let nodes = document.nodes.iter().zip(shown);
    let skins: BTreeSet<usize> =
        nodes.filter_map(|(node, &shown)| node.skin.filter(|_| shown)).collect();
    let mut reached = vec![false; shown.len()];
    for skin in skins {
        for &joint in &item(&document.skins, skin, "skin")?.joints {
            item(&document.nodes, joint, "node")
                .map_err(|cause| cause.within(format!("skin {skin}")))?;
            let mut next = Some(joint);
            while let Some(node) = next.filter(|&node| !reached[node]) {
                reached[node] = true;
                next = parents[node];
            }
        }
    }
    Ok(reached)
}

fn parents(document: &Document) -> Result<Vec<Option<usize>>, Cause> {
    let mut parents = vec![None; document.nodes.len()];
    for (parent, node) in document.nodes.iter().enumerate() {
        for &child in &node.children {
            item(&document.nodes, child, "node")?;
            if parents[child].replace(parent).is_some_and(|other| other != parent) {
                return Err(malformed!("node {child} has two parents"));
            }
        }
    }
    Ok(parents)
}

/// For each node, whether it is one of `pending` or below one.
fn descendants(document: &Document, mut pending: Vec<usize>) -> Result<Vec<bool>, Cause> {
    let mut reached = vec![false; document.nodes.len()];
    while let Some(index) = pending.pop() {
        let node = item(&document.nodes, index, "node")?;
        if !std::mem::replace(&mut reached[index], true) {
            pending.extend(&node.children);
        }
    }
    Ok(reached)
}

fn node(data: &Data, node: &schema::Node, parent: Option<usize>) -> Result<Node, Cause> {
    let instances = match &node.extensions.instancing {
        Some(instancing) => instances(data, &instancing.attributes)?,
        None => None,
    };
    let schema::Node { mesh, camera, skin, .. } = *node;
    let mut weights = Vec::new();
    if let Some(mesh) = mesh.and_then(|mesh| data.document.meshes.get(mesh)) {
        // A pose holds the weights once for each copy.
        let (copies, targets) = (instances.as_ref().map_or(1, Vec::len), mesh.target_count());
        data.budget.spend(copies + 1, targets * size_of::<f32>())?;
        let given = if node.weights.is_empty() { &mesh.weights } else { &node.weights };
        weights.extend((0..targets).map(|at| given.get(at).copied().unwrap_or(0.0)));
    }
    let light = node.extensions.lights.light;
    Ok(Node { mesh, camera, light, instances, skin, weights, ..frame(node, parent) })
}

/// The node without what it holds.
fn frame(node: &schema::Node, parent: Option<usize>) -> Node {
    let trs = parts(node.translation, node.rotation, node.scale);
    let (transform, trs) = match &node.matrix {
        Some(columns) => (DAffine3::from_mat4(DMat4::from_cols_array(columns)), None),
        None => (trs.into(), Some(trs)),
    };
    Node { name: node.name.clone(), parent, transform, trs, ..Node::default() }
}

fn parts(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> Trs {
    Trs {
        translation: translation.map_or(DVec3::ZERO, DVec3::from),
        rotation: rotation.map_or(DQuat::IDENTITY, DQuat::from_array),
        scale: scale.map_or(DVec3::ONE, DVec3::from),
    }
}

fn instances(data: &Data, attributes: &Attributes) -> Result<Option<Vec<DAffine3>>, Cause> {
    let Some(&first) = attributes.values().next() else { return Ok(None) };
    let count = item(&data.document.accessors, first, "accessor")?.count;
    data.budget.spend(count, size_of::<DAffine3>())?;
    let open = |name: &str, width| {
        let open = |&index| Accessor::open(data, index, width..=width)?.with_count(name, count);
        attributes.get(name).map(open).transpose()
    };
    let (translations, rotations) = (open("TRANSLATION", 3)?, open("ROTATION", 4)?);
    let scales = open("SCALE", 3)?;
    let instance = |at| parts(get(&translations, at), get(&rotations, at), get(&scales, at)).into();
    Ok(Some((0..count).map(instance).collect()))
}

fn get<const N: usize>(accessor: &Option<Accessor>, index: usize) -> Option<[f64; N]> {
    Some(accessor.as_ref()?.get(index).map(f64::from))
}

pub(super) fn cameras(document: &Document, context: &mut Context) -> Result<Vec<Camera>, Cause> {
    let read = |(index, camera): (usize, &schema::Camera)| {
        let projection = match (camera.perspective, camera.orthographic) {
            (Some(lens), None) => {
                Projection::Perspective { fov_y: lens.yfov, near: lens.znear, far: lens.zfar }
            }
            (None, Some(lens)) => {
                if lens.ymag < 0.0 {
                    context.warn(format!("camera {index} has a negative ymag, and is not flipped"));
                }
                let height = 2.0 * lens.ymag.abs();
                Projection::Orthographic { height, near: lens.znear, far: lens.zfar }
            }
            _ => return Err(malformed!("camera {index} should have one projection")),
        };
        Ok(Camera { name: camera.name.clone(), projection })
    };
    document.cameras.iter().enumerate().map(read).collect()
}

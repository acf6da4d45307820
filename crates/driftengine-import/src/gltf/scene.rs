//! The default scene's nodes, and the cameras.

use driftengine_model::{Camera, Node, Projection};
use glam::{DAffine3, DMat4, DQuat, DVec3};

use super::accessor::Accessor;
use super::data::Data;
use super::schema::{self, Attributes, Document, item};
use crate::error::{Cause, malformed};

/// The nodes of the default scene, in the file's order. Meshes and lights keep the file's numbers.
///
/// A file with no scene is a library, and all that it holds is shown.
pub(super) fn nodes(data: &Data) -> Result<Vec<Node>, Cause> {
    let document = data.document;
    if document.scenes.is_empty() && document.nodes.is_empty() {
        let show = |mesh| Node { mesh: Some(mesh), ..Node::default() };
        return Ok((0..document.meshes.len()).map(show).collect());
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

    let kept: Vec<usize> = (0..shown.len()).filter(|&node| shown[node]).collect();
    let read = |&index: &usize| {
        let parent = parents[index].and_then(|parent| kept.binary_search(&parent).ok());
        node(data, &document.nodes[index], parent)
            .map_err(|cause| cause.within(format!("node {index}")))
    };
    kept.iter().map(read).collect()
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
    let transform = match &node.matrix {
        Some(columns) => DAffine3::from_mat4(DMat4::from_cols_array(columns)),
        None => compose(node.translation, node.rotation, node.scale),
    };
    let instances = match &node.extensions.instancing {
        Some(instancing) => instances(data, &instancing.attributes)?,
        None => None,
    };
    let schema::Node { mesh, camera, .. } = *node;
    let light = node.extensions.lights.light;
    Ok(Node {
        name: node.name.clone(),
        parent,
        transform,
        mesh,
        camera,
        light,
        instances,
        ..Node::default()
    })
}

fn compose(
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
) -> DAffine3 {
    // Rounded and quantised rotations are not quite of unit length.
    let rotation = rotation.and_then(|rotation| glam::DVec4::from(rotation).try_normalize());
    DAffine3::from_scale_rotation_translation(
        scale.map_or(DVec3::ONE, DVec3::from),
        rotation.map_or(DQuat::IDENTITY, DQuat::from_vec4),
        translation.map_or(DVec3::ZERO, DVec3::from),
    )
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
    let instance = |at| compose(get(&translations, at), get(&rotations, at), get(&scales, at));
    Ok(Some((0..count).map(instance).collect()))
}

fn get<const N: usize>(accessor: &Option<Accessor>, index: usize) -> Option<[f64; N]> {
    Some(accessor.as_ref()?.get(index).map(f64::from))
}

pub(super) fn cameras(document: &Document) -> Result<Vec<Camera>, Cause> {
    let read = |(index, camera): (usize, &schema::Camera)| {
        let projection = match (camera.perspective, camera.orthographic) {
            (Some(lens), None) => {
                Projection::Perspective { fov_y: lens.yfov, near: lens.znear, far: lens.zfar }
            }
            (None, Some(lens)) => Projection::Orthographic {
                height: 2.0 * lens.ymag,
                near: lens.znear,
                far: lens.zfar,
            },
            _ => return Err(malformed!("camera {index} should have one projection")),
        };
        Ok(Camera { name: camera.name.clone(), projection })
    };
    document.cameras.iter().enumerate().map(read).collect()
}

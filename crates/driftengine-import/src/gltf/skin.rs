//! The skins of the nodes that are drawn.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use driftengine_model::{Mesh, Model, Skin};
use glam::{Affine3A, DAffine3, DMat4, Vec4};

use super::accessor::Accessor;
use super::data::Data;
use super::scene::Kept;
use super::schema::item;
use crate::error::{Cause, malformed};

/// Reads the skins that the model's nodes name, and renumbers them.
pub(super) fn add_to(model: &mut Model, data: &Data, kept: &Kept) -> Result<(), Cause> {
    let needs: Vec<_> = (model.meshes.iter_mut())
        .map(|entry| (entry.mesh.joint_count(), bind_loose_vertices(&mut entry.mesh)))
        .collect();
    let mut renumbered = BTreeMap::new();
    for (at, node) in model.nodes.iter_mut().enumerate() {
        let Some((index, mesh)) = node.skin.take().zip(node.mesh) else { continue };
        let ((used, has_loose), joints) = (needs[mesh], data.document.skins[index].joints.len());
        if used > joints {
            return Err(malformed!(
                "node {} `{}`: its mesh uses joint {}, but skin {index} has {joints} joints",
                kept.in_file(at),
                node.name,
                used - 1
            ));
        }
        // A pose holds the joints once for each copy.
        let copies = node.instances.as_ref().map_or(1, Vec::len);
        data.budget.spend(copies.max(1), joints * size_of::<Affine3A>())?;
        node.skin = Some(match renumbered.entry((index, has_loose.then_some(at))) {
            Entry::Occupied(entry) => *entry.get(),
            Entry::Vacant(entry) => {
                let mut skin = read(data, index, kept)
                    .map_err(|cause| cause.within(format!("skin {index}")))?;
                if has_loose {
                    skin.joints.splice(used.., [at]);
                    skin.inverse_binds.splice(used.., [DAffine3::IDENTITY]);
                }
                model.skins.push(skin);
                *entry.insert(model.skins.len() - 1)
            }
        });
    }
    Ok(())
}

/// Vertices with no weights go with their node, but a skinned mesh ignores its node. So they are
/// given one more joint, which stands for the node. Returns whether there were any.
fn bind_loose_vertices(mesh: &mut Mesh) -> bool {
    let Ok(extra) = u16::try_from(mesh.joint_count()) else { return false };
    let mut found = false;
    for (joints, weights) in mesh.joints.iter_mut().flatten().zip(mesh.weights.iter_mut().flatten())
    {
        if *weights == Vec4::ZERO {
            (*joints, *weights, found) = ([extra; 4], Vec4::X, true);
        }
    }
    found
}

fn read(data: &Data, index: usize, kept: &Kept) -> Result<Skin, Cause> {
    let skin = item(&data.document.skins, index, "skin")?;
    let count = skin.joints.len();
    data.budget.spend(count, size_of::<DAffine3>() + size_of::<usize>())?;
    let inverse_binds = match skin.inverse_bind_matrices {
        None => vec![DAffine3::IDENTITY; count],
        Some(accessor) => {
            let matrices = Accessor::open(data, accessor, 16..=16)?;
            if matrices.count < count {
                return Err(malformed!(
                    "it has {count} joints, but {} inverse bind matrices",
                    matrices.count
                ));
            }
            let matrix = |at| DMat4::from_cols_array(&matrices.get(at).map(f64::from));
            (0..count).map(matrix).map(DAffine3::from_mat4).collect()
        }
    };
    let joints = skin.joints.iter().filter_map(|&node| kept.in_model(node)).collect();
    Ok(Skin { joints, inverse_binds })
}

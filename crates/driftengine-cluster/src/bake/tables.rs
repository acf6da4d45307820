//! Packs a mesh's skin, morph targets or dynamic vertices, with a row for each source vertex.

use bytemuck::cast;
use driftengine_model::{Mesh, MorphTarget, is_drawable};
use glam::{Vec3, Vec4};

use crate::Deformation;
use crate::codec::{encode_normal_delta, given_normal, vector_block};
use crate::deform::block_vector;
use crate::layout::{ActiveMorph, Block, FULL_WEIGHT, Skin};
use crate::pose::{Extent, Morph};

/// A mesh's tables and counts, without anything that depends on its clusters.
pub(super) fn tables(mesh: &Mesh) -> Deformation {
    let mut made = Deformation { is_dynamic: mesh.dynamic, ..Deformation::default() };
    if mesh.dynamic {
        made.tables.extend(mesh.positions.iter().map(|&at| vector_block(usable(at), 0)));
        return made;
    }
    if let (Some(joints), Some(weights)) = (&mesh.joints, &mesh.weights) {
        let skins = joints.iter().zip(weights).map(|(&joints, &weights)| skin(joints, weights));
        made.tables.extend(skins.map(cast::<_, Block>));
        made.joint_count = mesh.joint_count();
    }
    let targets = mesh.morph_targets.iter();
    made.morphs = targets.map(|target| morph(mesh, target, &mut made.tables)).collect();
    made
}

/// Vertices that are skinned alike get the same bits, in whatever order their joints come.
fn skin(joints: [u16; 4], weights: Vec4) -> Skin {
    let mut shares = [(0.0, 0); 4];
    for (&joint, weight) in joints.iter().zip(weights.to_array()) {
        let first = joints.iter().position(|&other| other == joint).unwrap_or(0);
        if weight > 0.0 {
            shares[first] = (shares[first].0 + f64::from(weight), joint);
        }
    }
    shares.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
    let total: f64 = shares.iter().map(|share| share.0).sum();
    if total == 0.0 {
        return Skin::default();
    }
    let mut weights = shares.map(|share| (share.0 / total * f64::from(FULL_WEIGHT)).round() as u16);
    weights[0] = FULL_WEIGHT as u16 - weights[1..].iter().sum::<u16>();
    let joints = std::array::from_fn(|at| if weights[at] == 0 { 0 } else { shares[at].1 });
    Skin { joints, weights }
}

/// Appends the rows from the first that a target changes to the last.
fn morph(mesh: &Mesh, target: &MorphTarget, tables: &mut Vec<Block>) -> Morph {
    let block = |vertex: usize| {
        // A generated normal ignores its delta.
        let normals = target.normals.as_ref().zip(mesh.normals.as_ref());
        let turn = normals
            .and_then(|(deltas, normals)| given_normal(normals[vertex]).map(|_| deltas[vertex]));
        let turn = encode_normal_delta(usable(turn.unwrap_or_default()));
        // Adding zero makes -0 into 0, so that equal deltas have equal bits.
        vector_block(usable(target.positions[vertex]) + 0.0, turn)
    };
    let mut changed = (0..mesh.positions.len()).filter(|&vertex| block(vertex) != [0; 4]);
    let first = changed.next();
    let rows = first.map_or(0..0, |first| first..changed.next_back().unwrap_or(first) + 1);
    let record = ActiveMorph {
        deltas: tables.len() as u32,
        first_row: rows.start as u32,
        rows: rows.len() as u32,
        weight: 0.0,
    };
    tables.extend(rows.map(block));
    let deltas = tables[record.deltas as usize..].iter().copied().map(block_vector);
    let (min, max) = (deltas.clone())
        .fold((Vec3::ZERO, Vec3::ZERO), |(min, max), delta| (min.min(delta), max.max(delta)));
    let reach = deltas.map(Vec3::length).fold(0.0, f32::max);
    Morph { record, extent: Extent::between(min, max), reach }
}

fn usable(vector: Vec3) -> Vec3 {
    if is_drawable(vector) { vector } else { Vec3::ZERO }
}

//! The contents of the input files.

use driftengine_gpu::model::{Mesh, shapes};
use glam::{DVec3, Vec3};
use serde_json::{Value, json};

/// From -1 to 1 on each axis.
pub fn cube() -> Mesh {
    shapes::cuboid(Vec3::splat(2.0))
}

pub fn obj(mesh: &Mesh) -> String {
    let vertices = mesh.positions.iter().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    let faces =
        mesh.indices.chunks(3).map(|at| format!("f {} {} {}\n", at[0] + 1, at[1] + 1, at[2] + 1));
    vertices.chain(faces).collect()
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = f32> {
    mesh.indices.iter().flat_map(|&at| mesh.positions[at as usize].to_array())
}

pub fn stl(mesh: &Mesh) -> Vec<u8> {
    let numbers: Vec<u8> = corners(mesh).flat_map(f32::to_le_bytes).collect();
    let records = numbers.chunks(36).flat_map(|triangle| [&[0; 12], triangle, &[0; 2]].concat());
    [0; 80].into_iter().chain((mesh.triangle_count() as u32).to_le_bytes()).chain(records).collect()
}

/// Binary, with the mesh moved to `origin` and stored as doubles.
pub fn ply(mesh: &Mesh, origin: DVec3) -> Vec<u8> {
    let mut file = Vec::from(format!(
        "ply\nformat binary_little_endian 1.0\n\
         element vertex {}\nproperty double x\nproperty double y\nproperty double z\n\
         element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
        mesh.positions.len(),
        mesh.triangle_count()
    ));
    let numbers = mesh.positions.iter().flat_map(|at| (origin + at.as_dvec3()).to_array());
    file.extend(numbers.flat_map(f64::to_le_bytes));
    for face in mesh.indices.chunks(3) {
        file.push(3);
        file.extend(face.iter().flat_map(|at| at.to_le_bytes()));
    }
    file
}

/// A glTF document and its buffer: glowing cubes at the origin and at x = 10, a perspective camera
/// 5 in front of the first's centre, and an orthographic one 7 in front of the second's.
pub fn pair() -> (Value, Vec<u8>) {
    let buffer: Vec<u8> = corners(&cube()).flat_map(f32::to_le_bytes).collect();
    let document = json!({
        "asset": { "version": "2.0" },
        "scene": 0,
        "scenes": [{ "nodes": [0, 1, 2, 3] }],
        "nodes": [
            { "mesh": 0 },
            { "mesh": 0, "translation": [10, 0, 0] },
            { "camera": 0, "translation": [0, 0, 5] },
            { "camera": 1, "translation": [10, 0, 7] },
        ],
        "cameras": [
            { "type": "perspective", "perspective": { "yfov": std::f64::consts::FRAC_PI_2, "znear": 0.1 } },
            { "type": "orthographic", "orthographic": { "xmag": 2, "ymag": 2, "znear": 0, "zfar": 20 } },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{
            "pbrMetallicRoughness": { "baseColorFactor": [0.5, 0.25, 0.125, 1], "metallicFactor": 0 },
            "emissiveFactor": [1, 0, 0],
        }],
        "accessors": [{
            "bufferView": 0, "componentType": 5126, "count": 36, "type": "VEC3",
            "min": [-1, -1, -1], "max": [1, 1, 1],
        }],
        "bufferViews": [{ "buffer": 0, "byteLength": buffer.len() }],
        "buffers": [{ "uri": "pair.bin", "byteLength": buffer.len() }],
    });
    (document, buffer)
}

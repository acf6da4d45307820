//! Compressed glTF, written with each library's own encoder.

#![cfg(any(feature = "draco", feature = "meshopt"))]

use driftengine_model::{Mesh, shapes};
use serde_json::json;

use crate::document::Document;
use crate::gltf::survive_extreme_numbers;
use crate::{areas, first_mesh, survive_damage};

/// Encoders may reorder triangles and their corners, so only the set of faces is compared.
fn check(document: Document, source: &Mesh) {
    let decoded = areas(&first_mesh("a.glb", document.glb()));
    assert_eq!(decoded.len(), source.triangle_count());
    for area in areas(source) {
        assert!(decoded.iter().any(|other| other.abs_diff_eq(area, 1e-3)));
    }
    assert!(survive_damage("a.glb", &document.glb()).is_empty());
    survive_extreme_numbers(document);
}

#[cfg(feature = "meshopt")]
#[test]
fn meshopt_views_are_decoded_and_filtered() {
    let mesh = shapes::sphere(1);
    let (vertices, indices) = (mesh.positions.len(), mesh.indices.len());
    // The exponential filter: an exponent in the top byte, above a signed mantissa.
    let pack = |value: f32| ((value * 65536.0) as i32 & 0xff_ffff) | (-16 << 24);
    let packed: Vec<_> = mesh.positions.iter().map(|point| point.to_array().map(pack)).collect();

    let mut document = Document::triangle();
    let mut view = |bytes: Vec<u8>, mode, filter, count: usize, stride: usize| {
        let mut range = document.range(&bytes);
        range["mode"] = json!(mode);
        range["filter"] = json!(filter);
        range["count"] = count.into();
        range["byteStride"] = stride.into();
        let extensions = json!({"EXT_meshopt_compression": range});
        let view = json!({"buffer": 1, "byteLength": count * stride, "extensions": extensions});
        Some(document.push("bufferViews", view))
    };
    let encoded = meshopt::encode_vertex_buffer(&packed).unwrap();
    let position_view = view(encoded, "ATTRIBUTES", "EXPONENTIAL", vertices, 12);
    let encoded = meshopt::encode_index_buffer(&mesh.indices, vertices).unwrap();
    let index_view = view(encoded, "TRIANGLES", "NONE", indices, 2);
    // The quaternion filter: three components, then their scale and which one is left out.
    let encoded = meshopt::encode_vertex_buffer(&[[0i16, 0, 0, 0x7ffe]]).unwrap();
    let turn_view = view(encoded, "ATTRIBUTES", "QUATERNION", 1, 8);

    let half_turn = document.accessor(turn_view, 5122, "VEC4", 1);
    document.json["accessors"][half_turn]["normalized"] = true.into();
    let target = json!({"node": 0, "path": "rotation"});
    crate::animation::animate(&mut document, target, &[0.0], half_turn, "LINEAR");
    let positions = document.accessor(position_view, 5126, "VEC3", vertices);
    let indices = document.accessor(index_view, 5123, "SCALAR", indices);
    *document.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
    let fallback = json!({"EXT_meshopt_compression": {"fallback": true}});
    document.push("buffers", json!({"byteLength": 984, "uri": "gone.bin", "extensions": fallback}));
    document.json["extensionsRequired"] = json!(["EXT_meshopt_compression"]);
    let turned = crate::animation::points(&crate::import("a.glb", document.glb()).model, Some(0.0));
    let expected = mesh.positions[0] * glam::Vec3::new(-1.0, -1.0, 1.0);
    assert!(turned[0].as_vec3().abs_diff_eq(expected, 1e-3));
    check(document, &mesh);
}

#[cfg(feature = "draco")]
#[test]
fn draco_primitives_are_decoded() {
    use draco_core::{DataType, GeometryAttributeType, PointAttribute};

    let mesh = shapes::sphere(1);
    let vertices = mesh.positions.len();
    let mut attribute = PointAttribute::new();
    attribute.init(GeometryAttributeType::Position, 3, DataType::Float32, false, vertices);
    let coordinates = mesh.positions.iter().flat_map(|point| point.to_array());
    attribute.buffer_mut().write(0, &coordinates.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    let mut source = draco_core::Mesh::new();
    source.set_num_points(vertices);
    source.add_attribute(attribute);
    source.set_num_faces(mesh.triangle_count());
    source.set_faces_from_flat_indices(&mesh.indices);
    let mut encoder = draco_core::MeshEncoder::new();
    encoder.set_mesh(source);
    let mut stream = draco_core::EncoderBuffer::new();
    encoder.encode(&draco_core::EncoderOptions::new(), &mut stream).unwrap();

    let mut document = Document::triangle();
    let draco = json!({"bufferView": document.view(stream.data()), "attributes": {"POSITION": 0}});
    *document.primitive() = json!({
        "attributes": {"POSITION": document.accessor(None, 5126, "VEC3", vertices)},
        "targets": [{"POSITION": document.floats(&vec![[0.0, 0.0, 2.0]; vertices])}],
        "extensions": {"KHR_draco_mesh_compression": draco},
    });
    document.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    let targets = first_mesh("a.glb", document.glb()).morph_targets;
    assert_eq!(targets[0].positions, vec![glam::Vec3::Z * 2.0; vertices]);
    check(document, &mesh);
}

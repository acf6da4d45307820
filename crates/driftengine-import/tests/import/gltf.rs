use std::fs;

use base64::Engine;
use driftengine_import::{load, load_bytes};
use driftengine_model::Projection;
use glam::{DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use crate::document::Document;
use crate::picture::{import_folder, png, ramp};
use crate::{areas, assert_refused, assert_usable, corners, first_mesh, import, survive_damage};

/// Three primitives: plain, with normals and a material, and with colours.
fn mixed_primitives() -> Document {
    let mut document = Document::triangle();
    let normals = document.floats(&[[0.0, 0.0, 1.0]; 3]);
    let colors = document.floats(&[[0.5, 0.25, 0.0]; 3]);
    let indices = document.indices(&[2, 1, 0]);
    document.json["materials"] = json!([{
        "pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0.5},
        "emissiveFactor": [1, 0.5, 0],
        "doubleSided": true,
        "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }]);
    document.json["meshes"][0]["primitives"] = json!([
        {"attributes": {"POSITION": 0}},
        {"attributes": {"POSITION": 0, "NORMAL": normals}, "material": 0, "indices": indices},
        {"attributes": {"POSITION": 0, "COLOR_0": colors}},
    ]);
    document
}

/// Interleaved, normalised bytes, with the second vertex replaced by a sparse entry.
fn packed_accessors() -> Document {
    let mut document = Document::triangle();
    let view = document.view(&[9, 0, 0, 0, 9, 5, 5, 5, 9, 0, 127, 0]);
    document.json["bufferViews"][view]["byteStride"] = 4.into();
    let (targets, values) = (document.view(&[1]), document.view(&[128, 0, 0]));
    document.json["accessors"][0] = json!({
        "bufferView": view, "byteOffset": 1, "componentType": 5120, "normalized": true,
        "type": "VEC3", "count": 3,
        "sparse": {
            "count": 1,
            "indices": {"bufferView": targets, "componentType": 5121},
            "values": {"bufferView": values},
        },
    });
    document
}

/// Two scenes. The default one has a far parent, an instanced child and a camera.
fn node_tree() -> Document {
    let mut document = Document::triangle();
    let translations = document.floats(&[[0.0, 0.0, 0.0], [0.0, 5.0, 0.0]]);
    let rotations = document.floats(&[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]]);
    let attributes = json!({"TRANSLATION": translations, "ROTATION": rotations});
    document.json["scene"] = 1.into();
    document.json["scenes"] = json!([{"nodes": [0]}, {"nodes": [2]}]);
    document.json["cameras"] = json!([
        {"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2, "znear": 0, "zfar": 9}},
    ]);
    document.json["nodes"] = json!([
        {"name": "hidden", "mesh": 0},
        {"name": "row", "mesh": 0, "scale": [2, 2, 2],
         "extensions": {"EXT_mesh_gpu_instancing": {"attributes": attributes}}},
        {"name": "site", "children": [1, 3], "translation": [10_000_000.125, 0, 0]},
        {"name": "eye", "camera": 0, "matrix": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]},
    ]);
    document
}

#[test]
fn primitives_merge_without_changing_their_looks() {
    let model = import("a.glb", mixed_primitives().glb()).model;
    let mesh = &model.meshes[0].mesh;
    assert_eq!(mesh.indices, [0, 1, 2, 5, 4, 3, 6, 7, 8]);
    assert_eq!(mesh.material_slots, Some(vec![0, 1, 0]));
    assert!(mesh.flat_shaded);
    assert_eq!(mesh.normals, Some([[Vec3::ZERO; 3], [Vec3::Z; 3], [Vec3::ZERO; 3]].concat()));
    let orange = Vec4::new(0.5, 0.25, 0.0, 1.0);
    assert_eq!(mesh.colors, Some([[Vec4::ONE; 3], [Vec4::ONE; 3], [orange; 3]].concat()));

    let [default, red] = [0, 1].map(|slot| model.materials[model.meshes[0].materials[slot]]);
    assert_eq!((default.metalness, default.roughness, default.two_sided), (1.0, 1.0, false));
    assert_eq!((red.base_color.y, red.metalness, red.two_sided), (0.0, 0.5, true));
    assert_eq!(red.emissive, Vec3::new(4.0, 2.0, 0.0));
}

#[test]
fn accessors_may_be_interleaved_quantised_and_sparse() {
    let mesh = first_mesh("a.glb", packed_accessors().glb());
    assert_eq!(mesh.positions, [Vec3::ZERO, Vec3::NEG_X, Vec3::Y]);
}

#[test]
fn the_default_scene_keeps_its_tree_in_double_precision() {
    let model = import("a.glb", node_tree().glb()).model;
    let nodes: Vec<_> = model.nodes.iter().map(|node| (node.name.as_str(), node.parent)).collect();
    assert_eq!(nodes, [("row", Some(1)), ("site", None), ("eye", Some(1))]);
    assert_eq!(model.triangles(), 2);
    let corner = model.instances()[1].transform.transform_point3(DVec3::X);
    assert_eq!(corner, DVec3::new(9_999_998.125, 10.0, 0.0));
    let camera = model.placed_cameras()[0];
    assert_eq!(camera.transform.translation, DVec3::new(10_000_000.125, 0.0, 7.0));
    assert_eq!(camera.projection, Projection::Orthographic { height: 4.0, near: 0.0, far: 9.0 });
}

#[test]
fn a_camera_with_a_negative_height_is_upright_and_warns() {
    let mut document = node_tree();
    let upright = import("a.glb", document.glb()).model;
    document.json["cameras"][0]["orthographic"]["ymag"] = (-2).into();
    let imported = import("a.glb", document.glb());
    assert_eq!(imported.model.cameras, upright.cameras);
    assert_eq!(imported.warnings, ["camera 0 has a negative ymag, and is not flipped"]);
}

#[test]
fn strips_and_fans_are_drawn_and_the_rest_warns_once() {
    let mut document = Document::triangle();
    let square = document.floats(&[[0., 0., 0.], [1., 0., 0.], [0., 1., 0.], [1., 1., 0.]]);
    let around = document.indices(&[0, 1, 3, 2]);
    let primitive = |mode| json!({"attributes": {"POSITION": square}, "mode": mode});
    document.json["meshes"][0]["primitives"] = [6, 5, 0, 1, 2, 3].map(primitive).into();
    document.primitive()["indices"] = around.into();
    document.json["extensionsUsed"] = json!(["KHR_materials_sheen"]);
    document.json["extensionsRequired"] = json!(["KHR_materials_sheen"]);
    let imported = import("a.glb", document.glb());
    assert_eq!(areas(&imported.model.meshes[0].mesh), [Vec3::Z / 2.0; 4]);
    assert_eq!(
        imported.warnings,
        [
            "the extension KHR_materials_sheen is left out",
            "points are left out",
            "lines are left out"
        ]
    );
}

#[test]
fn a_primitive_takes_only_its_part_of_a_shared_array() {
    let mut document = Document::triangle();
    let line: Vec<_> = (0..100).map(|x| [x as f32, 0.0, 0.0]).collect();
    let (positions, indices) = (document.floats(&line), document.indices(&[70, 3, 40]));
    *document.primitive() = json!({"attributes": {"POSITION": positions}, "indices": indices});
    let mesh = first_mesh("a.glb", document.glb());
    assert_eq!(mesh.positions.len(), 3);
    assert_eq!(corners(&mesh), [70.0, 3.0, 40.0].map(|x| Vec3::X * x));
}

#[test]
fn buffers_come_from_data_uris_and_files() {
    let document = Document::triangle();
    let expected = import("a.glb", document.glb());
    let encoded = base64::engine::general_purpose::STANDARD.encode(&document.binary);
    let embedded = document.gltf(&format!("data:application/octet-stream;base64,{encoded}"));
    assert_eq!(import("a.gltf", format!("\u{feff}{embedded}")), expected);
    assert!(survive_damage("a.gltf", embedded.as_bytes()).is_empty());

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(&path, document.gltf("caf%C3%A9%20data.bin")).unwrap();
    assert!(load(&path).unwrap_err().to_string().contains("cannot read `café data.bin`"));
    fs::write(folder.path().join("café data.bin"), &document.binary).unwrap();
    assert_eq!(load(&path).unwrap(), expected);
    fs::write(&path, document.gltf("absent/../café data.bin")).unwrap();
    assert_eq!(load(&path).unwrap(), expected);

    assert_refused("a.gltf", document.gltf("a.bin"), "cannot refer to other files");
    let url = format!("file://{}", folder.path().join("café data.bin").display());
    fs::write(&path, document.gltf(&url)).unwrap();
    assert!(load(&path).unwrap_err().to_string().contains("URLs are never opened"));
}

#[test]
fn a_data_uri_may_be_wrapped_escaped_or_not_base64() {
    let document = Document::triangle();
    let encoded = base64::engine::general_purpose::STANDARD.encode(&document.binary);
    let escaped: String = document.binary.iter().map(|byte| format!("%{byte:02x}")).collect();
    for uri in [
        format!(" data:;base64,{}\r\n\t{}\n ", &encoded[..9], &encoded[9..]),
        format!("DATA:application/gltf-buffer;BASE64,{}", encoded.replace('A', "%41")),
        format!("data:application/octet-stream,{escaped}"),
    ] {
        assert_eq!(import("a.gltf", document.gltf(&uri)), import("a.glb", document.glb()), "{uri}");
    }
}

#[test]
fn any_version_that_2_0_can_stand_for_is_read() {
    for (version, least) in [("2.1", "2.0"), ("2.0", "1.1")] {
        let mut document = Document::triangle();
        document.json["asset"] = json!({"version": version, "minVersion": least});
        assert_eq!(import("a.glb", document.glb()).model.triangles(), 1);
    }
}

#[test]
fn integers_may_be_written_as_reals() {
    let mut document = Document::triangle();
    let expected = import("a.glb", document.glb());
    document.json["accessors"][0]["count"] = 3.0.into();
    document.json["nodes"][0]["mesh"] = 0.0.into();
    assert_eq!(import("a.glb", document.glb()), expected);
    document.json["nodes"][0]["mesh"] = 0.5.into();
    assert_refused("a.glb", document.glb(), "`0.5`");
}

/// The limit on unpacking grows with the bytes held, so its message tells how many those are.
#[test]
fn a_file_that_many_buffers_name_is_held_once() {
    let mut document = Document::triangle();
    document.binary.resize(1 << 20, 0);
    let buffer = |at: usize| json!({"uri": "./".repeat(at) + "a.bin", "byteLength": 36});
    document.json["buffers"] = (0..4).map(buffer).collect();
    document.json["bufferViews"][0]["buffer"] = 3.into();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.gltf");
    fs::write(folder.path().join("a.bin"), &document.binary).unwrap();
    fs::write(&path, document.json.to_string()).unwrap();
    assert_eq!(load(&path).unwrap().model.meshes[0].mesh.positions, [Vec3::ZERO, Vec3::X, Vec3::Y]);

    document.json["accessors"][0] =
        json!({"componentType": 5126, "type": "VEC3", "count": 1 << 30});
    fs::write(&path, document.json.to_string()).unwrap();
    assert!(load(&path).unwrap_err().to_string().contains("more than 512 MiB"));
}

#[test]
fn faults_are_named() {
    let zeros = json!([{"componentType": 5126, "type": "VEC3", "count": 3_999_999_999u32}]);
    for (key, value, cause) in [
        ("asset", json!({"version": "1.0"}), "glTF 1.0"),
        ("asset", json!({"version": "2.1", "minVersion": "2.1"}), "minVersion is 2.1"),
        ("extensionsRequired", json!(["EXT_made_up"]), "EXT_made_up"),
        ("nodes", json!([{"mesh": 0}, {"children": [2]}, {"children": [1]}]), "cycle"),
        ("nodes", json!([{"children": [2]}, {"children": [2]}, {}]), "node 2 has two parents"),
        ("nodes", json!([{"mesh": 4}]), "mesh 4 does not exist"),
        ("nodes", json!([{}]), "no triangles"),
        ("accessors", zeros, "unpacks to more than"),
    ] {
        let mut document = Document::triangle();
        document.json[key] = value;
        assert_refused("bad.glb", document.glb(), cause);
    }
}

#[test]
fn damage_never_panics() {
    for document in [mixed_primitives(), packed_accessors(), node_tree()] {
        assert!(survive_damage("a.glb", &document.glb()).is_empty());
        survive_extreme_numbers(document);
    }
}

/// Sets each number in the JSON to each value that might overflow a size or an index.
pub fn survive_extreme_numbers(mut document: Document) {
    fn find(value: &Value, at: String) -> Vec<String> {
        let below = |key: &dyn std::fmt::Display, item| find(item, format!("{at}/{key}"));
        match value {
            Value::Number(_) => vec![at],
            Value::Array(all) => all.iter().enumerate().flat_map(|(i, v)| below(&i, v)).collect(),
            Value::Object(all) => all.iter().flat_map(|(key, v)| below(key, v)).collect(),
            _ => Vec::new(),
        }
    }
    let original = document.json.clone();
    for pointer in find(&original, String::new()) {
        for extreme in [0, 1, 2, 255, u32::MAX.into(), 1 << 62, u64::MAX] {
            document.json = original.clone();
            *document.json.pointer_mut(&pointer).unwrap() = extreme.into();
            if let Ok(imported) = load_bytes("a.glb", &document.glb()) {
                assert_usable(&imported.model);
            }
        }
    }
}

#[test]
fn a_windows_path_to_a_texture_is_followed() {
    let mut document = Document::triangle();
    let uvs = document.floats(&[[0.0; 2]; 3]);
    document.primitive()["attributes"]["TEXCOORD_0"] = uvs.into();
    document.primitive()["material"] = 0.into();
    document.json["materials"] =
        json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    document.json["textures"] = json!([{"source": 0}]);
    for uri in ["maps\\wood.png", "C:\\art\\Maps\\WOOD.PNG"] {
        document.json["images"] = json!([{"uri": uri}]);
        let imported =
            import_folder(&[("a.glb", &document.glb()), ("maps/wood.png", &png(&ramp()))]);
        assert_eq!(imported.model.images, [ramp().into()], "{uri}: {:?}", imported.warnings);
    }
}

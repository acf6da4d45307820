//! Skins, morph targets and animations in glTF.

use driftengine_model::Model;
use glam::{DVec3, Mat4, Vec3, Vec4};
use serde_json::{Value, json};

use crate::document::Document;
use crate::gltf::survive_extreme_numbers;
use crate::{assert_refused, import, survive_damage};

/// The first instance's vertices in the world.
pub fn points(model: &Model, time: Option<f64>) -> Vec<DVec3> {
    let copy = model.pose(time.map(|time| (0, time))).instances.remove(0);
    let mesh = model.meshes[copy.mesh].mesh.posed(&copy.joints, &copy.morph_weights);
    mesh.positions.iter().map(|point| copy.transform.transform_point3(point.as_dvec3())).collect()
}

/// Gives the document one animation with one channel.
pub fn animate(document: &mut Document, target: Value, times: &[f32], output: usize, how: &str) {
    let input = document.floats(times.as_chunks::<1>().0);
    document.json["animations"] = json!([{
        "name": "wave",
        "channels": [{"sampler": 0, "target": target}],
        "samplers": [{"input": input, "output": output, "interpolation": how}],
    }]);
}

fn bytes(document: &mut Document, values: [u8; 4], normalized: bool) -> usize {
    let view = document.view(&values.repeat(3));
    let accessor = document.accessor(Some(view), 5121, "VEC4", 3);
    document.json["accessors"][accessor]["normalized"] = normalized.into();
    accessor
}

/// A triangle shared equally by two joints that are outside the scene. The second one rises.
fn rigged() -> Document {
    let mut document = Document::triangle();
    document.primitive()["attributes"] = json!({
        "POSITION": 0,
        "JOINTS_0": bytes(&mut document, [0, 1, 200, 200], false),
        "WEIGHTS_0": bytes(&mut document, [127, 127, 0, 0], true),
    });
    let binds = [Mat4::IDENTITY, Mat4::from_translation(Vec3::Z * -2.0)];
    let binds = document.floats(&binds.map(|matrix| matrix.to_cols_array()));
    document.json["skins"] = json!([{}, {"joints": [2, 3], "inverseBindMatrices": binds}]);
    document.json["nodes"] = json!([
        {"name": "body", "mesh": 0, "skin": 1, "translation": [50, 0, 0]},
        {"name": "unused"},
        {"children": [3], "mesh": 0},
        {"translation": [0, 0, 2]},
    ]);
    let output = document.floats(&[[0.0, 0.0, 2.0], [0.0, 0.0, 10.0]]);
    animate(
        &mut document,
        json!({"node": 3, "path": "translation"}),
        &[0.0, 2.0],
        output,
        "LINEAR",
    );
    document
}

/// Two primitives, of which only the second has targets: a sparse one and a quantised one.
fn morphing() -> Document {
    let mut document = Document::triangle();
    let sparse = document.accessor(None, 5126, "VEC3", 3);
    let delta = document.floats(&[[0.0, 0.0, 4.0]]);
    document.json["accessors"][sparse]["sparse"] = json!({
        "count": 1,
        "indices": {"bufferView": document.view(&[0]), "componentType": 5121},
        "values": {"bufferView": document.json["accessors"][delta]["bufferView"]},
    });
    let view = document.view(&[248, 0, 0].repeat(3));
    let quantised = document.accessor(Some(view), 5120, "VEC3", 3);
    let targets = json!([{"POSITION": sparse}, {"POSITION": quantised, "NORMAL": 0}]);
    let second = json!({"attributes": {"POSITION": 0, "NORMAL": 0}, "targets": targets});
    document.json["meshes"][0] =
        json!({"primitives": [document.primitive().clone(), second], "weights": [0.25, 0]});
    let view = document.view(&[0, 0, 255, 255]);
    let output = document.accessor(Some(view), 5121, "SCALAR", 4);
    document.json["accessors"][output]["normalized"] = true.into();
    animate(&mut document, json!({"node": 0, "path": "weights"}), &[0.0, 1.0], output, "STEP");
    document
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut document = rigged();
    let imported = import("a.glb", document.glb());
    let model = &imported.model;
    assert_eq!((imported.warnings.len(), model.triangles(), model.skins.len()), (0, 1, 1));
    assert_eq!((model.animations[0].name.as_str(), model.animations[0].duration()), ("wave", 2.0));
    assert_eq!(points(model, None)[1], DVec3::X);
    assert_eq!(points(model, Some(1.0))[1], DVec3::new(1.0, 0.0, 2.0));

    document.json["skins"][1] = json!({"joints": [2, 3]});
    assert_eq!(points(&import("a.glb", document.glb()).model, None)[0], DVec3::Z);
}

#[test]
fn a_primitive_without_joints_stays_with_its_node() {
    let mut document = rigged();
    let primitives = json!([{"attributes": {"POSITION": 0}}, document.primitive().clone()]);
    document.json["meshes"][0]["primitives"] = primitives;
    let points = points(&import("a.glb", document.glb()).model, Some(2.0));
    assert_eq!((points[0], points[3]), (DVec3::X * 50.0, DVec3::Z * 4.0));
}

#[test]
fn the_four_heaviest_of_eight_joints_are_kept() {
    let mut document = rigged();
    let view = document.view(&[2, 0, 3, 0, 4, 0, 5, 0].repeat(3));
    document.primitive()["attributes"]["JOINTS_1"] =
        document.accessor(Some(view), 5123, "VEC4", 3).into();
    document.primitive()["attributes"]["WEIGHTS_1"] =
        document.floats(&[[0.1, 0.3, 0.2, 0.05]; 3]).into();
    document.json["skins"][1] = json!({"joints": [2, 3, 2, 2, 2, 2]});
    let imported = import("a.glb", document.glb());
    assert_eq!(imported.warnings, ["all but the four heaviest joints of each vertex are left out"]);
    let (mesh, half) = (&imported.model.meshes[0].mesh, 127.0 / 255.0);
    assert_eq!(mesh.joints, Some(vec![[0, 1, 4, 3]; 3]));
    assert_eq!(mesh.weights, Some(vec![Vec4::new(half, half, 0.2, 0.3); 3]));
}

#[test]
fn morph_weights_come_from_the_mesh_the_node_or_the_animation() {
    let mut document = morphing();
    let model = import("a.glb", document.glb()).model;
    let mesh = &model.meshes[0].mesh;
    assert_eq!(mesh.positions[3], Vec3::ZERO);
    assert_eq!(mesh.morph_targets[1].normals.as_ref().unwrap()[3..], mesh.positions[3..]);
    assert_eq!(points(&model, None)[3], DVec3::Z);
    assert_eq!(points(&model, Some(0.9))[3], DVec3::ZERO);
    assert_eq!(
        points(&model, Some(1.0))[..4],
        [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::new(-8.0, 0.0, 4.0)]
    );

    document.json["nodes"][0]["weights"] = json!([0, 0.5]);
    assert_eq!(import("a.glb", document.glb()).model.bounds().unwrap().min.x, -4.0);
}

#[test]
fn a_spline_keeps_the_authored_scale() {
    let mut document = Document::triangle();
    document.json["nodes"][0]["scale"] = json!([1, -2, 0]);
    let (still, half_turn) = ([0.0, 0.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]);
    let output = document.floats(&[[0.0; 4], still, [0.0; 4], [0.0; 4], half_turn, [0.0; 4]]);
    animate(
        &mut document,
        json!({"node": 0, "path": "rotation"}),
        &[0.0, 2.0],
        output,
        "CUBICSPLINE",
    );
    let points = points(&import("a.glb", document.glb()).model, Some(1.0));
    assert!(points[1].abs_diff_eq(DVec3::Y, 1e-12) && points[2].abs_diff_eq(DVec3::X * 2.0, 1e-12));
}

#[test]
fn faults_are_named() {
    for (pointer, value, cause) in [
        ("/skins/1/joints", json!([2]), "node 0 `body`: its mesh uses joint 1, but skin 1 has 1"),
        ("/skins/1/joints", json!([2, 9]), "skin 1: node 9 does not exist"),
        ("/skins/1/joints", json!([2, 3, 1]), "3 joints, but 2 inverse bind matrices"),
        ("/nodes/0/skin", json!(2), "skin 2 does not exist"),
        ("/meshes/0/primitives/0/attributes", json!({"POSITION": 0, "JOINTS_0": 1}), "WEIGHTS_0"),
        ("/animations/0/samplers/0/interpolation", json!("CUBICSPLINE"), "should have length 6"),
        (
            "/accessors/5",
            json!({"componentType": 5126, "type": "SCALAR", "count": 1 << 30}),
            "unpacks to more",
        ),
    ] {
        let mut document = rigged();
        *document.json.pointer_mut(pointer).unwrap() = value;
        assert_refused("bad.glb", document.glb(), cause);
    }
    for second in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        let mut document = rigged();
        animate(&mut document, json!({"node": 3, "path": "scale"}), &[0.0, second], 4, "STEP");
        assert_refused("bad.glb", document.glb(), "animation 0, channel 0: key 1 is at");
    }
}

#[test]
fn damage_never_panics() {
    for document in [rigged(), morphing()] {
        assert!(survive_damage("a.glb", &document.glb()).is_empty());
        survive_extreme_numbers(document);
    }
}

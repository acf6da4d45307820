//! `--time` and `--animation`, and the runs that play animations.

use serde_json::{Value, json};

use crate::{
    files,
    folder::{Folder, MIDDLE, assert_near, covered},
};

/// Holds `play.gltf`: [`files::pair`] with a lamp on the first camera, and three animations of two
/// seconds. `retreat` takes the first cube 8 back, an unnamed one takes that camera 2 back, and
/// `swell` morphs the first cube to twice its size.
fn folder() -> Folder {
    let (mut document, mut buffer) = files::pair();
    let keys: [(&str, usize, &[f32]); 4] = [
        ("SCALAR", 2, &[0.0, 2.0]),
        ("VEC3", 2, &[0.0, 0.0, -1.0, 0.0, 0.0, -9.0]),
        ("VEC3", 2, &[0.0, 0.0, 5.0, 0.0, 0.0, 7.0]),
        ("SCALAR", 2, &[0.0, 1.0]),
    ];
    for (kind, count, numbers) in keys {
        document["accessors"].as_array_mut().unwrap().push(json!({
            "bufferView": 0, "byteOffset": buffer.len(), "componentType": 5126,
            "count": count, "type": kind,
        }));
        buffer.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
    }
    document["bufferViews"][0]["byteLength"] = buffer.len().into();
    document["buffers"][0] = json!({ "uri": "play.bin", "byteLength": buffer.len() });
    document["meshes"][0]["primitives"][0]["targets"] = json!([{ "POSITION": 0 }]);
    let lights = json!([{ "type": "point", "intensity": 10 }]);
    document["extensions"] = json!({ "KHR_lights_punctual": { "lights": lights } });
    document["nodes"][2]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    let animation = |name, node, path, output| {
        json!({
            "name": name,
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
            "samplers": [{ "input": 1, "output": output }],
        })
    };
    document["animations"] = json!([
        animation("retreat", 0, "translation", 2),
        animation("", 2, "translation", 3),
        animation("swell", 0, "weights", 4),
    ]);
    let folder = Folder::new();
    folder.write("play.gltf", document.to_string());
    folder.write("play.bin", buffer);
    folder
}

#[test]
fn the_options_choose_a_moment() {
    let folder = folder();
    for (options, distance) in [
        ("", 4.0),
        ("--time 0.5", 7.0),
        ("--animation retreat", 5.0),
        ("--animation retreat --time 99", 13.0),
        ("--animation 1 --time 1", 5.0),
        ("--animation swell --time 1", 3.5),
    ] {
        assert_near(folder.depth(&format!("play.gltf {options}"))[MIDDLE].0, [distance; 3], 1e-3);
    }
}

#[test]
fn a_light_follows_its_node() {
    let (folder, options) = (folder(), "--eye 0,0,5 --target 0,0,0 --env none --no-shadows");
    let [near, far] = [0, 2].map(|time| {
        let moment = format!("--animation 1 --time {time}");
        folder.exr(&format!("play.gltf {options} --no-anti-aliasing {moment}"))[MIDDLE][1]
    });
    assert!((near / far - 36.0 / 16.0).abs() < 1e-2, "{near} and {far}");
}

#[test]
fn the_default_view_frames_the_posed_model() {
    let folder = folder();
    let mut document: Value =
        serde_json::from_slice(&std::fs::read(folder.path("play.gltf")).unwrap()).unwrap();
    document["scenes"][0]["nodes"] = json!([0]);
    folder.write("alone.gltf", document.to_string());
    let [rest, moved] = ["", "--time 2"].map(|time| folder.depth(&format!("alone.gltf {time}")));
    assert!(covered(&rest) > 500);
    assert_near(moved[MIDDLE].0, rest[MIDDLE].0, 1e-3);
}

#[test]
fn animations_are_listed_by_info_and_by_the_error_for_an_unknown_one() {
    let folder = folder();
    let listed = ["retreat", "", "swell"].map(|name| json!({ "name": name, "seconds": 2.0 }));
    assert_eq!(folder.json("info play.gltf --json")["animations"], json!(listed));
    assert!(folder.succeed("info play.gltf").contains("animation  swell (2.000 s)"));
    for (line, status, message) in [
        ("render play.gltf --animation run", 1, "`run`: the file has `retreat`, `1`, `swell`"),
        ("bench play.gltf --animation 3", 1, "play.gltf: there is no animation `3`"),
        ("render cube.obj --animation 0", 1, "the file has none"),
        ("render cube.obj --time 1 --show depth", 0, "it has no animation"),
        ("render play.gltf --time nan", 2, "`nan` is not a"),
        ("bench play.gltf hero --time 1", 2, "cannot be used with"),
    ] {
        let output = folder.run(line);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(status) && said.contains(message), "{line}: {said}");
    }
}

#[test]
fn bench_loops_the_animation() {
    let folder = folder();
    let picture = |options: &str| {
        folder.succeed(&format!("bench play.gltf --show depth --frames 4 --pictures . {options}"));
        image::open(folder.path("drift-play.png")).unwrap().into_rgb8()
    };
    // Its last frame is past the end, so the cube has jumped back to near where it began.
    let [late, looped] = ["--time 1.5", "--time 1.95"].map(|time| covered_by(&picture(time)));
    assert!(late > 0 && looped > 2 * late, "{late} and {looped}");
}

fn covered_by(picture: &image::RgbImage) -> usize {
    picture.pixels().filter(|pixel| pixel[0] > 0).count()
}

#[test]
fn the_characters_run_draws_its_own_crowd() {
    let line = Folder::new().json("bench cube.ply characters --frames 1");
    assert_eq!(line["run"], "characters");
    assert!(line["median_ms"]["cpu"].as_f64() > Some(0.0), "{line}");
    assert!(line["drawn_triangles"].as_u64() > Some(12 * 1000), "{line}");
}

//! Suns, shadows and environments.

use glam::Vec3;
use image::{Rgb, Rgb32FImage};
use serde_json::json;

use crate::folder::{Folder, MIDDLE, assert_near};

#[test]
fn an_environment_lights_the_scene_and_is_seen_behind_it() {
    let folder = Folder::new();
    // Red towards -Z, which the camera faces, and blue towards +Z.
    let halves = |x, _| Rgb(if x < 32 { [2.0, 0.0, 0.0] } else { [0.0, 0.0, 4.0] });
    Rgb32FImage::from_fn(64, 32, halves).save(folder.path("halves.exr")).unwrap();
    let header = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 8 +X 16\n";
    folder.write("even.hdr", [&header[..], &[128, 64, 32, 130].repeat(128)].concat());
    let render = |options| folder.exr(&format!("cube.obj --eye 0,0,5 --frames 1 --env {options}"));

    let (plain, turned) =
        (render("halves.exr"), render("halves.exr --env-rotation 180 --env-intensity 0.5"));
    assert_near(plain[(0, 0)].0, [2.0, 0.0, 0.0], 1e-2);
    assert_near(turned[(0, 0)].0, [0.0, 0.0, 2.0], 1e-2);
    let ([red, green, blue], [turned_red, ..]) = (plain[MIDDLE].0, turned[MIDDLE].0);
    assert!(blue > 1.0 && red < 0.05 && green == 0.0, "{red}, {green}, {blue}");
    assert!((turned_red * 4.0 / blue - 1.0).abs() < 0.01, "{turned_red} and {blue}");

    assert_near(render("even.hdr")[(0, 0)].0, [2.0, 1.0, 0.5], 1e-2);
    let backed = render("halves.exr --background 0.25,0.5,1");
    assert_eq!(backed[(0, 0)].0, [0.25, 0.5, 1.0]);
    assert_near(backed[MIDDLE].0, plain[MIDDLE].0, 1e-5);
    assert!(render("none").iter().all(|&channel| channel == 0.0));
}

#[test]
fn the_sky_and_unlit_surfaces_keep_up_with_a_files_lights() {
    let (folder, (mut document, _)) = (Folder::new(), crate::files::pair());
    let sun = json!({ "type": "directional", "intensity": 683 });
    document["extensions"] = json!({ "KHR_lights_punctual": { "lights": [sun] } });
    document["nodes"][1]["extensions"] = json!({ "KHR_lights_punctual": { "light": 0 } });
    document["materials"][0]["extensions"] = json!({ "KHR_materials_unlit": {} });
    folder.write("lux.gltf", document.to_string());
    let [plain, lux] = ["pair", "lux"].map(|name| folder.exr(&format!("{name}.gltf --frames 1")));
    let gain = 0.15 * 683.0 / std::f32::consts::FRAC_PI_2;
    assert_near(Vec3::from(lux[(0, 0)].0) / gain, plain[(0, 0)].0, 1e-3);
    assert_near(lux[MIDDLE].0, [0.5, 0.25, 0.125], 1e-3);
    let shown = folder.render("lux.gltf --frames 1 --exposure=-8", "out.png").into_rgb8();
    assert_near(shown[MIDDLE].0.map(f32::from), [188.0, 137.0, 99.0], 1.0);
}

#[test]
fn an_environments_sun_casts_shadows_and_turns_and_scales_with_it() {
    let folder = Folder::new();
    // Low in the -X, so that one cube shades the side of the other.
    let sun = |x, y| Rgb([if x == 0 && y == 63 { 5000.0 } else { 0.01 }; 3]);
    Rgb32FImage::from_fn(256, 128, sun).save(folder.path("sun.exr")).unwrap();
    let green = |view: &str, options: &str| {
        folder.exr(&format!("pair.gltf --frames 1 --env sun.exr {view} {options}"))[MIDDLE][1]
    };
    let between = "--eye 5,0,0 --target 10,0,0";
    let (shaded, lit) = (green(between, ""), green(between, "--no-shadows"));
    assert!(lit > 0.2 && shaded < 0.01, "{lit} and {shaded}");
    let turned = green("--eye 15,0,0 --target 10,0,0", "--env-rotation 180 --env-intensity 2");
    assert!((turned / lit - 2.0).abs() < 0.02, "{turned} and {lit}");
}

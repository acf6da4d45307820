//! What `render` and `info` write.

use driftengine_gpu::model::shapes;
use image::{ColorType, GenericImageView};
use serde_json::json;

use crate::{
    files,
    folder::{Folder, MIDDLE, SIZE, assert_near, covered},
};

const FROM_THE_FRONT: &str = "--eye 0,0,5 --target 0,0,0";

#[test]
fn depth_is_the_distance_along_the_view_axis_in_every_format() {
    let folder = Folder::new();
    for input in ["cube.obj", "cube.stl --portable", "cube.ply --no-occlusion", "pair.gltf"] {
        let depth = folder.depth(&format!("{input} {FROM_THE_FRONT} --fov 90"));
        assert_eq!(depth.dimensions(), SIZE.into());
        // The face spans a quarter of the height, 12.25 pixels, about a pixel's centre.
        assert_eq!(covered(&depth), 13 * 13, "{input}");
        for pixel in depth.pixels().filter(|pixel| pixel.0 != [0.0; 3]) {
            assert_near(pixel.0, [4.0; 3], 1e-4);
        }
    }
}

#[test]
fn normals_are_in_world_space_sharp_and_two_sided() {
    let folder = Folder::new();
    for (eye, target) in [("5,1,2", "1,0.9,0.9"), ("0,0,0", "-1,0.9,0.9")] {
        let normals =
            folder.exr(&format!("cube.obj --show normal --fov 10 --eye {eye} --target {target}"));
        assert_near(normals[MIDDLE].0, [1.0, 0.0, 0.0], 1e-2);
    }
}

#[test]
fn an_exr_is_linear_and_a_png_is_exposed_srgb() {
    let folder = Folder::new();
    assert_near(folder.exr("pair.gltf --show albedo")[MIDDLE].0, [0.5, 0.25, 0.125], 1e-6);
    let albedo = folder.render("pair.gltf --show albedo", "out.png");
    assert_eq!((albedo.color(), albedo.dimensions()), (ColorType::Rgb8, SIZE.into()));
    assert_near(albedo.into_rgb8()[MIDDLE].0.map(f32::from), [187.5, 137.0, 99.1], 1.0);

    let radiance = folder.exr("pair.gltf");
    assert!(radiance[MIDDLE][0] > 1.0, "the glow is tone-mapped");
    assert!(radiance == folder.exr("pair.gltf --exposure -2"));
    let [plain, dimmed] = [0, -2].map(|stops| {
        folder.render(&format!("pair.gltf --exposure {stops}"), "out.png").into_rgb8()[MIDDLE]
    });
    assert!(dimmed[0] < plain[0] && plain[0] < 255, "{dimmed:?} and {plain:?}");
}

#[test]
fn the_background_does_not_change_the_lighting() {
    let folder = Folder::new();
    let [blue, clear] = ["0,0.5,1", "transparent"].map(|background| {
        folder.render(&format!("cube.obj --background {background}"), "out.png").into_rgba8()
    });
    assert_near(
        [0, 1, 2].map(|channel| f32::from(blue[(0, 0)][channel])),
        [0.0, 187.5, 255.0],
        1.0,
    );
    assert_eq!((clear[(0, 0)][3], clear[MIDDLE][3]), (0, 255));
    assert_eq!(blue[MIDDLE], clear[MIDDLE]);
}

#[test]
fn each_view_draws_a_picture_of_its_own() {
    let folder = Folder::new();
    let mut seen = Vec::new();
    for show in
        ["shaded", "depth", "normal", "albedo", "id", "clusters", "lod", "instances", "overdraw"]
    {
        let picture = folder.render(&format!("cube.obj --show {show}"), "out.png").into_rgb8();
        assert!(picture[MIDDLE] != picture[(0, 0)] && !seen.contains(&picture), "{show}");
        seen.push(picture);
    }
}

#[test]
fn info_and_render_count_what_the_file_holds() {
    let folder = Folder::new();
    let (info, render) =
        (folder.json("info pair.gltf --json"), folder.json("render pair.gltf --json"));
    let expected = json!({
        "triangles": 24, "instances": 2, "meshes": 1, "materials": 1,
        "bounds": { "min": [-1.0, -1.0, -1.0], "max": [11.0, 1.0, 1.0] },
    });
    for (key, value) in expected.as_object().unwrap() {
        assert_eq!((&info[key], &render[key]), (value, value), "{key}");
    }
    // The first camera sees only the first cube.
    assert_eq!((&render["drawn_clusters"], &render["drawn_triangles"]), (&json!(1), &json!(12)));
    assert!(render["geometry_bytes"].as_u64() > Some(0) && render["adapter"].as_str() > Some(""));
    assert!(folder.path("render.png").exists());
    assert!(
        folder
            .succeed("info pair.gltf")
            .lines()
            .any(|line| line.starts_with("triangles") && line.ends_with(" 24"))
    );
}

#[test]
fn no_lod_error_draws_every_source_triangle() {
    let (folder, ball) = (Folder::new(), shapes::sphere(5));
    folder.write("ball.obj", files::obj(&ball));
    let drawn = |options: &str| {
        let line =
            format!("render ball.obj --json --size 400x400 --no-occlusion --frames 2 {options}");
        folder.json(&line)["drawn_triangles"].as_u64().unwrap() as usize
    };
    assert_eq!(drawn("--lod-error 0"), ball.triangle_count());
    assert!(drawn("") < ball.triangle_count());
}

#[test]
fn bad_triangles_get_a_warning_and_the_rest_draws() {
    let folder = Folder::new();
    folder.write(
        "spoilt.obj",
        files::obj(&files::cube())
            + "v nan 0 0\nv 1e38 0 0\nv 1e6 0 0\nf 1 2 9\nf 1 2 10\nf 1 11 11\n",
    );
    let output = folder.run("render spoilt.obj --show depth -o spoilt.exr");
    let warning = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && warning.contains("warning: spoilt.obj: 3 "), "{warning}");
    assert!(
        image::open(folder.path("spoilt.exr")).unwrap().into_rgb32f() == folder.depth("cube.obj")
    );
}

#[test]
fn a_missing_or_unreadable_texture_is_named_and_the_model_still_draws() {
    let (folder, (mut document, _)) = (Folder::new(), files::pair());
    document["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] = json!({ "index": 0 });
    document["textures"] = json!([{ "source": 0 }]);
    folder.write("torn.png", b"\x89PNG\r\n\x1a\n");
    image::RgbImage::from_pixel(2, 2, [255, 0, 255].into()).save(folder.path("whole.png")).unwrap();
    for (name, warnings, green) in
        [("lost.png", 1, 0.25), ("torn.png", 1, 0.25), ("whole.png", 0, 0.0)]
    {
        document["images"] = json!([{ "uri": name }]);
        folder.write("worn.gltf", document.to_string());
        let output = folder.run("render worn.gltf --show albedo -o out.exr");
        let message = String::from_utf8_lossy(&output.stderr);
        let named =
            message.lines().filter(|line| line.starts_with("warning") && line.contains(name));
        assert!(output.status.success() && named.count() == warnings, "{name}: {message}");
        let albedo = image::open(folder.path("out.exr")).unwrap().into_rgb32f();
        assert_near(albedo[MIDDLE].0, [0.5, green, 0.125], 1e-3);
    }
}

#[test]
fn with_no_input_it_draws_the_demo_scene() {
    let depth = Folder::new().depth("");
    assert!(covered(&depth) * 2 > depth.pixels().len());
}

//! What holds for every format.

use driftengine_import::{Cause, load};
use driftengine_model::{Mesh, shapes};
use glam::{DVec3, Vec3};
use proptest::prelude::*;

use crate::write::FORMATS;
use crate::{areas, assert_refused, corners, first_mesh, import, survive_damage};

fn is_text(name: &str) -> bool {
    name.starts_with("ascii") || name.ends_with("obj")
}

#[test]
fn files_of_many_chunks_are_read_exactly() {
    let mesh = shapes::torus_knot(500, 40);
    for (name, write) in FORMATS {
        let imported = import(name, write(&mesh));
        assert!(corners(&imported.model.meshes[0].mesh) == corners(&mesh), "{name}");
        assert!(imported.warnings.is_empty() && imported.model.materials[0].two_sided, "{name}");
    }
}

#[test]
fn files_on_disk_that_are_read_in_pieces_are_read_exactly() {
    let (mesh, folder) = (shapes::torus_knot(2000, 60), tempfile::tempdir().unwrap());
    for (name, write) in
        FORMATS.into_iter().filter(|&(name, _)| !is_text(name) || name == "ascii.stl")
    {
        let (path, file) = (folder.path().join(name), write(&mesh));
        assert!(file.len() > 1 << 22, "{name}");
        std::fs::write(&path, file).unwrap();
        assert!(corners(&load(path).unwrap().model.meshes[0].mesh) == corners(&mesh), "{name}");
    }
}

#[test]
fn damage_never_panics_and_cuts_are_noticed() {
    for (name, write) in FORMATS {
        let file = write(&shapes::cuboid(Vec3::ONE));
        let loaded = survive_damage(name, &file);
        // OBJ has neither counts nor an end mark. The others can only lose their last word.
        if name != "mesh.obj" {
            let slack = if is_text(name) { " part\n".len() } else { 0 };
            assert!(loaded.iter().all(|length| length + slack >= file.len()), "{name}");
        }
    }
}

#[test]
fn windows_text_and_upper_case_names_read_the_same() {
    let cube = shapes::cuboid(Vec3::ONE);
    for (name, write) in FORMATS.into_iter().filter(|(name, _)| is_text(name)) {
        let text = String::from_utf8(write(&cube)).unwrap().replace('\n', " \r\n");
        let mesh = first_mesh(&name.to_uppercase(), format!("\u{feff}{text}\r\n"));
        assert_eq!(corners(&mesh), corners(&cube), "{name}");
    }
}

#[test]
fn map_coordinates_keep_their_precision_despite_a_stray_vertex() {
    let points =
        ["500000.001 6000000.002 0", "500000.003 6000000.002 0", "500000.001 6000000.005 0"];
    let list = |prefix| points.map(|point| format!("{prefix}{point}\n")).concat();
    let obj = format!("{}v 0 0 0\nf 1 2 3", list("v "));
    let stl = format!("solid\nfacet\n{}endfacet\nendsolid", list("vertex "));
    let ply = format!(
        "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
         property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
         {}3 0 1 2",
        list("")
    );
    for (name, file) in [("map.obj", obj), ("map.stl", stl), ("map.ply", ply)] {
        let bounds = import(name, file).model.bounds().unwrap();
        assert!(bounds.min.abs_diff_eq(DVec3::new(500_000.001, 6_000_000.002, 0.0), 1e-8));
        assert!(bounds.size().abs_diff_eq(DVec3::new(0.002, 0.003, 0.0), 1e-8));
    }
}

#[test]
fn missing_empty_and_unknown_files_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let error = load(folder.path().join("absent.ply")).unwrap_err();
    assert!(matches!(error.cause, Cause::Io(_)) && error.to_string().contains("absent.ply: "));
    assert_refused("model.fbx", "data", "unknown format");
    assert_refused("model.glb", "", "the file is empty");
    assert_refused("model.obj", "# nothing", "no triangles");
}

#[cfg(unix)]
#[test]
fn a_pipe_is_refused_wherever_it_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    assert!(std::process::Command::new("mkfifo").arg(at("pipe.stl")).status().unwrap().success());
    std::fs::write(at("a.gltf"), crate::document::Document::triangle().gltf("pipe.stl")).unwrap();
    std::fs::write(at("a.obj"), "mtllib pipe.stl\nv 0 0 0\nf 1 1 1").unwrap();
    for message in [
        load(at("pipe.stl")).unwrap_err().to_string(),
        driftengine_import::load_environment(at("pipe.stl")).unwrap_err().to_string(),
        load(at("a.gltf")).unwrap_err().to_string(),
        load(at("a.obj")).unwrap().warnings.concat(),
    ] {
        assert!(message.contains("not a regular file"), "{message}");
    }
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(64))]

    #[test]
    fn any_mesh_survives_every_format(
        points in prop::collection::vec(prop::array::uniform3(-100.0..100.0f32), 10),
        triangles in prop::collection::vec(prop::array::uniform3(0..10u32), 1..20),
    ) {
        let mesh = Mesh::new(points.into_iter().map(Vec3::from).collect(), triangles.concat());
        for (name, write) in FORMATS {
            let model = import(name, write(&mesh)).model;
            let origin = model.nodes[0].transform.translation.as_vec3();
            let read = corners(&model.meshes[0].mesh);
            prop_assert_eq!(read.len(), mesh.indices.len());
            for (read, written) in read.into_iter().zip(corners(&mesh)) {
                prop_assert!((read + origin).abs_diff_eq(written, 1e-4));
            }
        }
    }

    #[test]
    fn a_concave_polygon_keeps_its_area_and_its_side(
        radii in prop::collection::vec(0.1..1.0f32, 4..24),
        normal in prop::array::uniform3(-1.0..1.0f32),
    ) {
        let (u, v) = Vec3::from(normal).normalize_or(Vec3::Z).any_orthonormal_pair();
        let step = std::f32::consts::TAU / radii.len() as f32;
        let (mut file, mut face, mut area) = (String::new(), String::from("f"), 0.0);
        for (at, radius) in radii.iter().enumerate() {
            let (sin, cos) = (at as f32 * step).sin_cos();
            let point = (u * cos + v * sin) * radius;
            file += &format!("v {} {} {}\n", point.x, point.y, point.z);
            face += &format!(" {}", at + 1);
            area += radius * radii[(at + 1) % radii.len()] * step.sin() / 2.0;
        }
        let areas = areas(&first_mesh("star.obj", file + &face));
        prop_assert_eq!(areas.len(), radii.len() - 2);
        prop_assert!(areas.iter().all(|own| own.dot(u.cross(v)) > -1e-6));
        prop_assert!((areas.iter().map(|own| own.length()).sum::<f32>() - area).abs() < 1e-4);
    }
}

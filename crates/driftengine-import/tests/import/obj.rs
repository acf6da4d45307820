use std::fs;

use glam::{Vec3, Vec4};

use crate::{areas, assert_refused, corners, first_mesh, import, survive_damage};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

#[test]
fn negative_indices_normals_and_materials_carry_across_chunks() {
    let count = 30_000;
    let block = |at: usize| {
        let material = if at % 10_000 == 5 { format!("usemtl m{at}\n") } else { String::new() };
        format!(
            "{material}v {at} 0 0\nv 0 1 0\nv 0 0 1\nvn {at} 1 0\nf -3//-1 \\\n-2//-1 \\\n-1//-1\n"
        )
    };
    let mesh = first_mesh("long.obj", (0..count).map(block).collect::<String>());
    assert!(mesh.indices.iter().copied().eq(0..count as u32 * 3));
    let (normals, slots) = (mesh.normals.unwrap(), mesh.material_slots.unwrap());
    for at in 0..count {
        assert_eq!(normals[at * 3].x, at as f32);
        assert_eq!(usize::from(slots[at]), (at + 9_995) / 10_000);
    }
}

#[test]
fn a_vertex_is_copied_for_each_normal_and_keeps_its_colour() {
    let file = "# C:\\scans\\\nv 0 0 0\nv 1 0 0 1 0 0.5\nv 0 1 0 1 # a weight\nvt 0 0\n\
        vn 0 0 1\nvn 0 0 -1\nf 1/1/1 2/1/1 3/1/1\nf 1//2 2//2 3//2\nf 1/1 2/1 3/1\nf 1//2 2//2 3//2";
    let mesh = first_mesh("sides.obj", file);
    assert_eq!(mesh.indices, [0, 1, 2, 3, 4, 5, 6, 7, 8, 3, 4, 5]);
    assert_eq!(corners(&mesh), [Vec3::ZERO, Vec3::X, Vec3::Y].repeat(4));
    assert_eq!(mesh.normals.unwrap(), [[Vec3::Z; 3], [Vec3::NEG_Z; 3], [Vec3::ZERO; 3]].concat());
    for colors in mesh.colors.unwrap().chunks(3) {
        assert_eq!([colors[0], colors[2]], [Vec4::ONE; 2]);
        assert!(colors[1].abs_diff_eq(Vec4::new(1.0, 0.0, 0.214, 1.0), 1e-3));
    }
    assert!(!survive_damage("sides.obj", file.as_bytes()).is_empty());
}

#[test]
fn what_windows_prints_for_nan_is_read_as_nan() {
    let normals = "vn -1.#IND00 1.#QNAN0 -nan(ind)\nvn 0 0 1.# up\n";
    let mesh = first_mesh("a.obj", format!("{TRIANGLE}{normals}f 1//1 2//2 3//2"));
    let normals = mesh.normals.unwrap();
    assert!(normals[0].is_nan_mask().all() && normals[1] == Vec3::Z, "{normals:?}");
}

#[test]
fn colours_may_run_to_255() {
    let mesh = first_mesh("a.obj", TRIANGLE.replace('\n', " 255 0 0\n") + "f 1 2 3");
    assert_eq!(mesh.colors.unwrap()[0], Vec4::new(1.0, 0.0, 0.0, 1.0));
}

#[test]
fn a_polygon_may_reach_a_hole_through_a_slit() {
    let file = "v 0 0 0\nv 3 0 0\nv 3 3 0\nv 0 3 0\nv 1 1 0\nv 1 2 0\nv 2 2 0\nv 2 1 0\n\
        f 1 2 3 4 1 5 6 7 8 5";
    let areas = areas(&first_mesh("frame.obj", file));
    assert_eq!(areas.iter().map(|area| area.length()).sum::<f32>(), 8.0);
    assert!(!survive_damage("frame.obj", file.as_bytes()).is_empty());
}

#[test]
fn materials_come_from_the_library() {
    let folder = tempfile::tempdir().unwrap();
    let library = "newmtl\tred paint\t\nKd 1 0 0\nd 0.5\nTr 1\nPr 0.25\nNs 9\nPm 1\n\
        newmtl lamp\nKe 2\nNs 30";
    fs::create_dir(folder.path().join("looks")).unwrap();
    fs::write(folder.path().join("looks/my parts.mtl"), library).unwrap();
    let faces =
        ["lamp", "red paint", "lamp", "other"].map(|name| format!("usemtl {name}\nf 1 2 3\n"));
    let path = folder.path().join("a.obj");
    fs::write(&path, format!("mtllib looks\\my parts.mtl\n{TRIANGLE}{}", faces.concat())).unwrap();

    let imported = driftengine_import::load(path).unwrap();
    assert_eq!(imported.model.meshes[0].mesh.material_slots, Some(vec![0, 1, 0, 2]));
    let [lamp, paint, other] = imported.model.materials[..] else { panic!("three materials") };
    assert_eq!((lamp.emissive, lamp.roughness), (Vec3::splat(2.0), 0.5));
    assert_eq!(paint.base_color, Vec4::new(1.0, 0.0, 0.0, 0.5));
    assert_eq!((paint.roughness, paint.metalness, paint.two_sided), (0.25, 1.0, true));
    assert_eq!(other.base_color, Vec4::new(0.5, 0.5, 0.5, 1.0));
    assert!(matches!(&imported.warnings[..], [warning] if warning.contains("`other`")));
}

#[test]
fn material_names_in_a_code_page_stay_apart() {
    let faces = b"usemtl \xe4\xf3\xe1\nf 1 2 3\nusemtl \xeb\xe5\xe4\nf 1 2 3";
    let file = [b"mtllib a.mtl\n", TRIANGLE.as_bytes(), faces].concat();
    let library = b"newmtl \xe4\xf3\xe1\nKd 0.25\nnewmtl \xeb\xe5\xe4\nKd 0.75";
    let model = crate::picture::import_folder(&[("a.obj", &file), ("a.mtl", library)]).model;
    assert!(model.materials.iter().map(|material| material.base_color.x).eq([0.25, 0.75]));
}

#[test]
fn a_missing_library_is_one_warning() {
    let imported = import("a.obj", format!("mtllib gone.mtl\nusemtl red\n{TRIANGLE}f 1 2 3"));
    assert!(matches!(&imported.warnings[..], [warning] if warning.contains("gone.mtl")));
}

#[test]
fn faults_are_named() {
    for (rest, cause) in [
        ("", "point cloud"),
        ("f 0 1 2", "line 4: a face uses vertex 0"),
        ("f 1 2 4", "vertex 4, but there are 3"),
        ("f 1 2 -4", "vertex -4"),
        ("vn 0 0 1\nf 1//1 2//1 3//2", "line 5: a face uses normal 2"),
        ("vt 0 0\nf 1/1 2/1 3/2", "line 5: a face uses texture coordinate 2"),
        ("f 1 2 3x", "expected an index, found `3x`"),
        ("v 1 2", "the line ends"),
    ] {
        assert_refused("bad.obj", format!("{TRIANGLE}{rest}"), cause);
    }
}

#[test]
fn a_mesh_may_have_65536_materials_and_no_more() {
    let file = |count: u32| {
        let faces: String = (0..count).map(|at| format!("usemtl m{at}\nf 1 2 3\n")).collect();
        format!("v 0 0 0\nv 1 0 0\nv 0 1 0\n{faces}")
    };
    assert_eq!(import("a.obj", file(1 << 16)).model.meshes[0].materials.len(), 1 << 16);
    assert_refused("a.obj", file((1 << 16) + 1), "more than 65536 materials");
}

use glam::{DVec3, Vec3, Vec4};

use crate::{areas, assert_refused, first_mesh, import, survive_damage};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const FACES: &str = "property list uchar int vertex_indices\n";

fn header(format: &str, vertices: u64, faces: u64) -> String {
    format!(
        "ply\nformat {format} 1.0\nelement vertex {vertices}\n{XYZ}\
         element face {faces}\n{FACES}end_header\n"
    )
}

/// Big-endian doubles in map coordinates, amid everything else that a scanner may add.
fn scanner_file() -> Vec<u8> {
    let mut file = "ply\r\nformat binary_big_endian 1.0\r\ncomment end_header\r\n\
        element camera 1\r\nproperty list uchar short lens\r\n\
        element vertex 4\r\nproperty int quality\r\n\
        property double x\r\nproperty double y\r\nproperty double z\r\n\
        property char nx\r\nproperty char ny\r\nproperty char nz\r\n\
        property uchar red\r\nproperty uchar green\r\nproperty uchar blue\r\nproperty uchar alpha\r\n\
        element face 2\r\nproperty list uchar ushort vertex_index\r\nproperty uchar flags\r\n\
        end_header\r\n"
        .as_bytes()
        .to_vec();
    file.extend([10; 21]);
    for [x, y] in [[0.0, 0.0], [0.25, 0.0], [0.25, 0.125], [0.0, 0.125f64]] {
        file.extend([9; 4]);
        file.extend([1e7 + x, 1e7 + y, 0.0].map(f64::to_be_bytes).as_flattened());
        file.extend([0, 0, 255, 255, 128, 0, 51]);
    }
    file.extend([3, 0, 0, 0, 1, 0, 2, 7, 4, 0, 0, 0, 1, 0, 2, 0, 3, 7]);
    file
}

#[test]
fn doubles_normals_and_colours_are_found_among_extras() {
    let model = import("scan.ply", scanner_file()).model;
    let mesh = &model.meshes[0].mesh;
    assert_eq!(mesh.indices, [0, 1, 2, 0, 1, 2, 0, 2, 3]);
    assert_eq!(model.bounds().unwrap().max, DVec3::new(1e7 + 0.25, 1e7 + 0.125, 0.0));
    assert_eq!(mesh.normals, Some(vec![Vec3::NEG_Z; 4]));
    assert!(mesh.colors.as_ref().unwrap()[3].abs_diff_eq(Vec4::new(1.0, 0.2159, 0.0, 0.2), 1e-4));
    assert_eq!(model.materials[0].base_color, Vec4::ONE);
    assert!(survive_damage("scan.ply", &scanner_file()).is_empty());
}

#[test]
fn faces_that_only_average_the_first_ones_size_are_read_in_order() {
    let sizes = [vec![4u8], vec![3; 20_000], vec![5; 20_000]].concat();
    let mut file = header("binary_little_endian", 1, sizes.len() as u64).into_bytes();
    file.extend([0; 12]);
    for size in sizes {
        file.push(size);
        file.extend(vec![0; usize::from(size) * 4]);
    }
    assert_eq!(import("mixed.ply", file).model.triangles(), 80_002);
}

#[test]
fn strips_restart_and_keep_their_winding() {
    let file = header("ascii", 4, 1).replace("face", "tristrips")
        + "0 0 0\n1 0 0\n0 1 0\n1 1 0\n8 0 1 2 3 -1 0 1 2";
    assert_eq!(areas(&first_mesh("strips.ply", file)), [Vec3::Z / 2.0; 3]);
}

#[test]
fn faults_are_named() {
    let triangle = header("ascii", 3, 1) + "0 0 0\n1 0 0\n0 1 0\n";
    for (file, cause) in [
        (header("ascii", 1, 0) + "0 0 0", "point cloud"),
        (header("ascii", 4_000_000_000, 1) + "0 0 0", "gives 4000000000 of `vertex`"),
        (header("binary_little_endian", u64::MAX, 1) + "twelve bytes", "cut short"),
        (triangle.clone() + "3 0 1 3", "line 13: a face uses vertex 3, but there are 3 vertices"),
        (triangle.clone() + "3 0 1 -1", "uses vertex -1"),
        (triangle.clone() + "3 0 1 2 1", "no more values"),
        (
            triangle.replace("1 0 0", "1,5 0 0") + "3 0 1 2",
            "line 11: expected a number, found `1,5`",
        ),
        (triangle.replace("float z", "float w"), "`x`, `y` and `z`"),
    ] {
        assert_refused("bad.ply", file, cause);
    }
}

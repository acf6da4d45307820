//! Writes a mesh's triangles in each of the simple formats. The benchmark shares this.

use std::io::Write;

use driftengine_model::Mesh;

pub type Writer = fn(&Mesh) -> Vec<u8>;

/// A file name and a writer for each.
pub const FORMATS: [(&str, Writer); 6] = [
    ("mesh.obj", obj),
    ("ascii.ply", ascii_ply),
    ("little.ply", |mesh| binary_ply(mesh, "binary_little_endian", u32::to_le_bytes)),
    ("big.ply", |mesh| binary_ply(mesh, "binary_big_endian", u32::to_be_bytes)),
    ("ascii.stl", ascii_stl),
    ("binary.stl", binary_stl),
];

fn obj(mesh: &Mesh) -> Vec<u8> {
    let mut file = Vec::new();
    for point in &mesh.positions {
        writeln!(file, "v {} {} {}", point.x, point.y, point.z).unwrap();
    }
    for [a, b, c] in mesh.indices.as_chunks().0 {
        writeln!(file, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
    }
    file
}

fn ply_header(mesh: &Mesh, format: &str) -> Vec<u8> {
    let (vertices, faces) = (mesh.positions.len(), mesh.triangle_count());
    format!(
        "ply\nformat {format} 1.0\nelement vertex {vertices}\n\
         property float x\nproperty float y\nproperty float z\n\
         element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    )
    .into_bytes()
}

fn ascii_ply(mesh: &Mesh) -> Vec<u8> {
    let mut file = ply_header(mesh, "ascii");
    for point in &mesh.positions {
        writeln!(file, "{} {} {}", point.x, point.y, point.z).unwrap();
    }
    for [a, b, c] in mesh.indices.as_chunks().0 {
        writeln!(file, "3 {a} {b} {c}").unwrap();
    }
    file
}

fn binary_ply(mesh: &Mesh, format: &str, bytes: fn(u32) -> [u8; 4]) -> Vec<u8> {
    let mut file = ply_header(mesh, format);
    let coordinates = mesh.positions.iter().flat_map(|point| point.to_array());
    file.extend(coordinates.map(f32::to_bits).flat_map(bytes));
    for triangle in mesh.indices.as_chunks::<3>().0 {
        file.push(3);
        file.extend(triangle.map(bytes).as_flattened());
    }
    file
}

pub fn ascii_stl(mesh: &Mesh) -> Vec<u8> {
    let mut file = b"solid part\n".to_vec();
    for triangle in mesh.indices.chunks(3) {
        file.extend(b"facet normal 0 0 0\n outer loop\n");
        for point in triangle.iter().map(|&index| mesh.positions[index as usize]) {
            writeln!(file, "  vertex {:e} {:e} {:e}", point.x, point.y, point.z).unwrap();
        }
        file.extend(b" endloop\nendfacet\n");
    }
    file.extend(b"endsolid part\n");
    file
}

/// Its header begins with `solid`, as that of some CAD programs does.
pub fn binary_stl(mesh: &Mesh) -> Vec<u8> {
    let mut file = format!("{:80}", "solid part").into_bytes();
    file.extend((mesh.triangle_count() as u32).to_le_bytes());
    for triangle in mesh.indices.chunks(3) {
        file.extend([0; 12]);
        let corners = triangle.iter().flat_map(|&index| mesh.positions[index as usize].to_array());
        file.extend(corners.flat_map(f32::to_le_bytes));
        file.extend([0; 2]);
    }
    file
}

//! A short file that claims billions of vertices is refused before room is made for them. It has a
//! process to itself, so that no other test's memory is counted.

use driftengine_import::load_bytes;
use driftengine_testkit::Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const CLAIMED: u32 = 4_000_000_000;

#[test]
fn a_false_count_allocates_next_to_nothing() {
    let ply = |format: &str| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex {CLAIMED}\nproperty float x\nproperty float y\n\
             property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n0 0 0"
        )
    };
    let gltf = format!(
        r#"{{"asset":{{"version":"2.0"}},"nodes":[{{"mesh":0}}],
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}}}}]}}],
        "accessors":[{{"componentType":5126,"type":"VEC3","count":{CLAIMED}}}]}}"#
    );
    for (name, bytes) in [
        ("text.ply", ply("ascii").into_bytes()),
        ("binary.ply", ply("binary_little_endian").into_bytes()),
        ("a.stl", [&[0; 80][..], &CLAIMED.to_le_bytes(), &[0; 16]].concat()),
        ("a.obj", format!("v 0 0 0\nf 1 1 {CLAIMED}\n").into_bytes()),
        ("a.gltf", gltf.into_bytes()),
    ] {
        Counting::take_peak_bytes();
        let error = load_bytes(name, &bytes).unwrap_err();
        let peak = Counting::take_peak_bytes();
        let cause =
            if name == "a.gltf" { "unpacks to more than".into() } else { CLAIMED.to_string() };
        assert!(error.to_string().contains(&cause), "{error}");
        assert!(peak < 16 << 20, "{peak} bytes before \"{error}\"");
    }
}

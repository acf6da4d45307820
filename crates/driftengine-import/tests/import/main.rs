//! Tests of the public API, on generated files.

mod animation;
mod compression;
mod document;
mod environment;
mod formats;
mod gltf;
mod maps;
mod materials;
mod obj;
mod picture;
mod ply;
mod stl;
mod write;

use driftengine_import::{Imported, load_bytes};
use driftengine_model::{Mesh, Model};
use glam::Vec3;

fn import(name: &str, bytes: impl AsRef<[u8]>) -> Imported {
    load_bytes(name, bytes.as_ref()).unwrap_or_else(|error| panic!("{error}"))
}

fn first_mesh(name: &str, bytes: impl AsRef<[u8]>) -> Mesh {
    import(name, bytes).model.meshes.remove(0).mesh
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = load_bytes(name, bytes.as_ref()).unwrap_err().to_string();
    assert!(message.starts_with(name) && message.contains(cause), "{message}");
}

/// The position of each index.
fn corners(mesh: &Mesh) -> Vec<Vec3> {
    mesh.indices.iter().map(|&index| mesh.positions[index as usize]).collect()
}

/// Each triangle's normal, as long as its area.
fn areas(mesh: &Mesh) -> Vec<Vec3> {
    corners(mesh).as_chunks().0.iter().map(|&[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

/// Imports `bytes` cut at every length and with seeded damage. Each must give a usable model or
/// one line. Returns the lengths at which a cut file still loads.
fn survive_damage(name: &str, bytes: &[u8]) -> Vec<usize> {
    let loads = |bytes: &[u8]| match load_bytes(name, bytes) {
        Ok(Imported { model, .. }) => {
            assert_usable(&model);
            true
        }
        Err(error) => {
            let message = error.to_string();
            assert!(message.starts_with(name) && !message.contains(['\n', '\r']), "{message}");
            false
        }
    };
    assert!(loads(bytes));
    for damaged in driftengine_testkit::damaged(bytes, 2000) {
        loads(&damaged);
    }
    (0..bytes.len()).filter(|&length| loads(&bytes[..length])).collect()
}

fn assert_usable(model: &Model) {
    assert_eq!(model.validate(), Ok(()));
    for animation in [None, Some((0, 0.5))] {
        let bounds = model.bounds_of(&model.pose(animation));
        assert!(bounds.is_none_or(|bounds| bounds.size().is_finite()));
    }
}

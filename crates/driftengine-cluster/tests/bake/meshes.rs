//! Generated meshes that bakers find hard.

use driftengine_model::Mesh;
use glam::{IVec3, Quat, Vec3};

/// The same triangles with three private vertices each and no smoothing, as in an STL file.
pub fn faceted(mesh: &Mesh) -> Mesh {
    let positions = mesh.indices.iter().map(|&vertex| mesh.positions[vertex as usize]).collect();
    Mesh { flat_shaded: true, ..Mesh::new(positions, (0..mesh.indices.len() as u32).collect()) }
}

/// Separate quads, each wound counter-clockwise.
pub fn quads(corners: Vec<[Vec3; 4]>) -> Mesh {
    let quad = |first: u32| [0, 1, 2, 0, 2, 3].map(|corner| 4 * first + corner);
    let indices = (0..corners.len() as u32).flat_map(quad).collect();
    Mesh::new(corners.into_flattened(), indices)
}

/// The closed skin of unit cubes piled into hills, `side` across and centred on the origin.
pub fn voxel_terrain(side: i32) -> Mesh {
    let solid = |cell: IVec3| {
        let at = cell.as_vec3() / side as f32;
        let hills =
            0.1 * (9.0 * at.x).sin() * (7.0 * at.z).cos() + 0.03 * (31.0 * (at.x + at.z)).sin();
        cell.min_element() >= 0 && cell.max_element() < side && at.y < 0.2 + hills
    };
    let cells = (0..side.pow(3)).map(|n| IVec3::new(n % side, n / side % side, n / side / side));
    let mut faces = Vec::new();
    for cell in cells.filter(|&cell| solid(cell)) {
        for (axis, sign) in (0..3).flat_map(|axis| [(axis, -1), (axis, 1)]) {
            let [out, u, v] = [0, 1, 2].map(|turn| IVec3::AXES[(axis + turn) % 3]);
            if !solid(cell + out * sign) {
                let corners = [-u - v * sign, u - v * sign, u + v * sign, -u + v * sign];
                faces.push(
                    corners
                        .map(|corner| (2 * cell + 1 + out * sign + corner - side).as_vec3() / 2.0),
                );
            }
        }
    }
    Mesh { flat_shaded: true, ..quads(faces) }
}

/// Separate 3 cm squares, turned at random, in a ball 2 m wide.
pub fn leaves(count: usize) -> Mesh {
    let mut random = fastrand::Rng::with_seed(1);
    let mut in_ball = || loop {
        let point = Vec3::new(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0;
        if point.length() <= 1.0 {
            return point;
        }
    };
    let leaf = |_| {
        let (center, normal) = (in_ball(), in_ball().normalize());
        let turn = Quat::from_rotation_arc(Vec3::Z, normal);
        [Vec3::X, Vec3::Y, -Vec3::X, -Vec3::Y]
            .map(|corner| center + turn * corner * 0.03 / 2f32.sqrt())
    };
    quads((0..count).map(leaf).collect())
}

//! The built-in scene: a plain of knots, billions of triangles in all.

use driftengine_gpu::{
    self as gpu,
    model::{Camera, Material, Model, ModelMesh, Node, Projection, shapes},
};
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};

/// Knots along a side of the plain.
const SIDE: i32 = 160;
const SPACING: f64 = 2.6;

/// The colour, metalness and roughness of each kind of knot.
const FINISHES: [(Vec3, f32, f32); 3] = [
    (Vec3::new(0.75, 0.22, 0.08), 0.0, 0.35),
    (Vec3::new(0.08, 0.36, 0.45), 0.0, 0.25),
    (Vec3::new(0.95, 0.75, 0.35), 1.0, 0.45),
];

pub fn model() -> Model {
    let floor = Material {
        base_color: Vec3::splat(0.35).extend(1.0),
        roughness: 0.9,
        ..Material::default()
    };
    let width = f64::from(SIDE) * SPACING;
    let mut model = Model::from_mesh("floor", shapes::plane(Vec2::splat(width as f32), 1), floor);

    let knot = shapes::torus_knot(1024, 64);
    let radius = knot.positions.iter().map(|point| point.length()).fold(0.0, f32::max);
    for (kind, (color, metalness, roughness)) in FINISHES.into_iter().enumerate() {
        let materials = vec![model.materials.len()];
        let base_color = color.extend(1.0);
        model.materials.push(Material { base_color, metalness, roughness, ..Material::default() });
        let cells = (0..SIDE * SIDE).filter(|&cell| (scatter(cell, 0) * 3.0) as usize == kind);
        model.nodes.push(Node {
            mesh: Some(model.meshes.len()),
            instances: Some(cells.map(|cell| placement(cell, radius.into())).collect()),
            ..Node::default()
        });
        model.meshes.push(ModelMesh { name: "knot".into(), mesh: knot.clone(), materials });
    }

    let (eye, target) = (DVec3::new(6.0, 4.2, 11.0), DVec3::new(-1.0, 0.0, -2.0));
    let rotation =
        gpu::Camera::looking_at(eye, target, gpu::Projection::perspective(1.0, 1.0)).rotation;
    let projection = Projection::Perspective { fov_y: 0.8, near: 0.01, far: None };
    model.cameras.push(Camera { name: "view".into(), projection });
    let transform = DAffine3::from_rotation_translation(rotation, eye);
    model.nodes.push(Node { camera: Some(0), transform, ..Node::default() });
    model
}

fn placement(cell: i32, radius: f64) -> DAffine3 {
    let size = 0.7 + 0.5 * scatter(cell, 1);
    let rotation = DQuat::from_rotation_y(6.3 * scatter(cell, 2))
        * DQuat::from_rotation_x(3.0 * scatter(cell, 3));
    let along = |index: i32| f64::from(index - SIDE / 2) * SPACING;
    let center = DVec3::new(along(cell % SIDE), size, along(cell / SIDE));
    DAffine3::from_scale_rotation_translation(DVec3::splat(size / radius), rotation, center)
}

/// A number from 0 to 1 that looks random.
fn scatter(cell: i32, which: i32) -> f64 {
    (f64::from(cell * 4 + which).sin() * 43_758.5).rem_euclid(1.0)
}

//! A scene with some of everything that shading reads.

use driftengine_model::{Material, Mesh, Model, shapes};
use driftengine_scene::{CpuScene, Scene};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, Vec4};

fn unit_vector(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32())
}

fn colored(mut mesh: Mesh) -> Mesh {
    let color = |point: &Vec3| (*point * 3.0).map(f32::sin).abs().extend(1.0);
    mesh.colors = Some(mesh.positions.iter().map(color).collect());
    mesh
}

/// Three material slots, in bands.
fn banded(mut mesh: Mesh) -> Mesh {
    let slot = |corners: &[u32]| (mesh.positions[corners[0] as usize].y * 1.4 + 1.5) as u16;
    mesh.material_slots = Some(mesh.indices.chunks(3).map(slot).collect());
    mesh
}

/// Turned, stretched and mirrored objects around the origin, over a floor that is seen from behind
/// and reaches past the camera.
pub fn generate() -> CpuScene {
    let (mut scene, random) = (Scene::new(1 << 26), &mut Rng::with_seed(1));
    let meshes = [
        (colored(shapes::torus_knot(200, 20)), false),
        (banded(shapes::sphere(4)), false),
        (colored(shapes::cuboid(Vec3::ONE)), true),
        (shapes::plane(Vec2::splat(1.5), 4), true),
    ];
    for (mesh, two_sided) in meshes {
        let mut model = Model::from_mesh("object", mesh, Material::default());
        let factors = [(0.0, 0.3), (1.0, 0.5), (random.f32(), 1.0)];
        model.materials = Vec::from(factors.map(|(metalness, roughness)| Material {
            base_color: unit_vector(random).extend(1.0),
            emissive: unit_vector(random).powf(8.0) * 4.0,
            metalness,
            roughness,
            two_sided,
            ..Material::default()
        }));
        model.meshes[0].materials = (0..model.meshes[0].mesh.slot_count()).collect();
        let scales =
            [DVec3::ONE, DVec3::new(-1.0, 1.0, 1.0), DVec3::new(1.5, 0.4, 1.0), DVec3::splat(-0.3)];
        model.nodes[0].instances = Some(Vec::from(scales.map(|scale| {
            let turn = DQuat::from_scaled_axis(unit_vector(random).as_dvec3() * 6.0 - 3.0);
            let place = (unit_vector(random).as_dvec3() - 0.5) * DVec3::new(7.0, 3.0, 4.0);
            DAffine3::from_scale_rotation_translation(scale, turn, place)
        })));
        for instance in scene.add_model(&model).unwrap().instances {
            scene.set_id(instance, random.u32(..2000)).unwrap();
        }
    }

    let black_mirror =
        Material { base_color: Vec4::W, roughness: 0.0, two_sided: true, ..Material::default() };
    let mut floor = Model::from_mesh("floor", shapes::plane(Vec2::splat(20.0), 1), black_mirror);
    floor.nodes[0].transform =
        DAffine3::from_rotation_translation(DQuat::from_rotation_x(3.1), DVec3::Y * -2.0);
    scene.add_model(&floor).unwrap();
    let mut arrays = CpuScene::default();
    arrays.sync(&mut scene);
    arrays
}

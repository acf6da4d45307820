//! Things to trace through, and their triangles for brute force.

use driftengine_gi::{
    Camera, Projection, Scene,
    model::{Alpha, Image, Light, LightKind, Material, Mesh, Model, Texture, shapes},
};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec2, Vec3, Vec3Swizzles, dvec3, vec3};

/// Models, and the same triangles in the world.
#[derive(Default)]
pub struct Furniture {
    models: Vec<Model>,
    lights: Vec<(Light, DAffine3)>,
    pub triangles: Vec<[DVec3; 3]>,
}

pub fn matt(albedo: f32) -> Material {
    let base_color = Vec3::splat(albedo).extend(1.0);
    Material { base_color, specular: 0.0, roughness: 1.0, ..Material::default() }
}

pub fn signed(random: &mut Rng) -> Vec3 {
    vec3(random.f32(), random.f32(), random.f32()) * 2.0 - 1.0
}

pub fn looking(eye: DVec3, target: DVec3) -> Camera {
    Camera::looking_at(eye, target, Projection::perspective(1.1, 0.05))
}

impl Furniture {
    pub fn add(&mut self, mesh: Mesh, material: Material, places: &[DAffine3]) -> &mut Model {
        for place in places {
            let point = |index: u32| place.transform_point3(mesh.positions[index as usize].into());
            self.triangles
                .extend(mesh.indices.as_chunks().0.iter().map(|of: &[u32; 3]| of.map(point)));
        }
        let model = self.models.push_mut(Model::from_mesh("thing", mesh, material));
        model.nodes[0].instances = Some(places.into());
        model
    }

    pub fn add_box(&mut self, center: DVec3, size: Vec3, material: Material) {
        self.add(shapes::cuboid(size), material, &[DAffine3::from_translation(center)]);
    }

    pub fn put_in(&self, scene: &mut Scene) {
        for model in &self.models {
            scene.add_model(model).unwrap();
        }
        for (light, place) in &self.lights {
            scene.add_light(light, *place).unwrap();
        }
    }

    /// The distance to the first triangle along a unit direction, and its normal on that side.
    pub fn cast(&self, origin: DVec3, direction: DVec3) -> Option<(f64, DVec3)> {
        let meet = |&[a, b, c]: &[DVec3; 3]| {
            let normal = (b - a).cross(c - a);
            let distance = (a - origin).dot(normal) / direction.dot(normal);
            let inside = distance >= 0.0 && is_over([a, b, c], origin + direction * distance);
            inside.then(|| (distance, normal.normalize() * -direction.dot(normal).signum()))
        };
        self.triangles.iter().filter_map(meet).min_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// From a point to the nearest triangle.
    pub fn distance(&self, point: DVec3) -> f64 {
        let to_edge = |from: DVec3, to: DVec3| {
            let share = (point - from).dot(to - from) / from.distance_squared(to);
            point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
        };
        let to_triangle = |&[a, b, c]: &[DVec3; 3]| match is_over([a, b, c], point) {
            true => (point - a).dot((b - a).cross(c - a).normalize()).abs(),
            false => to_edge(a, b).min(to_edge(b, c)).min(to_edge(c, a)),
        };
        self.triangles.iter().map(to_triangle).fold(f64::MAX, f64::min)
    }
}

fn is_over([a, b, c]: [DVec3; 3], point: DVec3) -> bool {
    let normal = (b - a).cross(c - a);
    [(a, b), (b, c), (c, a)]
        .iter()
        .all(|&(from, to)| (to - from).cross(point - from).dot(normal) >= 0.0)
}

fn scattered(random: &mut Rng, scale: DVec3, center: DVec3, spread: f64) -> DAffine3 {
    let turn = DQuat::from_scaled_axis(signed(random).as_dvec3() * 3.0);
    DAffine3::from_scale_rotation_translation(
        scale,
        turn,
        center + signed(random).as_dvec3() * spread,
    )
}

/// Sheets with no thickness, and thin, mirrored and stretched boxes, up to 12 m from `center`.
pub fn slabs(seed: u64, center: DVec3) -> Furniture {
    let (mut furniture, random) = (Furniture::default(), &mut Rng::with_seed(seed));
    for (mesh, scale) in [
        (shapes::plane(Vec2::splat(4.0), 1), DVec3::ONE),
        (shapes::cuboid(vec3(3.0, 0.01, 5.0)), DVec3::ONE),
        (shapes::cuboid(Vec3::ONE), dvec3(-2.0, 1.5, 3.0)),
    ] {
        let places: Vec<_> = [2.0, 5.0, 12.0]
            .repeat(4)
            .iter()
            .map(|&spread| scattered(random, scale, center, spread))
            .collect();
        furniture.add(mesh, matt(0.5), &places);
    }
    furniture
}

/// Those, and knots with levels of detail that are fine enough to be dust.
pub fn clutter(seed: u64, center: DVec3) -> Furniture {
    let (mut furniture, random) = (slabs(seed, center), &mut Rng::with_seed(seed + 1));
    let places = [(1.0, 2.0), (-0.4, 2.0), (1.0, 6.0), (-1.5, 10.0)]
        .map(|(scale, spread)| scattered(random, DVec3::splat(scale), center, spread));
    furniture.add(shapes::torus_knot(96, 10), matt(0.5), &places);
    furniture
}

/// A room with one open side, on wide ground, with some of everything that lights or stops light.
pub fn room() -> Furniture {
    let (mut room, random) = (Furniture::default(), &mut Rng::with_seed(7));
    room.add_box(DVec3::Y * -0.1, vec3(30.0, 0.2, 30.0), matt(0.4));
    room.add_box(DVec3::Y * 3.0, vec3(6.0, 0.05, 6.0), matt(0.8));
    for (x, z, size) in [
        (-3.0, 0.0, vec3(0.05, 3.0, 6.0)),
        (3.0, 0.0, vec3(0.05, 3.0, 6.0)),
        (0.0, -3.0, vec3(6.0, 3.0, 0.05)),
    ] {
        let base_color = (signed(random) * 0.4 + 0.5).extend(1.0);
        room.add_box(dvec3(x, 1.5, z), size, Material { base_color, ..Material::default() });
    }
    let lamp = Material { emissive: vec3(9.0, 7.0, 4.0), ..matt(0.0) };
    room.add_box(dvec3(0.5, 2.8, -1.0), vec3(0.8, 0.05, 0.5), lamp);
    let middle = dvec3(0.0, 1.2, -0.5);
    let places = [0.7, -0.3, 0.1].map(|scale| scattered(random, DVec3::splat(scale), middle, 1.2));
    room.add(shapes::torus_knot(96, 10), Material { metalness: 1.0, ..matt(0.9) }, &places);

    let card = shapes::plane(Vec2::splat(1.2), 2);
    let uvs = card.positions.iter().map(|at| at.xz() + 0.5).collect();
    for alpha in [Alpha::Mask(0.5), Alpha::Blend] {
        let material = Material {
            base_color_texture: Some(Texture::new(0)),
            emissive_texture: Some(Texture::new(0)),
            emissive: Vec3::splat(0.5),
            two_sided: true,
            alpha,
            ..matt(1.0)
        };
        let mesh = Mesh { uvs: [Some(Vec::clone(&uvs)), None], ..card.clone() };
        let model = room.add(mesh, material, &[scattered(random, DVec3::ONE, middle, 1.2)]);
        model.images.push(
            Image::from_fn(32, 32, |x, y| [8 * x as u8, 200, 8 * y as u8, 40 + 6 * x as u8]).into(),
        );
    }

    let aimed = DAffine3::from_rotation_x(-0.6) * DAffine3::from_rotation_y(0.3);
    room.lights.push((Light::new(LightKind::Directional, 5.0), aimed));
    // More than are tried for one ray.
    for kind in [LightKind::Point, LightKind::Spot { inner: 0.3, outer: 0.9 }].repeat(6) {
        room.lights.push((Light::new(kind, 0.3), scattered(random, DVec3::ONE, middle, 1.0)));
    }
    room
}

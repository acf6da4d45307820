//! Scenes with some of everything that shading reads.

use driftengine_model::{Alpha, Image, Light, LightKind, Material, Mesh, Model, Texture, shapes};
use driftengine_scene::{ImageId, InstanceId, Scene, SceneLight};
use driftengine_testkit::deforming::Troupe;
use fastrand::Rng;
use glam::{Affine2, DAffine3, DQuat, DVec3, Vec2, Vec3, Vec3Swizzles, Vec4, dvec3};

pub fn unit_vector(random: &mut Rng) -> Vec3 {
    Vec3::new(random.f32(), random.f32(), random.f32())
}

/// Turned, and somewhere around the origin.
pub fn scattered(random: &mut Rng, scale: DVec3) -> DAffine3 {
    let turn = DQuat::from_scaled_axis(unit_vector(random).as_dvec3() * 6.0 - 3.0);
    let place = (unit_vector(random).as_dvec3() - 0.5) * dvec3(7.0, 3.0, 4.0);
    DAffine3::from_scale_rotation_translation(scale, turn, place)
}

fn each<T>(mesh: &Mesh, attribute: impl Fn(Vec3) -> T) -> Option<Vec<T>> {
    Some(mesh.positions.iter().copied().map(attribute).collect())
}

fn wave(point: Vec3) -> Vec3 {
    (point * 3.0).map(f32::sin).abs()
}

fn colored(mesh: Mesh) -> Mesh {
    Mesh { colors: each(&mesh, |at| wave(at).extend(1.0 - 0.5 * wave(at).x)), ..mesh }
}

/// Three material slots, in bands.
fn banded(mut mesh: Mesh) -> Mesh {
    let slot = |corners: &[u32]| (mesh.positions[corners[0] as usize].y * 1.4 + 1.5) as u16;
    mesh.material_slots = Some(mesh.indices.chunks(3).map(slot).collect());
    mesh
}

fn mapped(mesh: Mesh) -> Mesh {
    Mesh { uvs: [each(&mesh, |at| at.xz() * 0.3), each(&mesh, |at| at.zy() * 0.2 + 3.0)], ..mesh }
}

fn with_tangents(mesh: Mesh) -> Mesh {
    let tangent = |at: Vec3| Vec3::Y.cross(at).normalize_or(Vec3::X).extend(-1.0);
    Mesh { tangents: each(&mesh, tangent), ..mesh }
}

fn detailed(mesh: Mesh) -> Mesh {
    Mesh {
        emissive: each(&mesh, |at| wave(at).x * 0.3),
        emissive_colors: each(&mesh, wave),
        specular: each(&mesh, |at| wave(at).y),
        roughness: each(&mesh, |at| 0.4 + 0.6 * wave(at).z),
        grain: each(&mesh, |at| wave(at).z),
        relief: each(&mesh, |at| wave(at).x),
        channels: each(&mesh, |at| 0.5 + 0.5 * wave(at)),
        ..mesh
    }
}

/// Adds four instances: as it is, mirrored, stretched and inside out.
fn add_copies(
    scene: &mut Scene,
    random: &mut Rng,
    (mesh, base): (Mesh, Material<ImageId>),
) -> [InstanceId; 4] {
    let materials = [(0.0, 0.4), (1.0, 0.5), (random.f32(), 1.0)].map(|(metalness, roughness)| {
        let base_color = unit_vector(random).extend(base.base_color.w);
        let emissive = unit_vector(random).powf(8.0);
        scene
            .add_material(&Material { base_color, emissive, metalness, roughness, ..base })
            .unwrap()
    });
    let slots = mesh.slot_count();
    let mesh = scene.add_mesh(driftengine_cluster::ClusterMesh::bake(&mesh).unwrap()).unwrap();
    [DVec3::ONE, dvec3(-1.0, 1.0, 1.0), dvec3(1.5, 0.4, 1.0), DVec3::splat(-0.3)].map(|scale| {
        let copy = scene.add_instance(mesh, &materials[..slots], scattered(random, scale)).unwrap();
        scene.set_id(copy, random.u32(..2000)).unwrap();
        scene.set_tint(copy, (0.5 + 0.5 * unit_vector(random)).extend(0.9)).unwrap();
        copy
    })
}

pub fn add(scene: &mut Scene, mesh: Mesh, material: Material, place: DAffine3) -> InstanceId {
    let mut model = Model::from_mesh("object", mesh, material);
    model.nodes[0].transform = place;
    scene.add_model(&model).unwrap().instances[0]
}

/// Solid objects with no textures, over a floor that is seen from behind and passes the camera.
pub fn plain(scene: &mut Scene) -> Vec<InstanceId> {
    let (random, usual) = (&mut Rng::with_seed(1), Material::default());
    let floor = Material { two_sided: true, roughness: 0.7, ..Material::default() };
    let place = DAffine3::from_rotation_translation(DQuat::from_rotation_x(3.1), DVec3::Y * -2.0);
    add(scene, shapes::plane(Vec2::splat(20.0), 1), floor, place);
    let objects = [
        (colored(shapes::torus_knot(100, 10)), usual),
        (banded(shapes::sphere(3)), Material { ior: 1.8, specular: 0.6, ..usual }),
        (colored(shapes::cuboid(Vec3::ONE)), Material { unlit: true, ..usual }),
        (shapes::plane(Vec2::splat(1.5), 4), Material { two_sided: true, ..usual }),
    ];
    objects.into_iter().flat_map(|object| add_copies(scene, random, object)).collect()
}

/// Knots that deform in every way, half of them mirrored.
pub fn deforming(scene: &mut Scene) -> Troupe {
    let random = &mut Rng::with_seed(5);
    let scales = [[DVec3::ONE; 4], [dvec3(-0.8, 0.6, 0.7); 4]];
    let places: Vec<_> = scales.as_flattened().iter().map(|&by| scattered(random, by)).collect();
    Troupe::add(scene, Material { roughness: 0.7, ..Material::default() }, &places)
}

/// A smooth and a flat ball, whose normals follow their rewritten triangles.
fn without_normals(scene: &mut Scene) {
    let random = &mut Rng::with_seed(6);
    for flat_shaded in [false, true] {
        let ball = Mesh { normals: None, flat_shaded, dynamic: true, ..shapes::sphere(2) };
        let bent: Vec<_> = ball.positions.iter().map(|&at| at.yzx() + 0.1 * wave(at)).collect();
        let mut model = Model::from_mesh("ball", ball, Material::default());
        model.nodes[0].transform = scattered(random, DVec3::splat(0.7));
        let mesh = scene.add_model(&model).unwrap().meshes[0];
        scene.set_vertices(mesh, &bent, None).unwrap();
    }
}

/// Adds textured, cut-out, patterned, blended, transmissive and deforming objects to [`plain`].
pub fn rich(scene: &mut Scene) {
    plain(scene);
    deforming(scene);
    without_normals(scene);
    let random = &mut Rng::with_seed(2);
    // Coarse and smooth, since a sampler's filter under minification is the driver's choice.
    let image = Image::from_fn(4, 4, |x, y| {
        let [x, y] = [x, y].map(|at| [0, 24, 48, 24][at as usize]);
        [104 + x, 104 + y, 230 - x, 110 + y]
    });
    let first = Texture::new(scene.add_image(image).unwrap());
    let transform = Affine2::from_angle_translation(0.5, Vec2::splat(0.3));
    let second = Texture { uv_set: 1, transform, ..first };
    // Highlights would magnify the rounding of a filtered normal or roughness, so those are even.
    let even =
        Texture::new(scene.add_image(Image::from_fn(4, 4, |_, _| [160, 110, 240, 255])).unwrap());
    let textured = Material {
        base_color_texture: Some(first),
        metallic_roughness_texture: Some(even),
        normal_texture: Some(even),
        occlusion_texture: Some(second),
        emissive_texture: Some(first),
        specular_texture: Some(second),
        specular_color_texture: Some(first),
        two_sided: true,
        ..Material::default()
    };
    let clear = Material { alpha: Alpha::Blend, two_sided: true, ..Material::default() };
    let objects = [
        (with_tangents(mapped(shapes::sphere(2))), textured),
        (
            mapped(shapes::plane(Vec2::splat(2.0), 2)),
            Material { alpha: Alpha::Mask(0.45), ..textured },
        ),
        (detailed(shapes::sphere(2)), Material { pattern_scale: 2.0, ..Material::default() }),
        (detailed(colored(shapes::sphere(1))), Material { base_color: Vec4::splat(0.6), ..clear }),
        (shapes::plane(Vec2::splat(2.0), 1), Material { transmission: 0.9, ..clear }),
    ];
    for object in objects {
        add_copies(scene, random, object);
    }
}

/// Panes that cross each other, of `alpha`. Every third is transmissive.
pub fn panes(scene: &mut Scene, count: u32, alpha: f32) {
    let random = &mut Rng::with_seed(3);
    for index in 0..count {
        let material = Material {
            base_color: unit_vector(random).extend(alpha),
            transmission: f32::from(index % 3 == 0),
            alpha: Alpha::Blend,
            two_sided: true,
            ..Material::default()
        };
        let turn = DQuat::from_rotation_x(1.2 + 0.4 * random.f64());
        let place =
            DAffine3::from_rotation_translation(turn, unit_vector(random).as_dvec3() + DVec3::Z);
        add(scene, shapes::plane(Vec2::splat(3.0), 1), material, place);
    }
}

/// A sun, then point lights and narrow and wide spots that reach `range` or so.
pub fn lights(count: u32, range: f32, casts_shadows: bool) -> Vec<SceneLight> {
    let random = &mut Rng::with_seed(4);
    let light = |index: u32| {
        let range = range * (0.5 + random.f32());
        let (kind, intensity) = match index % 3 {
            _ if index == 0 => (LightKind::Directional, 1.5),
            1 => (LightKind::Point, 0.1 * range * range),
            turn => (
                LightKind::Spot { inner: 0.2, outer: [1.4, 0.0, 0.6][turn as usize] },
                0.3 * range * range,
            ),
        };
        let (color, range) = (0.2 + unit_vector(random), Some(range).filter(|_| index > 1));
        let place = scattered(random, DVec3::ONE);
        let direction = if index == 0 { dvec3(0.48, -0.8, -0.36) } else { place.z_axis };
        let light = Light { kind, color, intensity, range, casts_shadows };
        SceneLight { light, position: place.translation * 1.4, direction: direction.as_vec3() }
    };
    (0..count).map(light).collect()
}

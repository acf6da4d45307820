//! Models to write. The files of past versions hold [`everything`], so it must not change.

use std::f32::consts::TAU;

use driftengine_model::*;
use glam::{Affine2, DAffine3, DQuat, DVec3, Vec2, Vec3, Vec4, vec2, vec3, vec4};

/// A ring of `2 * side * side` triangles, with UVs.
pub fn ring(side: u32) -> Mesh {
    let cells = (0..(side + 1).pow(2)).map(|at| [at % (side + 1), at / (side + 1)]);
    let uvs: Vec<Vec2> =
        cells.clone().map(|[u, v]| vec2(u as f32, v as f32) / side as f32).collect();
    let place = |cell: [u32; 2]| {
        let [around, across] = cell.map(|at| TAU * (at % side) as f32 / side as f32);
        let radius = 1.0 + 0.3 * across.cos();
        vec3(radius * around.cos(), 0.3 * across.sin(), radius * around.sin())
    };
    let quad = |at: u32| [0, side + 1, 1, 1, side + 1, side + 2].map(|to| at + at / side + to);
    let indices = (0..side * side).flat_map(quad).collect();
    Mesh { uvs: [Some(uvs), None], ..Mesh::new(cells.map(place).collect(), indices) }
}

/// A ring with every attribute, two materials, two joints and a morph target.
pub fn laden_ring(side: u32) -> Mesh {
    let mesh = ring(side);
    fn each<T>(mesh: &Mesh, of: impl Fn(Vec3) -> T) -> Option<Vec<T>> {
        Some(mesh.positions.iter().map(|&at| of(at / 2.6 + 0.5)).collect())
    }
    let lift = MorphTarget { positions: each(&mesh, |at| Vec3::Y * at.z).unwrap(), normals: None };
    Mesh {
        material_slots: Some((0..2 * side * side).map(|at| (at / (side * side)) as u16).collect()),
        colors: each(&mesh, |at| at.extend(1.0)),
        uvs: [mesh.uvs[0].clone(), each(&mesh, |at| vec2(at.x, -3.0 * at.z))],
        tangents: each(&mesh, |at| vec4(at.z - 0.5, 0.0, 0.5 - at.x, -1.0)),
        emissive: each(&mesh, |at| at.y),
        channels: each(&mesh, |at| vec3(at.x, 1.0, 1.0)),
        joints: each(&mesh, |_| [0, 1, 0, 0]),
        weights: each(&mesh, |at| vec4(at.x, 1.0 - at.x, 0.0, 0.0)),
        morph_targets: vec![lift],
        ..mesh
    }
}

/// Smooth, but with the grain of a photograph.
pub fn photograph(width: u32, height: u32) -> Image {
    Image::from_fn(width, height, |x, y| {
        let grain =
            (x.wrapping_mul(0x9e37_79b1) ^ y.wrapping_mul(0x85eb_ca6b)).wrapping_pow(3) >> 27;
        let light = (x.abs_diff(y) % 300).abs_diff(150) + grain;
        [light + 40, light + grain / 3, light / 2, 255].map(|channel| channel as u8)
    })
}

fn materials() -> Vec<Material> {
    let turned = Texture {
        image: 1,
        sampler: Sampler { wrap: [Wrap::Mirror, Wrap::Clamp], nearest: true },
        uv_set: 1,
        transform: Affine2::from_cols_array(&[0.0, 2.0, -3.0, 0.0, 0.25, 0.5]),
    };
    let unusual = Material {
        base_color: vec4(0.1, 0.2, 0.3, 0.4),
        base_color_texture: Some(Texture::new(0)),
        metalness: 0.5,
        roughness: 0.6,
        metallic_roughness_texture: Some(Texture::new(1)),
        normal_texture: Some(turned),
        normal_scale: 0.7,
        occlusion_texture: Some(turned.with_image(0)),
        occlusion_strength: 0.8,
        emissive: vec3(0.9, 1.1, 1.2),
        emissive_texture: Some(Texture { uv_set: 0, ..turned }),
        alpha: Alpha::Mask(0.35),
        two_sided: true,
        unlit: false,
        specular: 0.15,
        specular_texture: None,
        specular_color: vec3(1.3, 1.4, 1.6),
        specular_color_texture: Some(Texture { uv_set: 1, ..Texture::new(0) }),
        ior: 1.7,
        transmission: 0.45,
        reflectivity: 0.55,
        pattern_scale: 19.0,
    };
    let blended = Material { alpha: Alpha::Blend, unlit: true, ..unusual };
    vec![unusual, blended, Material { alpha: Alpha::Opaque, ..unusual }]
}

fn nodes() -> Vec<Node> {
    let at = |x| DAffine3::from_translation(DVec3::new(x, 1.0, -2.0));
    let node = |name: &str, parent| Node { name: name.into(), parent, ..Node::default() };
    let trs = Trs { translation: DVec3::Y, rotation: DQuat::IDENTITY, scale: -DVec3::ONE };
    vec![
        Node { transform: at(1e7), camera: Some(0), light: Some(0), ..node("wurzel ❤", None) },
        Node { mesh: Some(0), instances: Some(vec![at(3.0), at(6.0)]), ..node("rings", Some(0)) },
        Node { mesh: Some(1), skin: Some(0), weights: vec![0.5], ..node("bent", Some(4)) },
        Node { transform: trs.into(), trs: Some(trs), light: Some(1), ..node("elbow", Some(4)) },
        Node { mesh: Some(2), camera: Some(1), light: Some(2), ..node("", Some(0)) },
        Node { mesh: Some(3), ..node("nothing", None) },
    ]
}

/// A small model that uses every field of the format.
pub fn everything() -> Model {
    let mesh = |name: &str, mesh, materials| ModelMesh { name: name.into(), mesh, materials };
    let light = |kind, range| Light {
        kind,
        color: vec3(1.0, 0.5, 0.2),
        intensity: 7.0,
        range,
        casts_shadows: range.is_some(),
    };
    let channel = |node, interpolation, values| Channel {
        node,
        interpolation,
        times: vec![0.0, 0.5],
        values,
    };
    let turn = DQuat::from_vec4(Vec4::new(0.0, 0.0, 0.6, 0.8).as_dvec4());
    let channels = vec![
        channel(3, Interpolation::Linear, Keyframes::Rotation(vec![DQuat::IDENTITY, turn])),
        channel(1, Interpolation::Step, Keyframes::Translation(vec![DVec3::X, DVec3::Z])),
        channel(4, Interpolation::CubicSpline, Keyframes::Scale(vec![DVec3::ONE; 6])),
        channel(2, Interpolation::Linear, Keyframes::Weights(vec![0.0, 1.0])),
    ];
    let lenses = [
        Projection::Perspective { fov_y: 0.8, near: 0.1, far: Some(90.0) },
        Projection::Orthographic { height: 4.0, near: 0.2, far: 80.0 },
    ];
    Model {
        meshes: vec![
            mesh("ring", ring(12), vec![2]),
            mesh("laden", laden_ring(6), vec![0, 1]),
            mesh("dynamic", Mesh { dynamic: true, ..ring(3) }, vec![1]),
            mesh("empty", Mesh::default(), vec![0]),
        ],
        materials: materials(),
        images: vec![
            photograph(70, 59).into(),
            Image::from_fn(3, 2, |x, y| [x as u8, y as u8, 9, 77]).into(),
        ],
        nodes: nodes(),
        cameras: lenses.map(|projection| Camera { name: "eye".into(), projection }).into(),
        lights: vec![
            light(LightKind::Directional, None),
            light(LightKind::Point, Some(5.0)),
            light(LightKind::Spot { inner: 0.2, outer: 0.4 }, None),
        ],
        skins: vec![Skin { joints: vec![4, 3], inverse_binds: vec![DAffine3::IDENTITY; 2] }],
        animations: vec![Animation { name: "bend".into(), channels }],
    }
}

/// All but the geometry and the texels.
pub fn bare(model: &Model) -> Model {
    let mut bare = Model { images: Vec::new(), ..model.clone() };
    bare.meshes.iter_mut().for_each(|entry| entry.mesh = Mesh::default());
    bare
}

/// The peak signal-to-noise ratio, in decibels.
pub fn likeness(image: &Image, source: &Image) -> f64 {
    assert_eq!((image.width, image.height), (source.width, source.height));
    let squares =
        image.rgba.iter().zip(&source.rgba).map(|(&a, &b)| f64::from(a.abs_diff(b)).powi(2));
    10.0 * (255.0 * 255.0 * source.rgba.len() as f64 / squares.sum::<f64>()).log10()
}

//! Scenes of solid, alpha-tested and blended surfaces, for a camera and for lights.

use std::sync::LazyLock;

use driftengine_cull::{View, view::MAX_VIEWS};
use driftengine_model::{Alpha, Image, Material, Mesh, Model, Sampler, Texture, Wrap, shapes};
use fastrand::Rng;
use glam::{Affine2, DAffine3, DQuat, DVec3, UVec2, Vec2, Vec3, Vec4, uvec2, vec2, vec3};

use crate::{
    case::{Case, side_by_side},
    cases::{
        fans, flat_triangles, lenses, model, model_of, pixel_view, random_vector, random_view,
        scattered, vast_floors,
    },
};

const TINTS: [f32; 3] = [1.0, 0.7, 1.0];

/// Cases in which nothing is rounded but opacities, which are far from every threshold.
pub static EXACT: LazyLock<Vec<Case>> = LazyLock::new(|| exact(false));
pub static EXACT_LIGHTS: LazyLock<Vec<Case>> = LazyLock::new(|| exact(true));
/// Cases with textures, perspective, and triangles that the near and far planes cut.
pub static ROUNDED: LazyLock<Vec<Case>> = LazyLock::new(|| rounded(false));
pub static ROUNDED_LIGHTS: LazyLock<Vec<Case>> = LazyLock::new(|| rounded(true));

pub fn material(alpha: Alpha, opacity: f32, transmission: f32) -> Material {
    Material { alpha, base_color: Vec4::ONE.with_w(opacity), transmission, ..Material::default() }
}

/// Gives each vertex a colour's alpha and an opacity channel.
pub fn with_opacities(mut mesh: Mesh, opacities: impl IntoIterator<Item = [f32; 2]>) -> Mesh {
    let attributes =
        |[alpha, opacity]: [f32; 2]| (Vec4::ONE.with_w(alpha), vec3(0.0, 1.0, opacity));
    let (colors, channels) =
        opacities.into_iter().take(mesh.positions.len()).map(attributes).unzip();
    (mesh.colors, mesh.channels) = (Some(colors), Some(channels));
    mesh
}

/// An image whose alpha is noise.
pub fn noise(size: UVec2, random: &mut Rng) -> Image {
    Image::from_fn(size.x, size.y, |_, _| [255, 255, 255, random.u8(..)])
}

/// A model for each way of treating alpha. Each triangle has one opacity.
fn flat_models(size: UVec2, count: u32, reach: f32, random: &mut Rng) -> Vec<Model> {
    let mirror = DAffine3::from_translation(DVec3::X * f64::from(size.x - 1))
        * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    let materials = [
        material(Alpha::Opaque, 0.1, 0.0),
        material(Alpha::Mask(0.3), 0.9, 0.0),
        material(Alpha::Mask(0.55), 1.0, 0.0),
        material(Alpha::Mask(0.3), 0.9, 0.3),
        material(Alpha::Mask(f32::NAN), 0.0, 0.6),
        material(Alpha::Mask(-1.0), 0.0, 0.0),
        material(Alpha::Mask(0.0), 0.0, 0.0),
        material(Alpha::Blend, 0.9, 0.0),
        material(Alpha::Blend, 1.0, 0.3),
        material(Alpha::Opaque, 0.0, 1.0),
    ];
    let model = |material: Material| {
        let solid = material.alpha.cutoff().is_none() && material.alpha != Alpha::Blend;
        let mesh = flat_triangles(size, if solid { count / 8 } else { count }, reach, 0.5, random);
        let material = Material { two_sided: random.bool(), ..material };
        let mut fifths = |least| f32::from(random.u8(least..=5)) / 5.0;
        let opacities = (0..count).flat_map(|_| [[fifths(0), fifths(3)]; 3]);
        model_of(with_opacities(mesh, opacities), material, [DAffine3::IDENTITY, mirror])
    };
    materials.map(model).into()
}

fn exact(lights: bool) -> Vec<Case> {
    let (random, size) = (&mut Rng::with_seed(5), uvec2(97, 61));
    let view = |number: u32| {
        let sizes = [size, uvec2(33, 33), uvec2(1, 1), uvec2(3, 58), uvec2(64, 5)];
        pixel_view(sizes[number as usize % sizes.len()]).jittered(Vec2::splat(number as f32 / -4.0))
    };
    let views = |count: u32| match lights {
        true => side_by_side(&(0..count).map(view).collect::<Vec<_>>()),
        false => vec![view(0)],
    };
    let mut cases = Vec::new();
    for (name, count, reach, view_count) in [
        ("tiny", 300, 2.0, 5),
        ("middling", 40, 14.0, 5),
        ("large", 8, 90.0, 7),
        ("sparse", 8, 20.0, MAX_VIEWS),
    ] {
        let models = flat_models(size, count, reach, random);
        cases.push(Case::tinted(name, views(view_count), &models, &TINTS));
    }
    if lights {
        cases.push(Case::tinted("every size class", views(5), &fans(size, random), &[]));
    } else {
        let models = flat_models(UVec2::ONE, 24, 30.0, random);
        cases.push(Case::tinted("one pixel", vec![view(2)], &models, &TINTS));
    }
    cases
}

/// Two sets of UVs and opacities, which vary over every triangle.
fn dressed(mut mesh: Mesh, random: &mut Rng) -> Mesh {
    mesh.uvs = [0.4, 3.0].map(|scale| {
        let [u, v] = [(); 2].map(|()| random_vector(random) * scale);
        Some(mesh.positions.iter().map(|point| vec2(point.dot(u), point.dot(v))).collect())
    });
    with_opacities(mesh, std::iter::repeat_with(|| [(); 2].map(|()| 1.0 - random.f32() * 0.4)))
}

fn rounded(lights: bool) -> Vec<Case> {
    let random = &mut Rng::with_seed(6);
    let wraps = [[Wrap::Repeat; 2], [Wrap::Mirror, Wrap::Repeat], [Wrap::Clamp, Wrap::Mirror]];
    let mut cases = Vec::new();
    for (number, (lens, projection)) in lenses().into_iter().enumerate() {
        let mut floors = vast_floors();
        floors.positions.iter_mut().for_each(|point| *point /= 200.0);
        let meshes = [
            scattered(1500, Vec3::splat(0.08), random),
            scattered(12, Vec3::splat(2.0), random),
            shapes::torus_knot(60, 8),
            floors,
        ];
        let mut models =
            vec![model(scattered(20, Vec3::splat(0.5), random), false, [DAffine3::IDENTITY])];
        for (kind, mesh) in meshes.into_iter().enumerate() {
            let mesh = dressed(mesh, random);
            for material in [material(Alpha::Mask(0.3), 1.0, 0.0), material(Alpha::Blend, 0.9, 0.2)]
            {
                let texture = Texture {
                    image: 0,
                    sampler: Sampler {
                        wrap: wraps[random.usize(..3)],
                        nearest: random.u8(..4) == 0,
                    },
                    uv_set: ((number + kind) % 2) as u8,
                    transform: Affine2::from_scale_angle_translation(
                        vec2(1.5, -0.6),
                        random.f32() * 6.0,
                        vec2(0.3, 0.1),
                    ),
                };
                let material = Material {
                    base_color_texture: Some(texture),
                    two_sided: kind != 2,
                    ..material
                };
                let turn = DQuat::from_scaled_axis(random_vector(random).as_dvec3() * 3.0);
                let mut model = model_of(mesh.clone(), material, [DAffine3::from_quat(turn)]);
                model
                    .images
                    .push(noise([uvec2(7, 5), uvec2(64, 48)][random.usize(..2)], random).into());
                models.push(model);
            }
        }
        let mut views: Vec<View> = vec![random_view(projection, uvec2(151, 103), random)];
        if lights {
            views.extend(
                lenses()
                    .map(|(_, lens)| random_view(lens, UVec2::splat(random.u32(20..80)), random)),
            );
            views = side_by_side(&views);
        }
        cases.push(Case::tinted(lens, views, &models, &TINTS));
    }
    cases
}

//! Scenes to rasterise.

use std::{array::from_fn, f32::consts::TAU};

use driftengine_cull::View;
use driftengine_depth::{Camera, Projection};
use driftengine_model::{Material, Mesh, Model, shapes};
use driftengine_raster::layout::SUBPIXELS;
use fastrand::Rng;
use glam::{DAffine3, DMat4, DQuat, DVec3, UVec2, Vec2, Vec3, uvec2, vec2, vec3};

use crate::case::Case;

pub fn model(mesh: Mesh, two_sided: bool, places: impl IntoIterator<Item = DAffine3>) -> Model {
    model_of(mesh, Material { two_sided, ..Material::default() }, places)
}

pub fn model_of(
    mesh: Mesh,
    material: Material,
    places: impl IntoIterator<Item = DAffine3>,
) -> Model {
    let mut model = Model::from_mesh("case", mesh, material);
    model.nodes[0].instances = Some(places.into_iter().collect());
    model
}

pub fn soup(triangles: impl IntoIterator<Item = [Vec3; 3]>) -> Mesh {
    let positions: Vec<_> = triangles.into_iter().flatten().collect();
    let indices = (0..positions.len() as u32).collect();
    Mesh::new(positions, indices)
}

/// A view whose arithmetic is exact: a point is in the pixel at its x and -y, and z is its depth.
pub fn pixel_view(size: UVec2) -> View {
    let lens = Projection::Orthographic { height: size.y.into(), near: -1.0, far: 0.0 };
    let middle = ((size.as_dvec2() - 1.0) / 2.0).extend(0.0) * DVec3::new(1.0, -1.0, 0.0);
    View::new(&Camera::looking_at(middle, middle - DVec3::Z, lens), size, 0.0).unwrap()
}

/// The point that [`pixel_view`] sees at a place on the screen, rounded to the subpixel grid.
pub fn on_screen(pixel: Vec2, depth: f32) -> Vec3 {
    ((pixel * SUBPIXELS).round() / SUBPIXELS * vec2(1.0, -1.0)).extend(depth)
}

fn signed(random: &mut Rng) -> f32 {
    random.f32() * 2.0 - 1.0
}

/// Triangles that reach `reach` pixels from a point on the screen, with corners on multiples of
/// `grid`. Each lies flat at one of a few depths, so many tie.
pub fn flat_triangles(size: UVec2, count: u32, reach: f32, grid: f32, random: &mut Rng) -> Mesh {
    soup((0..count).map(|_| {
        let center = vec2(random.f32(), random.f32()) * size.as_vec2();
        let depth = f32::from(random.u8(1..=8)) / 8.0;
        from_fn(|_| {
            let corner = center + vec2(signed(random), signed(random)) * reach;
            on_screen((corner / grid).round() * grid, depth)
        })
    }))
}

/// Triangles a subpixel or two wide, and as long as the screen.
fn slivers(size: UVec2, random: &mut Rng) -> Mesh {
    soup((0..200).map(|_| {
        let [start, end] = from_fn(|_| (vec2(random.f32(), random.f32()) * size.as_vec2()).floor());
        let aside = vec2(signed(random), signed(random)) * 2.0 / SUBPIXELS;
        [start + aside, start - aside, end].map(|corner| on_screen(corner, 0.5))
    }))
}

/// Sloping squares whose sides are powers of two, so that dividing by an area is exact. Their
/// edges and diagonals run through pixel centres.
fn ramps(size: UVec2, random: &mut Rng) -> Mesh {
    soup((0..48).flat_map(|index| {
        let side = (1 << (index % 8)) as f32;
        let start = (vec2(random.f32(), random.f32()) * size.as_vec2() - side / 2.0).floor();
        let slope = Vec2::from(from_fn(|_| f32::from(random.i8(-3..=3)) / 16.0));
        let [a, b, c, d] = [Vec2::ZERO, Vec2::Y, Vec2::ONE, Vec2::X]
            .map(|corner| on_screen(start + corner * side, 0.5 + slope.dot(corner)));
        [[a, b, c], [a, c, d]]
    }))
}

/// Fans that just fit each size class, and that just do not.
pub fn fans(size: UVec2, random: &mut Rng) -> Vec<Model> {
    let fan = |spokes: u32| {
        let rim = (0..spokes).map(|at| Vec2::from_angle(-TAU * at as f32 / spokes as f32) * 14.0);
        let points = rim.chain([Vec2::ZERO]).map(|point| on_screen(point, 0.25));
        let indices = (0..spokes).flat_map(|at| [spokes, at, (at + 1) % spokes]);
        let places = (0..37).map(|_| {
            let center = vec2(random.f32(), random.f32()) * size.as_vec2();
            let depth = f32::from(random.u8(..4)) / 8.0;
            DAffine3::from_translation(on_screen(center.floor(), depth).into())
        });
        model(Mesh::new(points.collect(), indices.collect()), false, places)
    };
    [3, 15, 16, 31, 32, 63, 64, 127].map(fan).into()
}

/// Cases in which nothing is rounded, so that every device must give the same bits.
pub fn exact() -> Vec<Case> {
    let random = &mut Rng::with_seed(1);
    let mut cases = Vec::new();
    for size in [uvec2(97, 61), uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(1025, 3)] {
        let view = pixel_view(size);
        let fine = 1.0 / SUBPIXELS;
        let count = size.element_product().clamp(40, 1500);
        let meshes = [
            ("tiny", flat_triangles(size, count, 1.0, fine, random)),
            ("corners on pixel centres", flat_triangles(size, count / 4, 6.0, 1.0, random)),
            ("middling", flat_triangles(size, 150, 25.0, 0.5, random)),
            ("large", flat_triangles(size, 300, 150.0, 1.0, random)),
            ("huge", flat_triangles(size, 30, 6000.0, fine, random)),
            ("slivers", slivers(size, random)),
            ("ramps", ramps(size, random)),
        ];
        let mirror = DAffine3::from_translation(DVec3::X * f64::from(size.x - 1))
            * DAffine3::from_scale(DVec3::new(-1.0, 1.0, 1.0));
        for (name, mesh) in meshes {
            let one_sided = model(mesh.clone(), false, [DAffine3::IDENTITY, mirror]);
            cases.push(Case::new(&format!("{name}, one-sided and mirrored"), view, &[one_sided]));
            let two_sided = model(mesh, true, [DAffine3::IDENTITY]);
            cases.push(Case::new(&format!("{name}, two-sided"), view, &[two_sided]));
        }
        cases.push(Case::new("every size class", view, &fans(size, random)));
    }

    let view = pixel_view(uvec2(40, 30));
    let away = [DVec3::X * 200.0, DVec3::Y * 200.0, DVec3::X * 1e5, DVec3::Z];
    let places = away.into_iter().flat_map(|by| [by, -by]).map(DAffine3::from_translation);
    let mesh = flat_triangles(view.size, 100, 60.0, 1.0, random);
    cases.push(Case::new("out of view", view, &[model(mesh, true, places)]));
    cases
}

pub fn random_vector(random: &mut Rng) -> Vec3 {
    vec3(signed(random), signed(random), signed(random))
}

/// Two planes at right angles, so that no camera sees both edge on. They reach far past the screen.
pub fn vast_floors() -> Mesh {
    let floor = shapes::plane(Vec2::splat(2000.0), 3);
    let corners = |at: &[u32; 3]| at.map(|at| floor.positions[at as usize]);
    let triangles = floor.indices.as_chunks().0.iter().map(corners);
    soup(triangles.flat_map(|flat| [flat, flat.map(|point| vec3(point.y, point.z, point.x))]))
}

pub fn lenses() -> [(&'static str, Projection); 4] {
    let perspective = Projection::Perspective { fov_y: 1.1, near: 1.0, far: 4.0 };
    let reversed = DMat4::from_scale(DVec3::new(-1.0, 1.0, 1.0));
    [
        ("perspective", perspective),
        ("no far plane", Projection::perspective(1.1, 1e-3)),
        ("orthographic", Projection::Orthographic { height: 3.0, near: 1.0, far: 4.0 }),
        ("mirrored lens", Projection::Custom(reversed * perspective.clip_from_view(1.5).unwrap())),
    ]
}

/// A view of the origin from any side, at a distance that suits [`lenses`].
pub fn random_view(projection: Projection, size: UVec2, random: &mut Rng) -> View {
    let eye = random_vector(random).normalize().as_dvec3() * 2.5;
    View::new(&Camera::looking_at(eye, DVec3::ZERO, projection), size, 0.0).unwrap()
}

/// Triangles around the origin, with corners within `reach` of their centres.
pub fn scattered(count: u32, reach: Vec3, random: &mut Rng) -> Mesh {
    soup((0..count).map(|_| {
        let center = random_vector(random) * 2.0;
        from_fn(|_| center + random_vector(random) * reach)
    }))
}

/// Cases with perspective, turned instances, and triangles that the near and far planes cut.
pub fn rounded() -> Vec<Case> {
    let random = &mut Rng::with_seed(2);
    let mut cases = Vec::new();
    for (lens, projection) in lenses() {
        let view = random_view(projection, uvec2(151, 103), random);
        let meshes = [
            ("tiny", scattered(5000, Vec3::splat(0.05), random)),
            ("slivers", scattered(400, vec3(3.0, 0.02, 0.02), random)),
            ("large", scattered(60, Vec3::splat(2.0), random)),
            ("knot", shapes::torus_knot(120, 12)),
            ("vast floors", vast_floors()),
        ];
        for (name, mesh) in meshes {
            let places = [DVec3::ONE, DVec3::new(-1.5, 1.0, 0.7)].map(|scale| {
                let turn = DQuat::from_scaled_axis(random_vector(random).as_dvec3() * 3.0);
                DAffine3::from_scale_rotation_translation(scale, turn, DVec3::ZERO)
            });
            let models =
                [false, true].map(|both| model(mesh.clone(), both, [places[usize::from(both)]]));
            cases.push(Case::new(&format!("{name}, {lens}"), view, &models));
        }
    }
    cases
}

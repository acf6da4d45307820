//! What the levels of detail do to UVs, tangents and details.

use std::collections::HashMap;
use std::ops::{Add, Mul};

use driftengine_model::shapes;
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::atlas::Atlas;
use crate::cut::{self, Triangle};
use crate::{bake, meshes};

/// The error is measured at samples, so spots between them may be this many pixels out.
const ABOUT_A_PIXEL: f32 = 1.5;

fn blend<T: Mul<f32, Output = T> + Add<Output = T>>([a, b, c]: [T; 3], weights: Vec3) -> T {
    a * weights.x + b * weights.y + c * weights.z
}

/// A grid of places on each triangle, edges included.
fn places(triangles: &[Triangle]) -> impl Iterator<Item = (&Triangle, Vec3)> {
    let grid = (0..=6).flat_map(|u| (0..=6 - u).map(move |v| [u, v, 6 - u - v]));
    let weights = grid.map(|sixths| Vec3::from(sixths.map(|count| count as f32 / 6.0)));
    triangles.iter().flat_map(move |one| weights.clone().map(move |weights| (one, weights)))
}

/// The farthest that a texel is shown from its `home`.
fn slide(triangles: &[Triangle], home: impl Fn(Vec4) -> Vec3) -> f32 {
    let at = |(one, weights): (&Triangle, Vec3)| {
        home(blend(one.uvs, weights)).distance(blend(one.positions, weights))
    };
    places(triangles).map(at).fold(0.0, f32::max)
}

fn area(one: &Triangle) -> f32 {
    let [a, b, c] = one.positions;
    (b - a).cross(c - a).length() / 2.0
}

#[test]
fn an_atlas_slides_about_a_pixel_and_never_smears() {
    // From a few large islands to one for every quad.
    for (tiles, cells, most) in [(1, 64, 400), (8, 8, 1200), (48, 1, 9000)] {
        let atlas = Atlas::new(tiles, cells);
        let baked = bake(&atlas.mesh());
        for width in [600.0, 200.0, 60.0, 20.0, 6.0, 2.0] {
            let (pixel, cut) = (2.0 / width, cut::within(&baked, 2.0 / width));
            let slide = slide(&cut, |uvs| atlas.home(uvs.xy())) / pixel;
            assert!(slide <= ABOUT_A_PIXEL, "{tiles} tiles, {width} pixels: {slide}");
            assert!(cut::is_closed(&cut));
            for one in &cut {
                let cell = atlas.cell(one.uvs[0].xy()).unwrap();
                assert!(one.uvs.iter().all(|uvs| atlas.cell(uvs.xy()) == Some(cell)));
                assert!(one.tangents.iter().all(|tangent| tangent.w == Atlas::sign(cell)));
            }
        }
        let counts = [20.0, 1.0].map(|width| cut::within(&baked, 2.0 / width).len());
        assert!(counts[0] <= most && counts[1] <= 16, "{tiles} tiles: {counts:?}");
    }
}

#[test]
fn a_warp_on_a_flat_sheet_holds_detail_and_never_tears() {
    let mut mesh = shapes::plane(Vec2::splat(2.0), 120);
    // A shear, so that it can be undone exactly. Its two axes differ in density.
    let sway = |z: f32| 0.1 * (6.0 * z).sin();
    let warp = |at: &Vec3| Vec2::new((at.x + sway(at.z)) * 40.0, at.z);
    let home = |uv: Vec2| Vec3::new(uv.x / 40.0 - sway(uv.y), 0.0, uv.y);
    let stripe = |at: &Vec3| Vec2::new(at.x.abs(), 0.0);
    mesh.uvs = [
        Some(mesh.positions.iter().map(stripe).collect()),
        Some(mesh.positions.iter().map(warp).collect()),
    ];
    let baked = bake(&mesh);
    for (width, most) in [(1000.0, 600), (200.0, 200), (40.0, 100)] {
        let (pixel, cut) = (2.0 / width, cut::within(&baked, 2.0 / width));
        let slide = slide(&cut, |uvs| home(uvs.zw())) / pixel;
        assert!(slide <= ABOUT_A_PIXEL && cut.len() <= most, "{width}: {slide}, {}", cut.len());
        for (one, weights) in places(&cut) {
            let mirrored = blend(one.uvs, weights).x - blend(one.positions, weights).x.abs();
            assert!(mirrored.abs() <= ABOUT_A_PIXEL * pixel, "{width}: {}", mirrored / pixel);
        }
    }
    // Levels meet in this cut, and must agree on the UVs of every point.
    let mut seen = HashMap::new();
    for one in cut::seen_from(&baked, Vec3::new(1.0, 0.0, 1.0), 0.002) {
        for (position, uvs) in one.positions.into_iter().zip(one.uvs) {
            assert_eq!(*seen.entry(position.to_array().map(f32::to_bits)).or_insert(uvs), uvs);
        }
    }
}

#[test]
fn a_seam_within_one_island_stays_open() {
    let mut mesh = shapes::plane(Vec2::ONE, 96);
    mesh.uvs[0] = Some(mesh.positions.iter().map(|at| Vec2::new(at.x + 0.5, at.z)).collect());
    let tube = |uv: Vec2| Vec2::from_angle(uv.x.fract() * std::f32::consts::TAU).extend(4.0 * uv.y);
    mesh.positions = mesh.uvs[0].iter().flatten().map(|&uv| tube(uv)).collect();
    let baked = bake(&mesh);
    for pixel in [0.005, 0.02, 0.1, 0.3] {
        let cut = cut::within(&baked, pixel);
        let slide = slide(&cut, |uvs| tube(uvs.xy())) / pixel;
        assert!(slide <= ABOUT_A_PIXEL && cut.len() < 400, "{pixel}: {slide}, {}", cut.len());
    }
}

#[test]
fn a_palette_keeps_its_entries_and_their_borders() {
    let mut mesh = meshes::faceted(&shapes::plane(Vec2::splat(2.0), 100));
    let outside = |at: Vec3| at.x.abs().max(at.z.abs()) - 0.4;
    let entry = |at: Vec3| Vec2::splat(if outside(at) < 0.0 { 0.25 } else { 0.75 });
    let middles = mesh.positions.chunks(3).map(|corners| corners.iter().sum::<Vec3>() / 3.0);
    mesh.uvs[0] = Some(middles.flat_map(|middle| [entry(middle); 3]).collect());
    let baked = bake(&mesh);
    for pixel in [0.002, 0.02, 0.1] {
        let cut = cut::within(&baked, pixel);
        assert!(cut.len() < 400, "{pixel}: {}", cut.len());
        for (one, weights) in places(&cut) {
            let (at, uv) = (blend(one.positions, weights), one.uvs[0].xy());
            assert!(one.uvs == [one.uvs[0]; 3] && [0.25, 0.75].contains(&uv.x));
            assert!(uv == entry(at) || outside(at).abs() <= pixel, "{pixel}: {at}");
        }
    }
}

#[test]
fn thinned_leaves_keep_their_uvs_and_their_area() {
    let mut mesh = meshes::leaves(5000);
    // Each leaf shows one of four pictures, with gaps between them.
    let uvs = |leaf: u32| {
        [Vec2::ZERO, Vec2::X, Vec2::ONE, Vec2::Y].map(|uv| uv + Vec2::X * (2 * (leaf % 4)) as f32)
    };
    mesh.uvs[0] = Some((0..5000).flat_map(uvs).collect());
    let baked = bake(&mesh);
    let full: f32 = cut::within(&baked, 0.0).iter().map(area).sum();
    for width in [128.0, 32.0, 8.0] {
        let cut = cut::within(&baked, 2.0 / width);
        for one in &cut {
            let [a, b, c] = one.uvs.map(|uvs| uvs.xy());
            let picture = Vec2::X * 2.0 * (a.x / 2.0).floor();
            assert!([a, b, c].iter().all(|&uv| uv == uv.clamp(picture, picture + 1.0)));
            assert!((b - a).perp_dot(c - a) >= 0.25, "{width} pixels: {a} {b} {c}");
        }
        let share = cut.iter().map(area).sum::<f32>() / full;
        assert!((share - 1.0).abs() <= 0.15, "{width} pixels: {share}");
    }
    assert!(cut::within(&baked, 0.25).len() <= 1000);
}

#[test]
fn a_glowing_spot_stays_in_place() {
    let mut mesh = shapes::plane(Vec2::splat(2.0), 100);
    let outside = |at: Vec3| at.distance(Vec3::X * 0.3) - 0.2;
    mesh.emissive = Some(mesh.positions.iter().map(|&at| f32::from(outside(at) < 0.0)).collect());
    let baked = bake(&mesh);
    for pixel in [0.01, 0.03, 0.05, 0.08] {
        let cut = cut::within(&baked, pixel);
        assert!(cut.len() < 600, "{pixel}: {}", cut.len());
        for (one, weights) in places(&cut) {
            let glow = blend(one.details.map(|details| details.glow.w), weights);
            let distance = outside(blend(one.positions, weights));
            // The source's own edge is a ramp one cell wide.
            assert!((glow > 0.5) == (distance < 0.0) || distance.abs() <= pixel + 0.02);
        }
    }
}

#[test]
fn speckled_details_blur_to_their_mean() {
    let (mut mesh, mut random) = (shapes::sphere(6), fastrand::Rng::with_seed(1));
    mesh.roughness = Some(mesh.positions.iter().map(|_| random.f32()).collect());
    let cut = cut::within(&bake(&mesh), 0.1);
    let corners = cut.iter().flat_map(|one| one.details);
    let spread =
        corners.map(|details| (details.finish.y - 0.5).abs()).sum::<f32>() / (3 * cut.len()) as f32;
    assert!(cut.len() < 2000 && spread < 0.1, "{} triangles, {spread} from the mean", cut.len());
}

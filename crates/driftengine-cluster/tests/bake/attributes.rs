//! What becomes of UVs, tangents and details at full detail.

use std::collections::HashMap;

use driftengine_cluster::VertexDetails;
use driftengine_model::{Mesh, shapes};
use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::atlas::Atlas;
use crate::cut::{self, Triangle};
use crate::{bake, meshes};

/// Calls `check` with each corner of full detail and its source vertex. No two may coincide.
fn for_each_corner(mesh: &Mesh, mut check: impl FnMut(&Triangle, usize, usize)) {
    let baked = bake(mesh);
    let step = baked.clusters(0).next().unwrap().header.step();
    let key = |position: Vec3| (position / step).round().as_ivec3();
    let vertices: HashMap<_, _> = mesh.positions.iter().map(|&at| key(at)).zip(0..).collect();
    for one in cut::within(&baked, 0.0) {
        (0..3).for_each(|corner| check(&one, corner, vertices[&key(one.positions[corner])]));
    }
}

fn each<T>(mesh: &Mesh, mut value: impl FnMut() -> T) -> Option<Vec<T>> {
    Some(mesh.positions.iter().map(|_| value()).collect())
}

#[test]
fn uvs_keep_a_fraction_of_a_texel_and_agree_between_clusters() {
    // The last is quantised glTF, where a transform makes a sixteenth span the texture.
    let cases =
        [(1.0, 0.0, 16_384.0), (900.0, -7e3, 16_384.0), (6e4, 0.0, 4096.0), (0.06, 0.0, 262_144.0)];
    for (set, (scale, shift, texels)) in
        [0, 1].into_iter().flat_map(|set| cases.map(|case| (set, case)))
    {
        let mut mesh = shapes::sphere(3);
        let uvs: Vec<Vec2> =
            mesh.positions.iter().map(|at| at.truncate().abs() * scale + shift).collect();
        mesh.uvs[set] = Some(uvs.clone());
        let mut seen = HashMap::new();
        for_each_corner(&mesh, |one, corner, vertex| {
            let sets = [one.uvs[corner].xy(), one.uvs[corner].zw()];
            assert!(sets[set].abs_diff_eq(uvs[vertex], 0.125 / texels), "{scale}: {sets:?}");
            assert_eq!(sets[1 - set], Vec2::ZERO);
            assert_eq!(*seen.entry(vertex).or_insert(sets), sets);
        });
    }
}

#[test]
fn unusable_uvs_become_zero_and_spare_the_rest() {
    let mut mesh = shapes::sphere(1);
    let mut uvs = vec![Vec2::splat(0.3); mesh.positions.len()];
    for (uv, bad) in uvs.iter_mut().zip([f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30]) {
        uv.x = bad;
    }
    mesh.uvs[0] = Some(uvs);
    for_each_corner(&mesh, |one, corner, vertex| {
        let expected = Vec2::new(if vertex < 4 { 0.0 } else { 0.3 }, 0.3);
        assert!(one.uvs[corner].xy().abs_diff_eq(expected, 1e-5));
    });
}

/// Noise in everything also makes the largest clusters, which still have to fit in pages.
#[test]
fn every_attribute_at_once_reads_back() {
    let (mesh, mut random) = (meshes::leaves(2000), fastrand::Rng::with_seed(1));
    let mut four = || Vec4::from(std::array::from_fn(|_| random.f32()));
    let mut mesh = Mesh {
        colors: each(&mesh, &mut four),
        uvs: [each(&mesh, || four().xy()), each(&mesh, || four().xy() * 1000.0)],
        tangents: each(&mesh, || four() - 0.5),
        emissive: each(&mesh, || four().x * 500.0),
        emissive_colors: each(&mesh, || four().xyz()),
        specular: each(&mesh, || four().x),
        roughness: each(&mesh, || four().x),
        grain: each(&mesh, || four().x),
        relief: each(&mesh, || four().x),
        channels: each(&mesh, || four().xyz()),
        ..mesh
    };
    mesh.tangents.as_mut().unwrap()[..2].copy_from_slice(&[Vec4::ZERO, Vec4::NAN]);
    fn at<T: Copy>(values: &Option<Vec<T>>, vertex: usize) -> T {
        values.as_ref().unwrap()[vertex]
    }
    let near = |a: Vec4, b: Vec4| (a - b).abs().cmple(b / 2048.0 + 7e-5).all();
    for_each_corner(&mesh, |one, corner, vertex| {
        let uvs = (at(&mesh.uvs[0], vertex), at(&mesh.uvs[1], vertex));
        assert!(one.uvs[corner].abs_diff_eq(uvs.into(), 1e-5));
        let given = at(&mesh.tangents, vertex);
        let tangent = given.xyz().try_normalize().map_or(Vec4::W, |to| to.extend(given.w.signum()));
        assert!(one.tangents[corner].abs_diff_eq(tangent, 0.005));
        let VertexDetails { glow, finish, channels } = one.details[corner];
        let finishes = [&mesh.specular, &mesh.roughness, &mesh.grain, &mesh.relief];
        assert!(near(glow, at(&mesh.emissive_colors, vertex).extend(at(&mesh.emissive, vertex))));
        assert!(near(finish, finishes.map(|values| at(values, vertex)).into()));
        assert!(near(channels.extend(0.0), at(&mesh.channels, vertex).extend(0.0)));
    });
}

#[test]
fn what_is_absent_has_its_default_and_takes_no_memory() {
    let plain = shapes::sphere(3);
    let defaults = Mesh {
        uvs: [each(&plain, || Vec2::ZERO), None],
        tangents: each(&plain, || Vec4::ZERO),
        emissive: each(&plain, || 0.0),
        channels: each(&plain, || Vec3::new(0.0, 1.0, 1.0)),
        ..plain.clone()
    };
    assert!(bake(&defaults) == bake(&plain) && !bake(&plain).has_details());

    let rough = bake(&Mesh { roughness: each(&plain, || 0.25), ..plain.clone() });
    let finish = Vec4::new(-1.0, 0.25, 0.0, 0.0);
    let clusters = (0..rough.groups().len()).flat_map(|group| rough.clusters(group));
    let mut most = bake(&plain).bytes();
    for cluster in clusters {
        most += 2 * u64::from(cluster.header.vertices()) + 32;
        assert_eq!((cluster.uvs(2), cluster.tangent(2)), (Vec4::ZERO, Vec4::W));
        assert_eq!(cluster.details(2), VertexDetails { finish, ..VertexDetails::ABSENT });
    }
    assert!(rough.has_details() && rough.bytes() <= most, "{} of {most}", rough.bytes());
}

#[test]
fn seams_and_mirrored_tangents_survive_welding() {
    let atlas = Atlas::new(3, 8);
    for one in cut::within(&bake(&atlas.mesh()), 0.0) {
        let cell = atlas.cell(one.uvs[0].xy()).unwrap();
        for corner in 0..3 {
            let uv = one.uvs[corner].xy();
            assert_eq!((atlas.cell(uv), one.tangents[corner].w), (Some(cell), Atlas::sign(cell)));
            assert!(atlas.home(uv).distance(one.positions[corner]) < 2e-4);
        }
    }
}

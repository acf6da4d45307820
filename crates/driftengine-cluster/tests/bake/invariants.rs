//! What culling relies on, and properties over seeded random meshes.

use driftengine_cluster::layout::*;
use driftengine_cluster::{ClusterMesh, ClusterRef, VertexDetails};
use driftengine_model::{Mesh, MorphTarget, shapes};
use glam::{DVec3, Vec3, Vec4};
use proptest::prelude::*;

use crate::rig::{self, Rig};
use crate::{bake, cut, meshes};

pub fn check(mesh: &ClusterMesh) {
    let groups = mesh.groups();
    assert!(groups.is_sorted_by(|a, b| a.error >= b.error));
    assert!(groups.first().is_none_or(|root| root.error == f32::MAX));
    assert!(mesh.group_pages().is_sorted());
    assert!(mesh.pages().iter().all(|page| page.len() <= PAGE_BLOCKS as usize));
    assert_eq!(cut::within(mesh, 0.0).len() as u64, mesh.triangles());

    let mut least_own_error = f32::MAX;
    for (index, group) in groups.iter().enumerate() {
        assert!(group.error > 0.0 && (1..=MAX_GROUP_CLUSTERS).contains(&group.cluster_count()));
        for cluster in mesh.clusters(index) {
            let header = cluster.header;
            let sphere = (header.center(), header.radius);
            check_cluster(cluster, mesh);
            assert!(holds((group.center, group.radius), sphere));
            if header.finer_group == NO_GROUP {
                least_own_error = 0.0;
                continue;
            }
            let finer = groups[header.finer_group as usize];
            assert!(header.finer_group as usize > index && finer.error < f32::MAX);
            assert!(holds((group.center, group.radius), (finer.center, finer.radius)));
            assert!(holds((finer.center, finer.radius), sphere));
            least_own_error = least_own_error.min(finer.error);
        }
        assert_eq!(group.least_own_error, least_own_error);
    }
}

fn check_cluster(cluster: ClusterRef<'_>, mesh: &ClusterMesh) {
    let (header, bounds) = (cluster.header, mesh.bounds());
    assert!((1..=MAX_TRIANGLES).contains(&header.triangles()) && header.vertices() <= MAX_VERTICES);
    assert!(header.material_slot() < mesh.material_slots());
    assert!(holds((bounds.center, bounds.radius), (header.center(), header.radius)));
    for vertex in 0..header.vertices() {
        let (steps, position) = (cluster.grid_position(vertex), cluster.position(vertex));
        assert!(steps.abs().max_element() <= 1 << 24);
        assert!((steps - header.origin).as_uvec3().cmple(header.extent).all());
        assert!(holds((header.center(), header.radius), (position, 0.0)));
        assert_eq!(position, position.clamp(bounds.min, bounds.max));
        assert!(cluster.normal(vertex).is_normalized());
        let VertexDetails { glow, finish, channels } = cluster.details(vertex);
        assert!((cluster.uvs(vertex) + cluster.tangent(vertex) + glow + finish).is_finite());
        assert!(channels.is_finite());
    }
    let (axis, sine) = header.cone();
    for corners in (0..header.triangles()).map(|triangle| cluster.triangle(triangle)) {
        assert!(corners.iter().all(|&vertex| vertex < header.vertices()));
        let [a, b, c] = corners.map(|vertex| cluster.grid_position(vertex).as_dvec3());
        if let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|_| sine < 1.0) {
            assert!(normal.dot(axis.as_dvec3()) > 0.0);
            assert!(normal.cross(axis.as_dvec3()).length() <= f64::from(sine));
        }
    }
}

fn holds(outer: (Vec3, f32), inner: (Vec3, f32)) -> bool {
    DVec3::from(outer.0).distance(inner.0.into()) + f64::from(inner.1) <= f64::from(outer.1)
}

/// A closed mesh of any proportions, size and place, in stripes of materials and colours.
fn closed_mesh() -> impl Strategy<Value = Mesh> {
    let shape = prop_oneof![
        (3..240u32, 3..30u32).prop_map(|(segments, sides)| shapes::torus_knot(segments, sides)),
        (0..5u32).prop_map(|subdivisions| meshes::faceted(&shapes::sphere(subdivisions))),
        (2..32).prop_map(meshes::voxel_terrain),
    ];
    let style =
        ([0.05..1f32, 0.05..1.0, 0.05..1.0], -20..20, 0.0..100f32, 1..5usize, any::<bool>());
    (shape, style).prop_map(|(mut mesh, (stretch, exponent, shift, slots, colored))| {
        mesh.colors =
            colored.then(|| mesh.positions.iter().map(|at| at.abs().fract().extend(1.0)).collect());
        mesh.material_slots =
            Some((0..mesh.triangle_count()).map(|n| (n / 500 % slots) as u16).collect());
        for position in &mut mesh.positions {
            *position = (*position * Vec3::from(stretch) + shift) * 3f32.powi(exponent);
        }
        mesh
    })
}

/// Triangles joined at random, with repeated, coincident and unusable vertices.
fn soup() -> impl Strategy<Value = Mesh> {
    let coordinate = prop_oneof![
        40 => (-3..3).prop_map(|n| n as f32),
        40 => -3.0..3f32,
        1 => any::<u32>().prop_map(f32::from_bits),
    ];
    let positions =
        prop::collection::vec(prop::array::uniform3(coordinate).prop_map(Vec3::from), 1..200);
    (positions, prop::collection::vec((any::<[u32; 3]>(), 0..3u16), 0..400)).prop_map(
        |(positions, triangles)| {
            let indices = triangles
                .iter()
                .flat_map(|(corners, _)| corners.map(|n| n % positions.len() as u32));
            Mesh {
                material_slots: Some(triangles.iter().map(|&(_, slot)| slot).collect()),
                colors: Some(positions.iter().map(|at| at.extend(at.x)).collect()),
                uvs: [None, Some(positions.iter().map(|at| at.truncate()).collect())],
                tangents: Some(positions.iter().map(|at| at.extend(at.y)).collect()),
                emissive_colors: Some(positions.clone()),
                ..Mesh::new(positions.clone(), indices.collect())
            }
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig {
        max_shrink_iters: 32,
        ..driftengine_testkit::seeded(48)
    })]

    #[test]
    fn every_cut_is_closed(mesh in closed_mesh(), eye in [-1.0..1f32, -1.0..1.0, -1.0..1.0]) {
        let baked = bake(&mesh);
        let eye = baked.bounds().center + Vec3::from(eye) * baked.bounds().radius;
        for angle in [0.002, 0.02, 0.2, 2.0] {
            let uniform = cut::within(&baked, angle * baked.bounds().radius);
            for cut in [cut::seen_from(&baked, eye, angle), uniform] {
                prop_assert!(!cut.is_empty() && cut::is_closed(&cut));
            }
        }
    }

    #[test]
    fn full_detail_is_the_source_on_the_grid(mesh in closed_mesh()) {
        let baked = bake(&mesh);
        let step = baked.clusters(0).next().unwrap().header.step();
        let steps = |position: Vec3| position.to_array().map(|at| (at / step).round() as i32);
        let corners = mesh.indices.as_chunks::<3>().0.iter();
        let mut source: Vec<_> = (corners.zip(mesh.material_slots.as_ref().unwrap()))
            .map(|(corners, &slot)| (corners.map(|n| steps(mesh.positions[n as usize])), slot))
            .filter(|([a, b, c], _)| a != b && b != c && c != a)
            .collect();
        let full = cut::within(&baked, 0.0);
        let mut drawn: Vec<_> =
            full.iter().map(|one| (one.positions.map(steps), one.slot as u16)).collect();
        source.sort_unstable();
        drawn.sort_unstable();
        prop_assert!(source == drawn);
        let is_white = full.iter().all(|one| one.colors == [Vec4::ONE; 3]);
        prop_assert!(mesh.colors.is_some() || is_white);
    }

    #[test]
    fn any_soup_bakes_to_a_sound_graph(mesh in soup()) {
        let baked = bake(&mesh);
        prop_assert_eq!(cut::within(&baked, 1e30).is_empty(), baked.triangles() == 0);
    }

    #[test]
    fn any_soup_stays_within_its_posed_bounds(mut mesh in soup(), seed in any::<u64>()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let vertices = || 0..mesh.positions.len();
        let joints = vertices().map(|_| [rng.u16(..17), rng.u16(..3), 0, 16]).collect();
        let weights = vertices().map(|_| Vec4::from([(); 4].map(|()| f32::from(rng.u8(..3)))));
        (mesh.joints, mesh.weights) = (Some(joints), Some(weights.collect()));
        let positions = mesh.positions.iter().rev().map(|at| at.map(f32::sin)).collect();
        mesh.morph_targets = vec![MorphTarget { positions, normals: None }; 2];
        let mut rig = Rig::new(&mesh);
        // Some soups are as large as can be drawn already.
        prop_assume!(rig.baked.bounds().radius < 1e15);
        let bounds = rig.set_pose(&rig::wild(seed));
        rig.assert_within(bounds);
    }
}

//! The twins against brute force and ray casts, in `f64`.

use std::{cell::Cell, collections::BTreeSet, ops::RangeInclusive};

use driftengine_cluster::{
    ClusterRef,
    layout::{GROUP_BLOCKS, Group, NO_GROUP},
};
use driftengine_cull::{
    Phase, View,
    bounds::{OrientedBox, Seen},
    instance::Shape,
    layout::{BLENDS, CUTOUTS, DRAWS, Surfaces},
    lod::{faces_away, needs_detail},
    select::Selection,
};
use driftengine_depth::{Camera, Pyramid};
use driftengine_scene::CpuScene;
use fastrand::Rng;
use glam::{DAffine3, DMat4, DVec2, DVec3, DVec4, UVec2, Vec3, dvec2, uvec2};
use proptest::{prelude::*, test_runner::TestRunner};

use crate::{
    BORDERLINE, Tally,
    inputs::{self, CUBE, FAR_AWAY, KNOT, Placement},
};

/// One instance, and a camera that is anywhere from inside it to far off.
#[derive(Clone, Copy, Debug)]
struct Pose {
    copy: Placement,
    camera: Camera,
    distance: f64,
    seed: u64,
}

impl Pose {
    fn clip_from_mesh(&self, size: UVec2) -> DMat4 {
        let relative = DAffine3::from_translation(-self.camera.position) * self.copy.transform;
        self.camera.clip_from_relative(f64::from(size.x) / f64::from(size.y)).unwrap()
            * DMat4::from(relative)
    }
}

/// Runs `check` on many poses, and sums its counts of the times that it had something to check.
fn for_poses(cases: u32, meshes: RangeInclusive<usize>, check: impl Fn(Pose) -> usize) -> usize {
    let poses = (meshes, 0..4usize, -1.0..5.0f64, any::<bool>(), any::<u64>());
    let poses = poses.prop_map(|(mesh, lens, octave, far, seed)| {
        let (random, distance) = (&mut Rng::with_seed(seed), octave.exp2());
        let position = if far { FAR_AWAY } else { DVec3::ZERO } + inputs::point(random, 1.0);
        let camera =
            inputs::camera(random, position, distance, inputs::projections(distance)[lens]);
        Pose {
            copy: Placement::new(mesh, inputs::transform(random, position)),
            camera,
            distance,
            seed,
        }
    });
    let mut runner = TestRunner::new(driftengine_testkit::seeded(cases));
    let checked = Cell::new(0);
    let outcome = runner.run(&poses, |pose| {
        checked.set(checked.get() + check(pose));
        Ok(())
    });
    outcome.unwrap();
    checked.get()
}

const SIZE: UVec2 = uvec2(640, 360);

fn drawn(view: &View, scene: &CpuScene) -> Vec<u32> {
    let unread = Pyramid::build(&[0.0], UVec2::ONE);
    Selection::early(view, scene.data(), &unread).draws().map(|entry| entry.address).collect()
}

/// Every group of the scene's first instance.
fn groups(view: &View, scene: &CpuScene) -> Vec<Group> {
    let shape: Shape = scene.data().load(scene.data().place(view, 0).shape);
    (0..shape.group_count)
        .map(|index| scene.data().load(shape.groups + index * GROUP_BLOCKS))
        .collect()
}

fn is_in_frustum(clip: DVec4) -> bool {
    clip.x.abs().max(clip.y.abs()) <= clip.w && (0.0..=clip.w).contains(&clip.z)
}

#[test]
fn the_selection_is_the_cut_over_all_groups() {
    let checked = for_poses(400, KNOT..=CUBE, |pose| {
        let lod_error = [0.0, 0.25, 1.0, 8.0][pose.seed as usize % 4];
        let scene = inputs::scene([Placement { two_sided: [true; 2], ..pose.copy }]);
        // Sampled everywhere, so that only the frustum takes clusters from the cut.
        let view = View { sample_reach: 0.5, ..View::new(&pose.camera, SIZE, lod_error).unwrap() };
        let (placed, groups) = (scene.data().place(&view, 0), groups(&view, &scene));
        let list = drawn(&view, &scene);
        let mut selected: BTreeSet<_> = list.iter().collect();
        assert_eq!(selected.len(), list.len(), "a cluster is drawn twice");

        let clip = pose.clip_from_mesh(SIZE);
        let shape = scene.data().load(placed.shape);
        let needed = |group: &&Group| needs_detail(&view, &placed, &shape, group);
        for address in groups.iter().filter(needed).flat_map(Group::cluster_addresses) {
            let cluster = ClusterRef::new(&scene.pool, address);
            let finer = cluster.header.finer_group;
            let own = (finer != NO_GROUP).then(|| &groups[finer as usize]);
            if own.as_ref().is_some_and(needed) {
                continue;
            }
            let vertices = (0..cluster.header.vertices()).map(|vertex| cluster.position(vertex));
            let mut seen =
                vertices.map(|at| clip * at.as_dvec3().extend(1.0)).filter(|&at| is_in_frustum(at));
            let is_selected = selected.remove(&address);
            let Some(vertex) = seen.next() else { continue };
            assert!(is_selected, "cluster {address} is in the cut and in view");

            // How many pixels the vertex moves, to first order, if it is off by the cluster's error.
            let error = own.map_or(0.0, |group| f64::from(group.error));
            for axis in [clip.x_axis, clip.y_axis, clip.z_axis] {
                let moved = (axis - vertex * (axis.w / vertex.w)) / vertex.w * error;
                let pixels = (dvec2(moved.x, moved.y) * SIZE.as_dvec2() / 2.0).length();
                assert!(pixels <= f64::from(lod_error) * 1.0001, "off by {pixels} pixels");
            }
        }
        assert!(selected.is_empty(), "{selected:?} are not in the cut");
        list.len()
    });
    assert!(checked > 5000, "{checked}");
}

/// The nearest depth at which the line of sight through `ndc` is within `half` of the origin.
fn cast(box_from_clip: &DMat4, ndc: DVec2, half: DVec3) -> Option<f64> {
    let (far, step) = (*box_from_clip * ndc.extend(0.0).extend(1.0), box_from_clip.z_axis);
    let (mut low, mut high) = (0.0f64, 1.0f64);
    for (axis, side) in (0..3).flat_map(|axis| [(axis, 1.0), (axis, -1.0)]) {
        let inside = |point: DVec4| half[axis] * point.w - side * point[axis];
        let crossing = -inside(far) / inside(step);
        if inside(step) >= 0.0 { low = low.max(crossing) } else { high = high.min(crossing) }
    }
    (low <= high).then_some(high)
}

#[test]
fn a_culled_box_shows_at_no_sample() {
    let (outside, hidden) = (Cell::new(0), Cell::new(0));
    let hits = for_poses(4000, CUBE..=CUBE, |pose| {
        let random = &mut Rng::with_seed(!pose.seed);
        let size = uvec2(random.u32(1..40), random.u32(1..40));
        let sample_reach = f32::from(random.bool()) / 2.0;
        let view = View { sample_reach, ..View::new(&pose.camera, size, 1.0).unwrap() }
            .with_occlusion(None);
        let depth = inputs::tiled_depth(random, &pose.camera, &view, pose.distance);
        let center = inputs::point(random, pose.distance / 2.0).as_vec3();
        let half = inputs::point(random, pose.distance / 4.0).abs().as_vec3() * random.f32();
        let placed = inputs::scene([pose.copy]).data().place(&view, 0);
        let bounds = OrientedBox::new(placed.axes, placed.translation, center, half);
        let seen = bounds.test(&view, &Pyramid::build(&depth, size), Phase::Late);
        let footprint = bounds.footprint(&view, &view.screen_from_relative);
        outside.update(|count| count + u32::from(seen == Seen::Outside));
        hidden.update(|count| count + u32::from(seen == Seen::Hidden));

        let box_from_clip =
            (pose.clip_from_mesh(size) * DMat4::from_translation(center.as_dvec3())).inverse();
        let mut hits = 0;
        for (index, &drawn) in (0..).zip(&depth) {
            let pixel = uvec2(index % size.x, index / size.x);
            let sample =
                pixel.as_dvec2() + 0.5 + inputs::point(random, sample_reach.into()).truncate();
            let ndc = (sample / size.as_dvec2() * 2.0 - 1.0) * dvec2(1.0, -1.0);
            let Some(hit) = cast(&box_from_clip, ndc, half.as_dvec3()) else { continue };
            let footprint = footprint.expect("a ray hits the box");
            assert_eq!(pixel.clamp(footprint.low, footprint.high), pixel);
            assert!(hit <= footprint.nearest.into());
            assert!(seen == Seen::Visible || hit < drawn.into(), "{seen:?}, yet shows at {pixel}");
            hits += 1;
        }
        hits
    });
    assert!(
        hits > 10_000 && outside.get() > 100 && hidden.get() > 100,
        "{hits} {outside:?} {hidden:?}"
    );
}

#[test]
fn a_culled_cone_holds_no_front_face() {
    let culled = for_poses(200, KNOT..=CUBE, |Pose { copy, camera, .. }| {
        let (scene, view) = (inputs::scene([copy]), View::new(&camera, SIZE, 1.0).unwrap());
        let placed = scene.data().place(&view, 0);
        let relative = |at: Vec3| copy.transform.transform_point3(at.as_dvec3()) - camera.position;
        let is_perspective = camera.projection.clip_from_view(1.0).unwrap().w_axis.w == 0.0;
        let groups = groups(&view, &scene);
        let clusters = groups.iter().flat_map(Group::cluster_addresses);
        let clusters = clusters.map(|address| ClusterRef::new(&scene.pool, address));
        let mut culled = 0;
        for cluster in clusters.filter(|cluster| faces_away(&view, &placed, &cluster.header)) {
            for triangle in 0..cluster.header.triangles() {
                let [a, b, c] = cluster.triangle(triangle).map(|at| relative(cluster.position(at)));
                let outward = (b - a).cross(c - a) * copy.transform.matrix3.determinant().signum();
                let sight = if is_perspective { a } else { camera.rotation * DVec3::NEG_Z };
                assert!(outward.dot(sight) >= 0.0, "triangle {triangle} of {:?}", cluster.header);
            }
            culled += 1;
        }
        culled
    });
    assert!(culled > 1000, "{culled}");
}

#[test]
fn scaling_the_world_and_the_camera_alike_selects_the_same_clusters() {
    let tally = Cell::new(Tally::default());
    let checked = for_poses(200, KNOT..=CUBE, |Pose { copy, camera, distance, seed }| {
        let [small, plain, large] = [0.01, 1.0, 100.0].map(|scale| {
            let transform = DAffine3::from_mat3(copy.transform.matrix3 * scale);
            let position = (camera.position - copy.transform.translation) * scale;
            let projection = inputs::projections(distance * scale)[seed as usize % 4];
            let view = View::new(&Camera { position, projection, ..camera }, SIZE, 1.0).unwrap();
            drawn(&view, &inputs::scene([Placement { transform, ..copy }]))
        });
        let mut sum = tally.get();
        sum.same(small, plain.clone());
        sum.same(large, plain.clone());
        tally.set(sum);
        plain.len()
    });
    assert!(checked > 1000 && tally.get().share() <= BORDERLINE, "{tally:?}");
}

#[test]
fn materials_pick_the_queue_and_a_light_sees_both_sides() {
    let checked = for_poses(100, KNOT..=CUBE, |pose| {
        let view = View::new(&pose.camera, SIZE, 1.0).unwrap();
        let light = view.of_light(uvec2(5, 9), 2 * SIZE.x);
        let both_sides =
            drawn(&view, &inputs::scene([Placement { two_sided: [true; 2], ..pose.copy }]));
        for (kind, for_camera, for_light) in [
            (Surfaces::Solid, DRAWS..CUTOUTS, DRAWS..CUTOUTS),
            (Surfaces::Cutout, CUTOUTS..BLENDS, CUTOUTS..BLENDS),
            (Surfaces::Blended, BLENDS..BLENDS + 1, CUTOUTS..BLENDS),
        ] {
            let scene = inputs::scene([Placement { surfaces: [kind; 2], ..pose.copy }]);
            for (view, queues) in [(view, for_camera), (light, for_light)] {
                let selection =
                    Selection::early(&view, scene.data(), &Pyramid::build(&[0.0], UVec2::ONE));
                let queued: usize =
                    queues.map(|queue| selection.queues[queue as usize].len()).sum();
                assert_eq!(queued, selection.draws().count(), "{kind:?}");
            }
            let mut tally = Tally::default();
            tally.same(drawn(&light, &scene), both_sides.clone());
            assert_eq!(tally.wrong, 0, "{kind:?}");
        }
        both_sides.len() - drawn(&view, &inputs::scene([pose.copy])).len()
    });
    assert!(checked > 100, "only {checked} clusters faced away");
}

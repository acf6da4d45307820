//! The id texture, names and picking.

use driftengine_gpu::{
    Camera, Found, Hit, InstanceId, Settings, Show, Tier, Viewport,
    model::{Alpha, Material},
};
use glam::{DAffine3, DVec3, IVec2, UVec2, Vec4, dvec2, dvec3, ivec2, uvec2};

use crate::stage::{
    Stage, card, covering, looking, on_pixel, one, pixel_camera, pixels, placed, scaled, showing,
    unlit,
};

const SIZE: UVec2 = uvec2(40, 20);
/// On the second of [`stripes`].
const PIXEL: IVec2 = ivec2(12, 7);

fn flat() -> Settings {
    Settings { ids: true, ..showing(Show::Id, 0.0) }
}

/// Four cards, 8 pixels wide, from the left of [`pixel_camera`]'s picture.
fn stripes(tier: Tier) -> (Stage, Vec<InstanceId>) {
    let mut stage = Stage::dark(tier);
    let stripe = |left| covering(dvec2(left, 0.0), dvec2(left + 8.0, 20.0));
    let mut model = placed(card(), [0.0, 8.0, 16.0, 24.0].map(stripe));
    model.nodes[0].name = "stripe".into();
    let instances = stage.add(&model).instances;
    (stage, instances)
}

fn answer(stage: &Stage, viewport: &mut Viewport) -> Option<Found> {
    viewport.take_pick(stage.renderer.scene()).map(|pick| pick.found)
}

fn pick(stage: &mut Stage, viewport: &mut Viewport, camera: &Camera, pixel: IVec2) -> Found {
    viewport.pick(pixel);
    stage.frame(viewport, camera, SIZE);
    let pick = viewport.take_pick(stage.renderer.scene()).unwrap();
    assert_eq!(pick.pixel, pixel);
    pick.found
}

#[track_caller]
fn hit(found: Found) -> Hit {
    let Found::Surface(hit) = found else { panic!("found {found:?}") };
    hit
}

#[test]
fn ids_are_exact_and_hidden_instances_have_none() {
    for tier in Tier::ALL {
        let ((mut stage, instances), camera) = (stripes(tier), pixel_camera(SIZE));
        let mut ids = [7, u32::MAX, (1 << 24) + 1, 1 << 31, 0];
        for (&instance, id) in instances.iter().zip(ids) {
            stage.renderer.scene_mut().set_id(instance, id).unwrap();
        }
        let mut viewport = Viewport::new(flat());
        let found = hit(pick(&mut stage, &mut viewport, &camera, PIXEL));
        assert_eq!((found.instance, found.id, &*found.name), (instances[1], u32::MAX, "stripe"));
        assert!(found.position.distance(on_pixel(PIXEL.as_uvec2())) < 1e-3, "{found:?}");
        let expected =
            |ids: [u32; 5]| Vec::from_iter(pixels(SIZE).map(|at| ids[at.x as usize / 8]));
        assert_eq!(stage.read::<u32>(viewport.ids().unwrap()), expected(ids));

        stage.renderer.scene_mut().set_visible(instances[1], false).unwrap();
        ids[1] = 0;
        assert_eq!(pick(&mut stage, &mut viewport, &camera, PIXEL), Found::Nothing);
        assert_eq!(stage.read::<u32>(viewport.ids().unwrap()), expected(ids));

        stage.frame(&mut viewport, &camera, SIZE / 2);
        assert_eq!(stage.read::<u32>(viewport.ids().unwrap()).len(), 200);
        viewport.settings.ids = false;
        assert!(viewport.ids().is_none());
    }
}

#[test]
fn nothing_is_found_outside_the_picture_or_among_counts() {
    let ((mut stage, _), camera) = (stripes(Tier::Native), pixel_camera(SIZE));
    let mut viewport = Viewport::new(flat());
    // Counted along the rows, the first two would land on a stripe.
    for pixel in [ivec2(41, 3), ivec2(-20, 3), ivec2(3, 20), ivec2(3, -1), IVec2::MAX, IVec2::MIN] {
        assert_eq!(pick(&mut stage, &mut viewport, &camera, pixel), Found::Nothing, "{pixel}");
    }
    viewport.settings.show = Show::Overdraw;
    assert_eq!(pick(&mut stage, &mut viewport, &camera, PIXEL), Found::Nothing);
    assert!(viewport.ids().is_none());
}

#[test]
fn a_settled_picture_answers_far_from_the_origin() {
    let (mut stage, far) = (Stage::dark(Tier::Native), dvec3(6e8 + 0.3, -2e7, 1e9 + 0.7));
    stage.add(&placed(card(), [scaled(DVec3::splat(50.0), far)]));
    let camera = looking(far + dvec3(2.0, 1.0, 3.0), far);
    let mut viewport =
        Viewport::new(Settings { anti_aliasing: true, show: Show::Shaded, ..flat() });
    let settled = stage.whole_frame(&mut viewport, &camera, SIZE);

    viewport.pick(PIXEL);
    assert!(!viewport.is_settled(), "a loop that sleeps once settled would never hear back");
    stage.frame(&mut viewport, &camera, SIZE).assert_same(&settled, "after picking");
    assert!(viewport.is_settled());
    let position = hit(answer(&stage, &mut viewport).unwrap()).position;
    assert!((position.z - far.z).abs() < 1e-3, "{position} is off the card");
    let clip = camera.clip_from_relative(2.0).unwrap().project_point3(position - camera.position);
    let seen_at = (clip.truncate() * dvec2(0.5, -0.5) + 0.5) * SIZE.as_dvec2() - 0.5;
    assert!(seen_at.abs_diff_eq(PIXEL.as_dvec2(), 0.501), "{seen_at}");
    assert!(stage.read::<u32>(viewport.ids().unwrap()).iter().all(|&id| id == 1));
}

#[test]
fn a_question_outlives_a_dropped_frame_and_is_answered_once() {
    let ((mut stage, instances), camera) = (stripes(Tier::Native), pixel_camera(SIZE));
    let (mut viewport, target) = (Viewport::new(flat()), stage.float_target(SIZE));
    viewport.pick(PIXEL);
    let [dropped, first, second] = [0; 3].map(|_| {
        let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
        stage.renderer.render(&mut encoder, &mut viewport, &camera, &target).unwrap();
        encoder
    });
    drop(dropped);
    assert_eq!(answer(&stage, &mut viewport), None);
    let [first, second] = [first, second].map(|encoder| {
        driftengine_gpu::readback::submit_and_wait(&stage.gpu.device, &stage.gpu.queue, encoder)
            .unwrap();
        answer(&stage, &mut viewport)
    });
    assert_eq!((hit(first.unwrap()).instance, second), (instances[1], None));
}

#[test]
fn an_instance_that_took_the_slot_is_not_named() {
    let ((mut stage, instances), camera) = (stripes(Tier::Native), pixel_camera(SIZE));
    let mut viewport = Viewport::new(flat());
    viewport.pick(PIXEL);
    stage.frame(&mut viewport, &camera, SIZE);
    stage.renderer.scene_mut().remove_instance(instances[1]).unwrap();
    let heir = stage.add(&placed(card(), [covering(dvec2(8.0, 0.0), dvec2(16.0, 20.0))]));
    assert_eq!(answer(&stage, &mut viewport), Some(Found::Removed));

    let found = hit(pick(&mut stage, &mut viewport, &camera, PIXEL));
    assert_eq!((found.instance, found.id, &*found.name), (heir.instances[0], 2, "mesh"));
}

#[test]
fn each_camera_finds_its_own_nearest_surface_blended_or_not() {
    let mut stage = Stage::dark(Tier::Native);
    let glass = Material { alpha: Alpha::Blend, ..unlit(Vec4::splat(0.5)) };
    let sides = [(1.0, glass), (-1.0, unlit(Vec4::ONE))];
    let mut views = sides.map(|(z, material)| {
        let model = one(card(), material, scaled(dvec3(50.0, 50.0, z), DVec3::Z * z));
        let instance = stage.add(&model).instances[0];
        (instance, z, Viewport::new(flat()))
    });
    let mut encoder = stage.gpu.device.create_command_encoder(&Default::default());
    for (_, z, viewport) in &mut views {
        let (camera, target) =
            (looking(DVec3::Z * *z * 4.0, DVec3::ZERO), stage.float_target(SIZE));
        viewport.pick(PIXEL);
        stage.renderer.render(&mut encoder, viewport, &camera, &target).unwrap();
    }
    driftengine_gpu::readback::submit_and_wait(&stage.gpu.device, &stage.gpu.queue, encoder)
        .unwrap();
    for ((instance, z, viewport), id) in views.iter_mut().zip(1..) {
        let found = hit(answer(&stage, viewport).unwrap());
        assert!(found.instance == *instance && (found.position.z - *z).abs() < 1e-3, "{found:?}");
        assert!(stage.read::<u32>(viewport.ids().unwrap()).iter().all(|&found| found == id));
    }
}

#[test]
fn copies_share_their_nodes_name_until_they_are_renamed() {
    let mut stage = Stage::dark(Tier::Native);
    let added = stage.add(&placed(card(), [DAffine3::IDENTITY; 2]));
    let (scene, first, second) =
        (stage.renderer.scene_mut(), added.instances[0], added.instances[1]);
    assert!(std::ptr::eq(scene.name(first).unwrap(), scene.name(second).unwrap()));
    scene.set_name(first, "door").unwrap();
    assert_eq!([first, second].map(|instance| scene.name(instance).unwrap()), ["door", "mesh"]);

    scene.remove_instance(first).unwrap();
    let heir = scene.add_instance(added.meshes[0], &added.materials, DAffine3::IDENTITY).unwrap();
    assert!(scene.name(first).is_err() && scene.set_name(first, "ghost").is_err());
    assert_eq!(scene.name(heir).unwrap(), "");
}

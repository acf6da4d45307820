//! Scenes drawn from files, while their pages come and go.

use std::sync::Arc;

use driftengine_gpu::{
    Camera, ClusterMesh, GiSettings, RenderError, SceneError, Settings, Show, Tier, Viewport,
    model::{Alpha, Image, Material, Texture, shapes},
    wgpu,
};
use fastrand::Rng;
use glam::{DQuat, DVec3, Vec2, Vec4};

use crate::served::{Baked, ROCK, Service, rough_ball};
use crate::stage::*;

const FINE: f32 = 0.05;
/// An image that follows its preview lies elsewhere in the atlas, where coordinates round differently.
const ATLAS_ROUNDING: f32 = 1.0 / 256.0;

fn normals() -> Settings {
    showing(Show::Normal, FINE)
}

/// Close to the rock, from the side at this angle.
fn beside(angle: f64) -> Camera {
    looking(DQuat::from_rotation_y(angle) * DVec3::new(0.0, 0.3, 1.7), DVec3::ZERO)
}

fn streaming(tier: Tier, budget: Option<u64>) -> Stage {
    let mut stage = Stage::dark(tier);
    stage.renderer.scene_mut().set_geometry_budget(budget).unwrap();
    stage.stream(&ROCK, Service::Prompt);
    stage
}

fn resident(tier: Tier, baked: &Baked) -> Stage {
    let mut stage = Stage::dark(tier);
    stage.add(&baked.model);
    stage
}

/// The bytes that a view of the rock takes when there is room.
fn working_set(settings: Settings, camera: &Camera) -> u64 {
    let mut stage = streaming(Tier::Native, None);
    stage.still(settings, camera, SIZE);
    stage.renderer.scene().geometry_bytes()
}

#[test]
fn a_still_from_a_file_equals_its_sources_and_loads_only_what_it_shows() {
    let lit = Settings { lod_error: 0.3, anti_aliasing: true, ..sunny(DVec3::new(1.0, -1.0, 0.2)) };
    let unculled = Settings { occlusion: false, ..normals() };
    // On a two-sided outline, a front and a back face can tie in depth, and either may then win.
    let rock = Baked::new(placed(rough_ball(6), [glam::DAffine3::IDENTITY]));
    for tier in Tier::ALL {
        let mut source = resident(tier, &rock);
        let whole = source.renderer.scene().geometry_bytes();
        for (settings, camera, share) in [
            (normals(), looking(DVec3::Z * 1.3, DVec3::ZERO), 0.8),
            (unculled, beside(1.0), 1.0),
            (lit, looking(DVec3::X * 9.0, DVec3::ZERO), 0.8),
            (showing(Show::Depth, 1.0), looking(DVec3::X * 30.0, DVec3::ZERO), 0.05),
        ] {
            let mut stage = Stage::dark(tier);
            stage.stream(&rock, Service::Prompt);
            let picture = stage.still(settings, &camera, SIZE);
            picture.assert_same(&source.still(settings, &camera, SIZE), &format!("{tier:?}"));
            let bytes = stage.renderer.scene().geometry_bytes();
            assert!(bytes as f64 <= share * whole as f64, "{bytes} of {whole}");
        }
    }
}

#[test]
fn a_cold_start_is_coarse_but_closed_while_pages_arrive_late_and_out_of_order() {
    let (random, inside) = (&mut Rng::with_seed(1), looking(DVec3::Z * 0.1, DVec3::NEG_ONE));
    for tier in Tier::ALL {
        let expected = resident(tier, &ROCK).still(normals(), &inside, SIZE);
        let (mut stage, mut viewport) = (Stage::dark(tier), Viewport::new(normals()));
        stage.renderer.scene_mut().set_upload_budget(0);
        let (_, server) = stage.stream(&ROCK, Service::Late);
        let mut triangles = Vec::new();
        while !viewport.is_settled() {
            let picture = stage.frame(&mut viewport, &inside, SIZE);
            assert_eq!(picture.covered(), picture.pixels.len(), "frame {}", triangles.len());
            let scene = stage.renderer.scene();
            assert!(
                scene.last_upload().geometry <= scene.upload_budget() && triangles.len() < 2000
            );
            triangles.push(picture.stats.triangles);
            server.release(random.usize(..3), random);
        }
        stage.frame(&mut viewport, &inside, SIZE).assert_same(&expected, "settled");
        triangles.dedup();
        assert!(
            triangles.len() > 8 && triangles[0] * 20 < expected.stats.triangles,
            "{triangles:?}"
        );
    }
}

#[test]
fn half_the_working_set_settles_closed_and_then_reads_nothing() {
    let inside = looking(DVec3::Z * 0.1, DVec3::NEG_ONE);
    let jittered = Settings { lod_error: FINE, anti_aliasing: true, ..sunny(DVec3::NEG_ONE) };
    for settings in [normals(), jittered] {
        let budget = working_set(settings, &inside) / 2;
        let (mut stage, mut viewport) =
            (streaming(Tier::Native, Some(budget)), Viewport::new(settings));
        let settled = stage.whole_frame(&mut viewport, &inside, SIZE);
        assert!(settled.pixels.iter().all(|pixel| pixel.w == 1.0));
        let scene = stage.renderer.scene();
        let (loaded, bytes) = (scene.pages_loaded(), scene.geometry_bytes());
        assert!(scene.is_short_of_memory() && (budget * 3 / 4..=budget).contains(&bytes));
        for _ in 0..10 {
            stage.frame(&mut viewport, &inside, SIZE).assert_same(&settled, "a later frame");
        }
        assert_eq!(stage.renderer.scene().pages_loaded(), loaded);
    }
}

#[test]
fn a_flight_stays_in_its_budget_and_each_stop_equals_the_resident_picture() {
    let from_inside = |stop: u32| {
        let ahead = DQuat::from_rotation_y(f64::from(stop) * 1.3) * DVec3::Z;
        looking(ahead * 0.6, ahead)
    };
    let mut source = resident(Tier::Native, &ROCK);
    let budget = source.renderer.scene().geometry_bytes() * 3 / 4;
    let (mut stage, mut viewport) =
        (streaming(Tier::Native, Some(budget)), Viewport::new(normals()));
    let mut loaded = Vec::new();
    for stop in 0..10 {
        let camera = from_inside(stop);
        let first = stage.frame(&mut viewport, &camera, SIZE);
        assert_eq!(first.covered(), first.pixels.len());
        let picture = stage.whole_frame(&mut viewport, &camera, SIZE);
        picture.assert_same(&source.still(normals(), &camera, SIZE), &format!("stop {stop}"));
        assert!(stage.renderer.scene().geometry_bytes() <= budget);
        loaded.push(stage.renderer.scene().pages_loaded());
    }
    // The second time round, what was evicted is read again.
    assert!(loaded[9] > loaded[5], "{loaded:?}");
}

#[test]
fn two_viewports_each_get_their_pages() {
    let (mut stage, mut source) = (streaming(Tier::Native, None), resident(Tier::Native, &ROCK));
    let mut views = [0.0, 3.0].map(|angle| (Viewport::new(normals()), beside(angle), None));
    for frame in 0.. {
        for (viewport, camera, last) in &mut views {
            *last = Some(stage.frame(viewport, camera, SIZE));
        }
        assert!(frame < 2000);
        if views[0].0.is_settled() {
            break;
        }
    }
    let [(_, camera, last), (viewport, other, _)] = &mut views;
    last.take().unwrap().assert_same(&source.still(normals(), camera, SIZE), "the first");
    stage
        .whole_frame(viewport, other, SIZE)
        .assert_same(&source.still(normals(), other, SIZE), "the second");
}

#[test]
fn a_device_that_binds_four_mebibytes_evicts_pages_and_keeps_drawing() {
    const LIMIT: u64 = 4 << 20;
    let limits = wgpu::Limits { max_storage_buffer_binding_size: LIMIT, ..Default::default() };
    let mut stage = Stage::on(driftengine_testkit::gpu_with(Tier::Portable, limits));
    stage.renderer.set_environment(None);
    let (inside, settings) = (looking(DVec3::Z * 0.1, DVec3::NEG_ONE), normals());
    let mut viewport = Viewport::new(settings);
    let mut draw = |stage: &mut Stage| {
        let picture = stage.whole_frame(&mut viewport, &inside, SIZE);
        assert_eq!(picture.covered(), picture.pixels.len());
        picture
    };
    stage.stream(&ROCK, Service::Prompt);
    let expected = draw(&mut stage);

    let filler = Arc::new(ClusterMesh::bake(&shapes::sphere(3)).unwrap());
    let (mut fillers, scene) = (Vec::new(), stage.renderer.scene_mut());
    while scene.geometry_bytes() + 2 * filler.bytes() < LIMIT - LIMIT / 64 {
        fillers.push(scene.add_mesh(filler.clone()).unwrap());
    }
    draw(&mut stage).assert_same(&expected, "just under");

    let scene = stage.renderer.scene_mut();
    fillers.extend(std::iter::from_fn(|| scene.add_mesh(filler.clone()).ok()));
    while scene.add_material(&Material::default()).is_ok() {}
    assert!(LIMIT - scene.geometry_bytes() < 4096);
    assert!(draw(&mut stage).stats.triangles * 20 < expected.stats.triangles, "at the limit");

    let scene = stage.renderer.scene_mut();
    assert!(scene.is_short_of_memory());
    assert!(matches!(scene.add_mesh(filler.clone()), Err(SceneError::Full(_))));
    fillers.into_iter().for_each(|mesh| scene.remove_mesh(mesh).unwrap());
    draw(&mut stage).assert_same(&expected, "with room again");
}

#[test]
fn a_file_larger_than_the_binding_draws_and_one_that_cannot_fit_is_refused() {
    let limits = wgpu::Limits { max_storage_buffer_binding_size: 4 << 20, ..Default::default() };
    let mut stage = Stage::on(driftengine_testkit::gpu_with(Tier::Portable, limits));
    stage.renderer.set_environment(None);
    let copies: Vec<_> = (0..6).map(|_| stage.stream(&ROCK, Service::Prompt).0).collect();
    let picture =
        stage.still(showing(Show::Depth, 0.0), &looking(DVec3::Z * 4.0, DVec3::ZERO), SIZE);
    assert!(picture.covered() > 1000 && stage.renderer.scene().is_short_of_memory());

    copies.into_iter().for_each(|added| stage.remove(added));
    let scene = stage.renderer.scene_mut();
    scene.set_geometry_budget(Some(1000)).unwrap();
    let file =
        pollster::block_on(driftengine_gpu::file::DriftFile::open(ROCK.bytes.clone())).unwrap();
    let coarse = pollster::block_on(file.read_coarse()).unwrap();
    assert!(matches!(scene.add_file(&coarse), Err(SceneError::Full(_))));
    assert_eq!((scene.geometry_bytes(), scene.streams()), (0, false));
}

#[test]
fn a_read_that_fails_is_an_error_for_a_still_and_can_be_retried() {
    let (camera, target) = (beside(0.0), Stage::dark(Tier::Native).float_target(SIZE));
    let expected = resident(Tier::Native, &ROCK).still(normals(), &camera, SIZE);
    for (service, words) in [
        (Service::Down, "the line is down"),
        (Service::Corrupting, "is damaged"),
        (Service::Panicking, "gave no answer"),
    ] {
        let (mut stage, mut viewport) = (Stage::dark(Tier::Native), Viewport::new(normals()));
        let (_, server) = stage.stream(&ROCK, service);
        for part in ["the page table of mesh 0", "page "] {
            let error = stage.renderer.render_still(&mut viewport, &camera, &target).unwrap_err();
            let message = error.to_string();
            assert!(matches!(error, RenderError::Streaming(SceneError::File(_))));
            assert!(message.starts_with(part) && message.contains(words), "{message}");
            assert!(stage.frame(&mut viewport, &camera, SIZE).covered() > expected.covered() / 2);

            // A view of nothing withdraws the wishes, so that only the table is read again.
            stage.frame(&mut viewport, &looking(DVec3::Z * 5.0, DVec3::Z * 9.0), SIZE);
            stage.renderer.finish_loading().unwrap();
            server.set(Service::Prompt);
            stage.renderer.scene_mut().retry_streaming();
            stage.renderer.finish_loading().unwrap();
            server.set(service);
        }
        server.set(Service::Prompt);
        stage.whole_frame(&mut viewport, &camera, SIZE).assert_same(&expected, "retried");
    }
}

#[test]
fn files_come_and_go_while_their_pages_are_on_the_way() {
    let (random, camera) = (&mut Rng::with_seed(2), beside(0.0));
    let (mut stage, mut viewport) = (Stage::dark(Tier::Native), Viewport::new(normals()));
    let mut servers = Vec::new();
    for _ in 0..20 {
        let (added, server) = stage.stream(&ROCK, Service::Late);
        servers.push(server);
        for _ in 0..random.u32(..6) {
            stage.frame(&mut viewport, &camera, SIZE / 4);
            servers.iter().for_each(|server| server.release(random.usize(..9), random));
        }
        stage.remove(added);
        assert_eq!(stage.renderer.scene().geometry_bytes(), 0);
    }
    stage.stream(&ROCK, Service::Prompt);
    servers.iter().for_each(|server| server.set(Service::Prompt));
    let expected = resident(Tier::Native, &ROCK).still(normals(), &camera, SIZE);
    stage.whole_frame(&mut viewport, &camera, SIZE).assert_same(&expected, "at last");
}

#[test]
fn posed_instanced_and_textured_scenes_draw_as_their_sources_do() {
    let mut leafy = placed(rough_ball(5), field(5, 2.5));
    let mesh = &mut leafy.meshes[0].mesh;
    mesh.uvs[0] = Some(mesh.positions.iter().map(|at| Vec2::new(at.x, at.y)).collect());
    leafy.images =
        vec![Image::from_fn(200, 90, |x, y| [x as u8, y as u8, 99, (x * y) as u8]).into()];
    let texture = Some(Texture::new(0));
    leafy.materials[0] = Material {
        base_color_texture: texture,
        normal_texture: texture,
        alpha: Alpha::Mask(0.3),
        ..Material::default()
    };
    let camera = looking(DVec3::new(1.5, 2.0, 3.0), DVec3::Y);
    let settings = Settings { lod_error: 0.2, ..sunny(DVec3::NEG_ONE) };
    for baked in [shapes::character(20_000), leafy].map(Baked::new) {
        let [streamed, source] = [true, false].map(|streams| {
            let mut stage = Stage::dark(Tier::Native);
            let added = if streams {
                stage.stream(&baked, Service::Prompt).0
            } else {
                stage.add(&baked.model)
            };
            let scene = stage.renderer.scene_mut();
            scene.set_model_pose(&added, &baked.model.pose(Some((0, 0.3)))).unwrap();
            let names: Vec<_> =
                added.instances.iter().map(|&of| scene.name(of).unwrap().to_owned()).collect();
            let picture = stage.still(settings, &camera, SIZE);
            assert_eq!(stage.renderer.scene().pages_loaded() > 0, streams);
            (picture, names, stage.renderer.scene().texture_bytes())
        });
        let tolerance = if baked.model.images.is_empty() { 0.0 } else { ATLAS_ROUNDING };
        assert!(source.0.covered() > 500 && streamed.0.differences(&source.0, tolerance) == 0);
        assert_eq!((streamed.1, streamed.2), (source.1, source.2));
    }
}

/// A card that fills [`pixel_camera`]'s picture with red stripes.
fn striped() -> Baked {
    let material = Material { base_color_texture: Some(Texture::new(0)), ..unlit(Vec4::ONE) };
    let mut model = one(card(), material, covering(glam::DVec2::ZERO, SIZE.as_dvec2()));
    model.images =
        vec![Image::from_fn(256, 192, |x, _| [(x / 2 % 2 * 255) as u8, 0, 0, 255]).into()];
    Baked::new(model)
}

#[test]
fn a_damaged_image_is_an_error_for_a_still_and_can_be_retried() {
    let (baked, camera, settings) = (striped(), pixel_camera(SIZE), showing(Show::Albedo, 1.0));
    let (mut stage, mut viewport) = (Stage::dark(Tier::Native), Viewport::new(settings));
    let ((added, server), target) =
        (stage.stream(&baked, Service::Corrupting), stage.float_target(SIZE));
    let error = stage.renderer.render_still(&mut viewport, &camera, &target).unwrap_err();
    assert!(error.to_string().starts_with("image 0 is damaged"), "{error}");
    server.set(Service::Prompt);
    stage.renderer.scene_mut().retry_streaming();
    let expected = resident(Tier::Native, &baked).still(settings, &camera, SIZE);
    let retried = stage.whole_frame(&mut viewport, &camera, SIZE);
    assert_eq!(retried.differences(&expected, ATLAS_ROUNDING), 0);
    stage.remove(added);
    assert_eq!(stage.renderer.scene().texture_bytes(), 0);
}

#[test]
fn an_image_is_its_preview_until_all_of_it_is_uploaded_or_it_is_replaced() {
    let (baked, camera, settings) = (striped(), pixel_camera(SIZE), showing(Show::Albedo, 1.0));
    let expected = resident(Tier::Native, &baked).still(settings, &camera, SIZE);
    for replaced_at in [None, Some(0), Some(3)] {
        let (mut stage, mut viewport) = (Stage::dark(Tier::Native), Viewport::new(settings));
        stage.renderer.scene_mut().set_upload_budget(0);
        let (added, server) = stage.stream(&baked, Service::Late);
        let preview = stage.frame(&mut viewport, &camera, SIZE);
        preview.assert_matches(0.01, "the preview", |_| Some(Vec4::new(0.216, 0.0, 0.0, 1.0)));
        server.set(Service::Prompt);
        let mut uploads = 0;
        while !viewport.is_settled() && Some(uploads) != replaced_at {
            let picture = stage.frame(&mut viewport, &camera, SIZE);
            assert!(
                picture
                    .differences(&preview, 0.0)
                    .min(picture.differences(&expected, ATLAS_ROUNDING))
                    == 0
            );
            let scene = stage.renderer.scene();
            assert!(scene.last_upload().texels <= scene.upload_budget());
            uploads += u32::from(scene.last_upload().texels > 0);
        }
        if replaced_at.is_none() {
            let settled = stage.frame(&mut viewport, &camera, SIZE);
            assert_eq!(settled.differences(&expected, ATLAS_ROUNDING), 0);
            continue;
        }
        let green = Image::from_fn(1, 1, |_, _| [0, 255, 0, 255]);
        stage.renderer.scene_mut().set_image(added.images[0], green).unwrap();
        let picture = stage.whole_frame(&mut viewport, &camera, SIZE);
        picture.assert_matches(0.0, "replaced", |_| Some(Vec4::new(0.0, 1.0, 0.0, 1.0)));
        assert!(stage.renderer.scene().texture_bytes() < 100);
    }
}

#[test]
fn coplanar_surfaces_tie_the_same_way_wherever_their_pages_lie() {
    let mut mesh = rough_ball(4);
    let triangles = mesh.triangle_count();
    mesh.indices.extend_from_within(..);
    mesh.material_slots = Some((0..2 * triangles).map(|at| (at / triangles) as u16).collect());
    let mut model = placed(mesh, [glam::DAffine3::IDENTITY]);
    model.materials.push(unlit(Vec4::new(1.0, 0.0, 0.0, 1.0)));
    model.meshes[0].materials[1] = 1;
    let (baked, settings) = (Baked::new(model), showing(Show::Albedo, 0.0));
    let expected = resident(Tier::Native, &baked).still(settings, &beside(0.0), SIZE);
    let red = expected.pixels.iter().filter(|pixel| pixel.x == 1.0).count();
    assert!((1000..expected.covered() - 1000).contains(&red), "{red}");
    let mut stage = Stage::dark(Tier::Native);
    stage.stream(&baked, Service::Prompt);
    stage.still(settings, &beside(0.0), SIZE).assert_same(&expected, "streamed");
}

#[test]
fn the_gi_gets_the_pages_that_no_camera_sees() {
    let away = looking(DVec3::Z * 1.5, DVec3::Z * 9.0);
    let gi = Some(GiSettings { finest_voxel: Some(0.03), ..GiSettings::default() });
    let bytes = [Show::Normal, Show::Field]
        .map(|show| working_set(Settings { gi, ..showing(show, 1.0) }, &away));
    assert!(bytes[1] > 5 * bytes[0], "{bytes:?}");
    // Far too coarse for the camera's own wishes to bring what the field needs.
    let (settings, camera) = (Settings { gi, ..showing(Show::Field, 1000.0) }, beside(0.0));
    let expected = resident(Tier::Native, &ROCK).still(settings, &camera, SIZE);
    let picture = streaming(Tier::Native, None).still(settings, &camera, SIZE);
    assert!(expected.covered() > 1000 && picture.differences(&expected, 1e-3) == 0);
}

//! A deforming mesh draws as the same mesh posed on the CPU does.

use driftengine_gpu::{
    Camera, Settings, Show, Tier, Viewport,
    model::{Material, Mesh, Model, MorphTarget, shapes},
};
use driftengine_testkit::deforming::{Kind, STRIDE};
use glam::{DAffine3, DVec3, Mat2, Quat, Vec2, Vec3, Vec4, dvec3, vec2};

use crate::{
    cast::{Caster, ROUNDING_PIXELS},
    stage::{
        SIZE, Stage, floor, looking, one, pixel_camera, pixels, placed, showing, sunny, unlit,
    },
};

const HOME: DAffine3 = DAffine3::IDENTITY;
/// The last takes a knot six times its radius away.
const AMOUNTS: [f32; 4] = [0.0, 1.0, 2.5, 12.0];

/// Looks at where `amount` takes a knot, from `distance` or so.
fn following(amount: f32, distance: f64) -> Camera {
    let target = DVec3::X * f64::from(STRIDE * amount);
    looking(target + dvec3(0.1, 0.4, 1.0) * distance, target)
}

#[test]
fn every_kind_draws_as_if_posed_on_the_cpu_with_and_without_occlusion() {
    for (tier, kind) in Tier::ALL.into_iter().flat_map(|tier| Kind::ALL.map(|kind| (tier, kind))) {
        let mut stage = Stage::dark(tier);
        // The gale folds some triangles over, and rays hit their backs.
        let material = Material { two_sided: kind == Kind::Swaying, ..Material::default() };
        let added = kind.add(stage.renderer.scene_mut(), material, &[HOME]);
        let mut viewports = [true, false]
            .map(|occlusion| Viewport::new(Settings { occlusion, ..showing(Show::Depth, 0.0) }));
        for amount in AMOUNTS {
            kind.deform(stage.renderer.scene_mut(), &added, amount);
            let (camera, what) = (following(amount, 3.0), format!("{kind:?} {amount} {tier:?}"));
            let [with, without] =
                viewports.each_mut().map(|viewport| stage.whole_frame(viewport, &camera, SIZE));
            with.assert_same(&without, &what);
            let caster = Caster::new(&placed(kind.posed(amount), [HOME]), &camera, SIZE);
            caster.assert_within(ROUNDING_PIXELS, &with, &what);
        }
    }
}

#[test]
fn at_the_default_error_a_deformed_surface_stays_within_a_pixel() {
    let (error, mut simplified) = (Settings::default().lod_error, 0);
    for kind in Kind::ALL {
        let mut stage = Stage::dark(Tier::Native);
        let added = kind.add(stage.renderer.scene_mut(), Material::default(), &[HOME]);
        for (amount, distance) in AMOUNTS.into_iter().flat_map(|by| [(by, 3.0), (by, 14.0)]) {
            kind.deform(stage.renderer.scene_mut(), &added, amount);
            let (camera, what) = (following(amount, distance), format!("{kind:?} {amount}"));
            let [fine, coarse] =
                [0.0, error].map(|error| stage.still(showing(Show::Depth, error), &camera, SIZE));
            simplified += u32::from(amount > 0.0 && coarse.stats.triangles < fine.stats.triangles);
            let caster = Caster::new(&placed(kind.posed(amount), [HOME]), &camera, SIZE);
            caster.assert_within(error.into(), &coarse, &what);
        }
    }
    assert!(simplified >= 4, "only {simplified} deformed pictures are simplified");
}

#[test]
fn shadows_follow_the_deformation() {
    let (sun, red) = (sunny(dvec3(0.5, -1.0, 0.3)), unlit(Vec4::new(1.0, 0.0, 0.0, 1.0)));
    let mut ground = floor(30.0);
    ground.nodes[0].transform = DAffine3::from_translation(DVec3::Y * -1.6);
    for kind in Kind::ALL {
        let [mut stage, mut rigid] = [Tier::Native; 2].map(Stage::dark);
        stage.add(&ground);
        rigid.add(&ground);
        let added = kind.add(stage.renderer.scene_mut(), red, &[HOME]);
        let mut viewport = Viewport::new(sun);
        for amount in AMOUNTS {
            kind.deform(stage.renderer.scene_mut(), &added, amount);
            let (camera, posed) = (following(amount, 5.0), one(kind.posed(amount), red, HOME));
            let posed = rigid.add(&posed);
            let expected = rigid.still(sun, &camera, SIZE);
            rigid.remove(posed);
            let dark = expected.pixels.iter().filter(|at| at.w > 0.0 && at.x < 0.5).count();
            // The maps are fitted to the scene's bounds, which differ, so edges fall on other texels.
            let wrong = stage.whole_frame(&mut viewport, &camera, SIZE).differences(&expected, 0.5);
            assert!(dark > 50 && wrong * 10 < dark, "{kind:?} {amount}: {wrong} of {dark}");
        }
    }
}

#[test]
fn two_instances_of_a_mesh_have_their_own_poses() {
    let places = [-1.2, 1.2].map(|y| DAffine3::from_translation(DVec3::Y * y));
    for kind in [Kind::Skinned, Kind::Morphed] {
        let mut stage = Stage::dark(Tier::Native);
        let added = kind.add(stage.renderer.scene_mut(), Material::default(), &places);
        kind.deform(stage.renderer.scene_mut(), &added, 4.0);
        let [mut both, second] = [(4.0, places[0]), (2.0, places[1])]
            .map(|(amount, place)| placed(kind.posed(amount), [place]));
        both.meshes.extend(second.meshes);
        both.nodes.extend(second.nodes);
        both.nodes[1].mesh = Some(1);
        let camera = following(3.0, 6.0);
        let depth = stage.still(showing(Show::Depth, 0.0), &camera, SIZE);
        Caster::new(&both, &camera, SIZE).assert_within(ROUNDING_PIXELS, &depth, "two poses");
    }
}

#[test]
fn an_animated_model_has_the_normals_of_its_posed_mesh() {
    let model = shapes::character(4000);
    let (mut stage, camera) = (Stage::dark(Tier::Native), looking(dvec3(1.5, 1.2, 2.0), DVec3::Y));
    let added = stage.add(&model);
    for time in [None, Some(0.2), Some(0.7)] {
        let pose = model.pose(time.map(|time| (0, time)));
        if time.is_some() {
            stage.renderer.scene_mut().set_model_pose(&added, &pose).unwrap();
        }
        let figure = &pose.instances[0];
        let posed = model.meshes[0].mesh.posed(&figure.joints, &figure.morph_weights);
        let rigid: Model = one(posed, Material::default(), figure.transform);
        let [found, expected] = [&mut stage, &mut Stage::with(&rigid)]
            .map(|stage| stage.still(showing(Show::Normal, 0.0), &camera, SIZE));
        // Each is rounded to its own grid, which moves a few pixels across a silhouette.
        let (wrong, covered) = (found.differences(&expected, 0.02), expected.covered());
        assert!(covered > 500 && wrong * 100 < covered, "{time:?}: {wrong} of {covered}");
    }
}

#[test]
fn normals_that_nothing_turns_follow_their_triangles() {
    let camera = looking(DVec3::Z * 3.0, DVec3::ZERO);
    let turn = Quat::from_axis_angle(Vec3::new(1.0, 2.0, 3.0).normalize(), 2.5);
    for (flat_shaded, dynamic) in [(true, false), (false, false), (true, true), (false, true)] {
        let rest = Mesh { normals: None, flat_shaded, ..shapes::sphere(2) };
        // Only a flat normal is known exactly under a stretch.
        let stretch = Vec3::ONE.with_y(if flat_shaded { 0.6 } else { 1.0 });
        let positions: Vec<_> = rest.positions.iter().map(|&at| turn * at * stretch).collect();
        let deltas = positions.iter().zip(&rest.positions).map(|(to, from)| to - from).collect();
        let target = (!dynamic).then_some(MorphTarget { positions: deltas, normals: None });
        let mesh = Mesh { dynamic, morph_targets: Vec::from_iter(target), ..rest.clone() };
        let mut stage = Stage::dark(Tier::Native);
        let added = stage.add(&one(mesh, Material::default(), HOME));
        let scene = stage.renderer.scene_mut();
        if dynamic {
            scene.set_vertices(added.meshes[0], &positions, None).unwrap();
        } else {
            scene.set_pose(added.instances[0], &[], &[1.0]).unwrap();
        }
        let rigid = one(Mesh { positions, ..rest }, Material::default(), HOME);
        let [found, expected] = [&mut stage, &mut Stage::with(&rigid)]
            .map(|stage| stage.still(showing(Show::Normal, 0.0), &camera, SIZE));
        // Each is rounded to its own grid, which moves a few pixels across an edge.
        let (wrong, covered) = (found.differences(&expected, 0.02), expected.covered());
        let what = format!("flat {flat_shaded}, dynamic {dynamic}: {wrong} of {covered}");
        assert!(covered > 500 && wrong * 100 < covered, "{what}");
    }
}

#[test]
fn wind_moves_only_the_vertices_that_sway() {
    let (mut stage, camera) = (Stage::dark(Tier::Native), looking(DVec3::Z * 4.0, DVec3::ZERO));
    let added = Kind::Swaying.add(stage.renderer.scene_mut(), Material::default(), &[HOME]);
    let [calm, windy] = [0.0, 2.0].map(|amount| {
        Kind::Swaying.deform(stage.renderer.scene_mut(), &added, amount);
        stage.still(showing(Show::Depth, 0.0), &camera, SIZE)
    });
    windy
        .assert_matches(0.0, "below the middle", |at| (at.y > SIZE.y / 2 + 3).then(|| calm.at(at)));
    assert!(windy.differences(&calm, 0.01) > 200);
}

/// The step on the screen back to `before`, of the nearest point of `now` that lies over `point`.
fn step_back(now: &Mesh, before: &Mesh, point: Vec2) -> Option<Vec2> {
    let hits = now.indices.as_chunks().0.iter().filter_map(|corners: &[u32; 3]| {
        let [[a, b, c], old] = [now, before].map(|of| corners.map(|at| of.positions[at as usize]));
        let edges = Mat2::from_cols((b - a).truncate(), (c - a).truncate());
        let [u, v] = (edges.inverse() * (point - a.truncate())).to_array();
        let blend = |[a, b, c]: [Vec3; 3]| a + (b - a) * u + (c - a) * v;
        (u >= 0.0 && v >= 0.0 && u + v <= 1.0).then(|| (blend([a, b, c]), blend(old)))
    });
    let (now, before) = hits.max_by(|a, b| a.0.z.total_cmp(&b.0.z))?;
    Some((before - now).truncate() * vec2(1.0, -1.0))
}

#[test]
fn motion_leads_back_to_the_last_frames_pose() {
    const SCALE: f32 = 25.0;
    let camera = Camera { position: DVec3::Z * 100.0, ..pixel_camera(SIZE) };
    let place = DAffine3::from_scale(DVec3::splat(SCALE.into()));
    for kind in Kind::ALL {
        let mut stage = Stage::dark(Tier::Native);
        let added = kind.add(stage.renderer.scene_mut(), Material::default(), &[place]);
        let mut viewport = Viewport::new(Settings { outputs: true, ..showing(Show::Shaded, 0.0) });
        stage.whole_frame(&mut viewport, &camera, SIZE);
        for [last, amount] in [[0.0, 0.4], [0.4, 1.0], [1.0, 1.0], [1.0, 0.2]] {
            // A pose that is never drawn is not the previous one.
            for amount in [5.0, amount].into_iter().filter(|_| amount != last) {
                kind.deform(stage.renderer.scene_mut(), &added, amount);
            }
            stage.frame(&mut viewport, &camera, SIZE);
            let motion = stage.read::<Vec2>(&viewport.outputs().unwrap().motion);
            let (now, before) = (kind.posed(amount), kind.posed(last));
            let errors = pixels(SIZE).zip(motion).step_by(7).filter_map(|(pixel, found)| {
                let point = (pixel.as_vec2() + 0.5 - SIZE.as_vec2() / 2.0) * vec2(1.0, -1.0);
                Some(found.distance(step_back(&now, &before, point / SCALE)? * SCALE))
            });
            let errors: Vec<_> = errors.collect();
            // Snapping to subpixels may take a pixel across a silhouette.
            let wrong = errors.iter().filter(|&&error| error > 0.02).count();
            assert!(errors.len() > 60 && wrong <= 2, "{kind:?} to {amount}: {errors:?}");
        }
    }
}

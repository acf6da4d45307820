//! Shadows against a ray cast, and what must not change them.

use std::f64::consts::{FRAC_PI_2, PI};

use driftengine_gpu::{
    Camera, Projection, Settings, ShadowSettings, Show, Tier, Viewport,
    model::{Alpha, Image, Light, LightKind, Material, Model, Sampler, Texture, Wrap, shapes},
};
use glam::{DAffine3, DQuat, DVec2, DVec3, Vec3, Vec4, dvec3};

use crate::{
    cast::{Caster, disc},
    stage::{
        Picture, SIZE, Stage, card, field, floor, knot, looking, matte, one, placed, scaled,
        showing, sunny,
    },
    transforms::mirrored,
};

const SUN: DVec3 = dvec3(0.3, -1.0, 0.2);

/// A white floor whose top is `y = 0`, and boxes given by size and centre.
fn yard(boxes: &[(DVec3, DVec3)]) -> Model {
    let ground = (dvec3(16.0, 0.2, 16.0), DVec3::Y * -0.1);
    let places = [&ground].into_iter().chain(boxes).map(|&(size, centre)| scaled(size, centre));
    Model { materials: vec![matte(Vec4::ONE)], ..placed(shapes::cuboid(Vec3::ONE), places) }
}

/// Checks the floor wherever rays to the light agree for `reach` around, which leaves room for the
/// filter. `light` gives a point's light and its radiance if lit. Returns the dark points.
#[track_caller]
fn assert_as_cast(
    picture: &Picture,
    (model, camera): (&Model, &Camera),
    reach: f64,
    light: impl Fn(DVec3) -> (DVec3, f64),
) -> Vec<DVec3> {
    let caster = Caster::new(model, camera, SIZE);
    let casts: Vec<_> = disc(1.0 / 32.0).map(|offset| caster.distances(offset)).collect();
    let mut dark = Vec::new();
    let checked = picture.assert_matches(0.01, &format!("{camera:?}"), |pixel| {
        let index = (pixel.y * SIZE.x + pixel.x) as usize;
        let seen = |cast: &Vec<f64>| caster.point(pixel, cast[index]);
        let point = seen(casts.last()?);
        let on_floor = point.y.abs() < reach * 1e-6;
        (on_floor && casts.iter().all(|cast| seen(cast).distance(point) < reach)).then_some(())?;
        let mut rays = disc(reach).map(|offset| {
            let start = point + dvec3(offset.x, reach * 1e-3, offset.y);
            caster.is_blocked(start, light(start).0)
        });
        let blocked = rays.next()?;
        rays.all(|other| other == blocked).then_some(())?;
        dark.extend(blocked.then_some(point));
        Some(Vec3::splat(if blocked { 0.0 } else { light(point).1 as f32 }).extend(1.0))
    });
    assert!(checked > dark.len() + 500, "only {checked} pixels are checked");
    dark
}

fn sunlight(direction: DVec3) -> impl Fn(DVec3) -> (DVec3, f64) {
    move |point| (point - direction * 1e6, 1.0)
}

/// The last box is never seen, and its shadow is right in each frame of one viewport.
fn an_unseen_box_casts(boxes: &[(DVec3, DVec3)], sun: DVec3, cameras: &[Camera]) {
    let (model, (_, centre)) = (yard(boxes), boxes[boxes.len() - 1]);
    let shadow = centre - sun * centre.y / sun.y;
    let shadows = Some(ShadowSettings { resolution: 512, ..Default::default() });
    for tier in Tier::ALL {
        let (mut stage, mut found) = (Stage::dark(tier), 0);
        let unseen = *stage.add(&model).instances.last().unwrap();
        stage.renderer.scene_mut().set_id(unseen, 99).unwrap();
        let mut viewport = Viewport::new(Settings { shadows, ..sunny(sun) });
        for camera in cameras {
            let ids = stage.still(showing(Show::Id, 0.0), camera, SIZE);
            assert!(ids.pixels.iter().all(|id| id.x != 99.0), "the caster is seen");
            let picture = stage.frame(&mut viewport, camera, SIZE);
            let dark = assert_as_cast(&picture, (&model, camera), 0.5, sunlight(sun));
            found += usize::from(dark.iter().any(|point| point.distance(shadow) < 1.0));
        }
        assert!(found * 2 >= cameras.len(), "its shadow is in only {found} pictures");
    }
}

/// From one place, turned about the vertical by each of `yaws`.
fn turning<const N: usize>(eye: DVec3, target: DVec3, yaws: [f64; N]) -> [Camera; N] {
    yaws.map(|yaw| looking(eye, eye + DQuat::from_rotation_y(yaw) * (target - eye)))
}

#[test]
fn a_slab_200_metres_up_shades_the_ground() {
    let cameras = turning(dvec3(0.0, 4.0, 3.5), DVec3::ZERO, [0.0, 0.5, PI, -0.4, 2.0, 0.1]);
    an_unseen_box_casts(&[(dvec3(4.0, 0.3, 3.0), SUN * -200.0)], SUN, &cameras);
}

#[test]
fn a_caster_behind_the_camera_shades_what_is_in_front() {
    let sun = dvec3(0.0, -1.0, -1.2);
    let cameras = turning(dvec3(0.0, 3.0, 4.0), DVec3::ZERO, [0.0, 1.4, -0.3, -1.4, 0.4]);
    an_unseen_box_casts(&[(DVec3::splat(2.0), sun * -6.0)], sun, &cameras);
}

#[test]
fn a_caster_behind_a_wall_shades_what_is_beside_it() {
    let wall = (dvec3(4.0, 3.0, 0.2), dvec3(0.0, 1.5, -2.0));
    let hidden = (dvec3(1.5, 2.0, 2.5), dvec3(0.0, 1.5, -4.5));
    let cameras = turning(dvec3(0.0, 3.0, 5.0), dvec3(1.5, 0.0, -3.0), [0.0, 0.01, 1.0, -0.3]);
    an_unseen_box_casts(&[wall, hidden], dvec3(1.0, -0.35, 0.0), &cameras);
}

const CRATES: [(DVec3, DVec3); 2] =
    [(dvec3(2.0, 2.0, 2.0), dvec3(-2.0, 1.0, 0.0)), (dvec3(2.5, 0.1, 2.0), dvec3(2.0, 1.5, -1.0))];

#[test]
fn shadows_are_right_at_any_scale() {
    let sun = dvec3(0.5, -0.6, 0.6);
    for scale in [1e-3, 1.0, 1e3] {
        let (mut stage, mut model) = (Stage::dark(Tier::Native), yard(&CRATES));
        model.nodes[0].transform = DAffine3::from_scale(DVec3::splat(scale));
        stage.add(&model);
        let mut camera = looking(dvec3(1.0, 6.0, 7.0) * scale, DVec3::ZERO);
        camera.projection = Projection::perspective(0.8, 0.01 * scale);
        let picture = stage.still(sunny(sun), &camera, SIZE);
        assert!(assert_as_cast(&picture, (&model, &camera), 0.5 * scale, sunlight(sun)).len() > 50);
    }
}

#[test]
fn point_and_spot_lights_cast_shadows() {
    let (model, place) = (yard(&CRATES), dvec3(0.0, 4.0, -1.0));
    let camera = looking(dvec3(0.5, 9.0, 5.0), DVec3::ZERO);
    let down = DAffine3::from_rotation_translation(DQuat::from_rotation_x(-FRAC_PI_2), place);
    for kind in [LightKind::Point, LightKind::Spot { inner: 1.3, outer: 1.35 }] {
        let mut stage = Stage::dark(Tier::Portable);
        stage.add(&model);
        stage.renderer.scene_mut().add_light(&Light::new(kind, 50.0), down).unwrap();
        let shadows = Some(ShadowSettings { local_resolution: 256, ..Default::default() });
        let picture = stage.still(Settings { shadows, ..sunny(SUN) }, &camera, SIZE);
        let light = |point: DVec3| (place, 50.0 / PI * place.y / point.distance(place).powi(3));
        assert!(assert_as_cast(&picture, (&model, &camera), 0.6, light).len() > 200, "{kind:?}");
    }
}

#[test]
fn mirrored_instances_cast_the_shadows_of_mirrored_meshes() {
    let mut stage = Stage::dark(Tier::Native);
    stage.add(&floor(8.0));
    for scale in [dvec3(-1.0, 1.0, 1.0), dvec3(-1.0, -1.0, 1.0), DVec3::NEG_ONE] {
        let (turn, place) = (DQuat::from_rotation_x(1.2), DVec3::Y * 1.5);
        let posed = |scale| DAffine3::from_scale_rotation_translation(scale, turn, place);
        let models =
            [placed(knot(), [posed(scale)]), placed(mirrored(knot(), scale), [posed(DVec3::ONE)])];
        for distance in [1.0, 4.0] {
            let camera = looking(dvec3(2.0, 3.0, 3.0) * distance, DVec3::Y * 0.5);
            let [instance, mesh] = models.each_ref().map(|model| {
                let added = stage.add(model);
                let mut settings = sunny(SUN);
                // Mirrored meshes need not simplify alike.
                settings.shadows.iter_mut().for_each(|shadows| shadows.lod_error = 0.0);
                let picture = stage.still(settings, &camera, SIZE);
                let bare = stage.still(Settings { shadows: None, ..settings }, &camera, SIZE);
                assert!(picture.differences(&bare, 0.3) > 20, "there is no shadow");
                stage.remove(added);
                picture
            });
            // Rounding may carry a few pixel or texel centres across an edge.
            let different = instance.differences(&mesh, 0.02);
            assert!(different <= 8, "{scale} at {distance}: {different} pixels differ");
        }
    }
}

#[test]
fn neither_occlusion_culling_nor_earlier_frames_change_a_shadow() {
    for tier in Tier::ALL {
        let mut stage = Stage::dark(tier);
        stage.add(&floor(12.0));
        let raised = |at| DAffine3::from_translation(DVec3::Y) * at;
        let knots = stage.add(&placed(knot(), field(3, 2.0).map(raised))).instances;
        let roof = |x| scaled(dvec3(5.0, 0.2, 8.0), dvec3(x, 4.0, 0.0));
        let lid = stage.add(&placed(shapes::cuboid(Vec3::ONE), [roof(-3.0)]));
        let mut viewport = Viewport::new(Settings { lod_error: 1.0, ..sunny(SUN) });
        let mut last: Option<Picture> = None;
        let mut check = |stage: &mut Stage, eye: DVec3, what: &str| {
            let camera = looking(eye, DVec3::ZERO);
            let fresh =
                stage.still(Settings { occlusion: false, ..viewport.settings }, &camera, SIZE);
            for _ in 0..2 {
                stage.frame(&mut viewport, &camera, SIZE).assert_same(&fresh, what);
            }
            assert!(last.as_ref().is_none_or(|last| last.differences(&fresh, 0.01) > 0), "{what}");
            last = Some(fresh);
        };
        let eye = dvec3(-4.0, 3.0, -5.0);
        check(&mut stage, -eye.with_y(-3.0), "at first");
        check(&mut stage, eye, "a jump");
        stage.renderer.scene_mut().set_transform(lid.instances[0], roof(1.0)).unwrap();
        check(&mut stage, eye, "moving the roof");
        stage.remove(lid);
        check(&mut stage, eye, "removing the roof");
        stage.renderer.scene_mut().remove_instance(knots[4]).unwrap();
        check(&mut stage, eye, "removing a knot");
        let (lamp, at) = (Light::new(LightKind::Point, 30.0), DAffine3::from_translation);
        let light = stage.renderer.scene_mut().add_light(&lamp, at(DVec3::Y * 3.0)).unwrap();
        check(&mut stage, eye, "adding a lamp");
        stage.renderer.scene_mut().set_light(light, &lamp, at(dvec3(3.0, 2.5, 0.0))).unwrap();
        check(&mut stage, eye, "moving the lamp");
    }
}

#[test]
fn a_cut_out_casts_the_shadow_of_what_is_left() {
    let is_solid = |x: u32, y: u32| (x + 2 * y).is_multiple_of(3);
    let place = DAffine3::from_rotation_translation(DQuat::from_rotation_x(-FRAC_PI_2), SUN * -6.0)
        * DAffine3::from_scale(DVec3::splat(6.0));
    let sampler = Sampler { wrap: [Wrap::Clamp; 2], nearest: false };
    let base_color_texture = Some(Texture { sampler, ..Texture::new(0) });
    let material = Material { base_color_texture, alpha: Alpha::Mask(0.5), ..matte(Vec4::ONE) };
    let mut screen = one(card(), material, place);
    screen.images.push(
        Image::from_fn(192, 192, |x, y| [255 * u8::from(is_solid(x / 64, y / 64)); 4]).into(),
    );
    // The same, as boxes.
    let cells = (0..9).map(|at| (at % 3, at / 3)).filter(|&(x, y)| is_solid(x, y));
    let centre = |(x, y): (u32, u32)| (DVec2::new(x.into(), y.into()) - 1.0) * 2.0;
    let tile = |at: DVec2| (dvec3(2.0, 1e-3, 2.0), SUN * -6.0 + dvec3(at.x, 0.0, at.y));
    let tiles = yard(&cells.map(centre).map(tile).collect::<Vec<_>>());

    let camera = looking(dvec3(0.0, 5.0, 5.0), DVec3::ZERO);
    for tier in Tier::ALL {
        let mut stage = Stage::dark(tier);
        stage.add(&yard(&[]));
        stage.add(&screen);
        let picture = stage.still(sunny(SUN), &camera, SIZE);
        assert!(assert_as_cast(&picture, (&tiles, &camera), 0.4, sunlight(SUN)).len() > 200);
    }
}

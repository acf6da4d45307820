//! The GI on its own, against closed forms.

use driftengine_gi::{
    GiError, GiSettings, Surfaces,
    model::{Material, shapes},
};
use driftengine_pass::{
    texture,
    wgpu::{TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_testkit::{Tier, submit};
use glam::{DAffine3, DVec3, Vec2, Vec3, dvec3, uvec2};

use crate::{
    rig::{Drawn, Rig, SKY, mean},
    scenes::{Furniture, looking, matt},
};

#[test]
fn a_room_that_glows_with_1_and_has_an_albedo_of_four_fifths_settles_at_5() {
    let (mut rig, mut room) = (Rig::new(Tier::Portable), Furniture::default());
    let walls = Material { emissive: Vec3::ONE, two_sided: true, ..matt(0.8) };
    room.add(shapes::cuboid(Vec3::splat(4.0)), walls, &[DAffine3::from_rotation_y(0.4)]);
    room.put_in(&mut rig.illuminator.scene);
    let drawn = Drawn::new(&room, looking(dvec3(1.0, 0.5, 1.0), DVec3::NEG_ONE), uvec2(48, 32));
    let mut light = rig.light(&drawn, None);
    while rig.illuminator.gi().frames_left() > 0 {
        light = rig.light(&drawn, None);
    }
    for light in light {
        assert!(mean(&light).abs_diff_eq(Vec3::splat(5.0), 0.05), "{}", mean(&light));
        assert!(light.iter().all(|texel| (texel.x - 5.0).abs() < 0.5));
    }
}

#[test]
fn open_ground_is_lit_by_the_whole_sky_from_the_first_frame() {
    let (mut rig, mut ground) = (Rig::new(Tier::Portable), Furniture::default());
    ground.add(shapes::plane(Vec2::splat(9.0), 1), matt(0.5), &[DAffine3::IDENTITY]);
    ground.put_in(&mut rig.illuminator.scene);
    let drawn = Drawn::new(&ground, looking(dvec3(5.0, 2.0, 4.0), DVec3::ZERO), uvec2(33, 17));
    let [diffuse, _] = rig.light(&drawn, None);
    assert!(drawn.depth.contains(&0.0));
    for (light, &depth) in diffuse.iter().zip(&drawn.depth) {
        let expected = SKY.diffuse(Vec3::Y).extend(1.0) * f32::from(depth > 0.0);
        assert!(light.abs_diff_eq(expected, 0.005), "{light} is not {expected}");
    }
}

#[test]
fn a_frame_that_is_dropped_or_recorded_twice_builds_nothing() {
    let (mut rig, mut ground) = (Rig::new(Tier::Portable), Furniture::default());
    ground.add(shapes::plane(Vec2::splat(9.0), 1), matt(0.5), &[DAffine3::IDENTITY]);
    ground.put_in(&mut rig.illuminator.scene);
    let drawn = Drawn::new(&ground, looking(dvec3(5.0, 2.0, 4.0), DVec3::ZERO), uvec2(4, 4));
    let (depth, normal) =
        (&rig.upload(drawn.size, &drawn.depth), &rig.upload(drawn.size, &drawn.normal));
    let surfaces =
        Surfaces { camera: &drawn.camera, jitter: Vec2::ZERO, depth, normal, last_frame: None };
    let mut dropped = rig.gpu.device.create_command_encoder(&Default::default());
    rig.illuminator.record(&mut dropped, &surfaces).unwrap();
    let first = rig.illuminator.gi().frame().cascades;
    assert!(matches!(
        rig.illuminator.record(&mut dropped, &surfaces),
        Err(GiError::RecordedTwice(_))
    ));
    drop(dropped);
    rig.light(&drawn, None);
    let frame = rig.illuminator.gi().frame();
    assert_eq!((frame.number, frame.cascades), (1, first));
}

#[test]
fn unusable_textures_and_settings_are_refused_by_name() {
    let Rig { gpu, mut illuminator } = Rig::new(Tier::Portable);
    let make = |side, format, usage| texture(&gpu.device, "given", [side, 4], format, usage);
    let depth = make(4, Format::Depth24PlusStencil8, Usage::TEXTURE_BINDING);
    let camera = &looking(DVec3::ZERO, DVec3::X);
    let mut refusal = |normal, settings| {
        let surfaces = Surfaces {
            camera,
            jitter: Vec2::ZERO,
            depth: &depth,
            normal: &normal,
            last_frame: None,
        };
        illuminator.settings = settings;
        submit(&gpu, |encoder| illuminator.record(encoder, &surfaces).err())
    };
    let (good, usual) =
        (make(4, Format::Rgba16Float, Usage::TEXTURE_BINDING), GiSettings::default());
    for (normal, cause) in [
        (make(5, Format::Rgba16Float, Usage::TEXTURE_BINDING), "as large as"),
        (make(4, Format::Rgba8Uint, Usage::TEXTURE_BINDING), "floats"),
        (make(4, Format::Rgba16Float, Usage::COPY_DST), "TEXTURE_BINDING"),
    ] {
        let message = refusal(normal, usual).unwrap().to_string();
        assert!(message.contains("normal") && message.contains(cause), "{message}");
    }
    let stride = GiSettings { stride: Some(0), ..usual };
    assert!(matches!(refusal(good.clone(), stride), Some(GiError::Stride(0))));
    let voxel = GiSettings { finest_voxel: Some(f32::NAN), ..usual };
    assert!(matches!(refusal(good.clone(), voxel), Some(GiError::Voxel(_))));
    assert!(refusal(good, usual).is_none());
}

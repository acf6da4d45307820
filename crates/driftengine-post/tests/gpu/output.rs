use driftengine_pass::{
    Recorder, Timer, texture,
    wgpu::{self, TextureFormat as Format, TextureUsages as Usage},
};
use driftengine_post::{
    Exposure, PictureFormat, PostError, PostInputs, Sample, Settings, SettingsError, TargetError,
};
use driftengine_testkit::{Tier, submit};
use glam::{UVec2, Vec3, Vec4, uvec2, vec4};

use crate::rig::{Rig, manual, surface, worst};

#[test]
fn the_background_is_neither_exposed_nor_tone_mapped() {
    let background = vec4(1.0, 0.5, 0.0, 0.5);
    let settings = Settings { exposure: Exposure::Manual(0.01), background, ..manual() };
    // The veil shows as 0.25 once it is exposed and the tone mapper has taken off 0.04.
    let veil = vec4(29.0, 29.0, 29.0, 1.0) * 0.5;
    let cases = [
        (Format::Rgba8Unorm, Vec4::ZERO, vec4(255.0, 187.5, 0.0, 127.5) / 255.0),
        (Format::Rgba8Unorm, veil, vec4(187.5, 156.2, 113.5, 191.3) / 255.0),
        (Format::Rgba32Float, Vec4::ZERO, vec4(0.5, 0.25, 0.0, 0.5)),
        (Format::Rgba32Float, veil, vec4(14.75, 14.625, 14.5, 0.75)),
        (Format::Rgba16Float, vec4(1e9, 2.0, 0.0, 1.0), vec4(65504.0, 2.0, 0.0, 1.0)),
    ];
    for (format, color, expected) in cases {
        let scene = |_| Sample { color, ..Sample::default() };
        let picture = Rig::new(UVec2::ONE, format).frame(&settings, true, scene);
        assert!(worst(&picture, &[expected]) < 1.0 / 255.0, "{format:?}: {picture:?}");
    }
}

#[test]
fn one_view_serves_changing_targets() {
    let mut rig = Rig::new(UVec2::ONE, Format::Rgba8Unorm);
    let scene = |place: glam::Vec2| surface(place.extend(0.0) / 9.0 + Vec3::Z, 0.5);
    let targets = [(3, Format::Bgra8Unorm), (9, Format::Bgra8Unorm), (9, Format::Rgba8UnormSrgb)];
    for (width, format) in targets {
        let size = uvec2(width, 5);
        rig.target = Rig::on(Tier::Portable, size, format, Usage::RENDER_ATTACHMENT).target;
        let expected = Rig::new(size, Format::Rgba8Unorm).settle(&manual(), scene);
        assert!(worst(&rig.settle(&manual(), scene), &expected) < 1.5 / 255.0, "{format:?}");
    }
}

#[test]
fn unsuitable_targets_are_refused() {
    let device = driftengine_testkit::gpu(Tier::Portable).device;
    let refusal = |format, usage| PictureFormat::of(&texture(&device, "", [2, 2], format, usage));
    let drawn = Usage::RENDER_ATTACHMENT;
    assert_eq!(refusal(Format::R8Unorm, drawn), Err(TargetError::Format(Format::R8Unorm)));
    for (format, has, needs) in [
        (Format::Rgba32Float, drawn, "STORAGE_BINDING"),
        (Format::Bgra8Unorm, Usage::COPY_DST, "RENDER_ATTACHMENT"),
    ] {
        assert_eq!(refusal(format, has), Err(TargetError::Usage(format, needs)));
    }
    let layered = device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: 2, height: 2, depth_or_array_layers: 2 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: Format::Rgba8Unorm,
        usage: drawn,
        view_formats: &[],
    });
    assert_eq!(PictureFormat::of(&layered), Err(TargetError::Shape));
}

#[test]
fn settings_out_of_range_are_refused() {
    let rig = Rig::new(UVec2::ONE, Format::Rgba8Unorm);
    for bad in [f32::NAN, -1.0] {
        for (settings, error) in [
            (Settings { exposure: Exposure::Manual(bad), ..manual() }, SettingsError::Exposure),
            (Settings { background: Vec4::W.with_y(bad), ..manual() }, SettingsError::Background),
            (Settings { time_step: bad, ..manual() }, SettingsError::TimeStep),
        ] {
            assert_eq!(rig.post.plan(&settings, &rig.target, true), Err(error.into()));
        }
    }
}

#[test]
fn unsuitable_inputs_are_refused() {
    let Rig { gpu, pass, mut post, target } = Rig::new(UVec2::ONE, Format::Rgba8Unorm);
    let plan = post.plan(&manual(), &target, true).unwrap();
    let make = |side, format, usage| texture(&gpu.device, "input", [side; 2], format, usage);
    let color = &make(1, Format::Rgba32Float, Usage::TEXTURE_BINDING);
    let mut record = |depth: Option<wgpu::Texture>, target: &wgpu::Texture| {
        let inputs = PostInputs { color, depth: depth.as_ref(), motion: None };
        let mut timer = Timer::default();
        submit(&gpu, |encoder| {
            let recorder = &mut Recorder::new(encoder, &mut timer);
            pass.record(&gpu.queue, recorder, &mut post, &plan, inputs, target)
        })
    };
    for depth in [
        None,
        Some(make(2, Format::R32Float, Usage::TEXTURE_BINDING)),
        Some(make(1, Format::R32Uint, Usage::TEXTURE_BINDING)),
        Some(make(1, Format::R32Float, Usage::COPY_DST)),
    ] {
        assert_eq!(record(depth, &target), Err(PostError::Input("depths", Format::R32Float)));
    }
    let larger = make(2, Format::Rgba8Unorm, Usage::STORAGE_BINDING);
    assert_eq!(record(None, &larger), Err(PostError::OtherTarget));
    assert_eq!(post.plan(&manual(), &target, true), Ok(plan));
}

use driftengine_pass::wgpu::TextureFormat as Format;
use driftengine_post::{Exposure, Sample, Settings};
use glam::{UVec2, Vec2, Vec3, Vec4, uvec2, vec3, vec4};

use crate::rig::{Rig, manual, pixels, save, surface, worst};

const SIZE: UVec2 = uvec2(64, 48);

/// Where the slanted edge of [`wedge`] crosses a column. It crosses no row's border.
fn edge(x: f32) -> f32 {
    20.0 + x / 64.0
}

fn wedge(inside: Sample, outside: Sample) -> impl Fn(Vec2) -> Sample {
    move |place| if place.y < edge(place.x) { inside } else { outside }
}

/// The exact share of each pixel that is inside the wedge.
fn coverage() -> impl Iterator<Item = f32> {
    pixels(SIZE).map(|pixel| (edge(pixel.x as f32 + 0.5) - pixel.y as f32).clamp(0.0, 1.0))
}

#[test]
fn a_linear_still_is_the_box_filtered_scene() {
    let (bright, dark) = (surface(Vec3::splat(1e9), 0.5), surface(Vec3::splat(1e-6), 0.1));
    let picture = Rig::new(SIZE, Format::Rgba32Float).settle(&manual(), wedge(bright, dark));
    let errors: Vec<_> = picture.iter().zip(coverage()).map(|(at, c)| at.x / 1e9 - c).collect();
    assert!(errors.iter().all(|error| error.abs() < 1.0 / 31.0));
    assert!(errors.iter().sum::<f32>().abs() / 64.0 < 0.002, "the edge has moved");
    assert_eq!([picture[0], picture[picture.len() - 1]], [bright.color, dark.color]);
}

#[test]
fn a_blinding_edge_is_smooth_on_a_display() {
    let scene = wedge(surface(Vec3::splat(1e5), 0.5), surface(Vec3::ZERO, 0.1));
    let picture = Rig::new(SIZE, Format::Rgba8Unorm).settle(&manual(), scene);
    for (color, covered) in picture.iter().zip(coverage()) {
        let light = ((color.x + 0.055) / 1.055).powf(2.4);
        assert!((light - covered).abs() < 1.0 / 31.0, "{light} where {covered} is covered");
    }
}

#[test]
fn edges_against_nothing_have_no_fringe() {
    let scene = wedge(surface(vec3(3.0, 0.5, 0.1), 0.5), Sample::default());
    let settings = Settings { background: vec4(0.0, 1.0, 0.0, 0.0), ..manual() };
    let picture = Rig::new(SIZE, Format::Rgba8Unorm).settle(&settings, scene);
    for (color, covered) in picture.iter().zip(coverage()) {
        assert!((color.w - covered).abs() < 1.0 / 31.0);
        assert!(color.w == 0.0 || color.with_w(1.0).abs_diff_eq(picture[0], 1.5 / 255.0));
    }
}

fn rings(level: f32) -> impl Fn(Vec2) -> Sample {
    move |place| surface(vec3(1.0, 0.6, 0.3) * level * (place.length() / 5.0).fract(), 0.5)
}

#[test]
fn a_still_forgets_what_came_before_and_then_keeps_its_picture() {
    let settings = Settings::default();
    for format in [Format::Rgba8Unorm, Format::Rgba32Float] {
        let fresh = Rig::new(SIZE, format).settle(&settings, rings(500.0));
        let mut rig = Rig::new(SIZE, format);
        rig.settle(&settings, rings(1e-3));
        for level in [1e7, 0.1, 500.0] {
            rig.frame(&settings, true, rings(level));
            assert!(!rig.post.is_settled());
        }
        assert_eq!(rig.settle(&settings, rings(500.0)), fresh);
        assert_eq!(rig.frame(&settings, false, |_| Sample::default()), fresh);
        assert!(rig.post.is_settled());
        if format == Format::Rgba8Unorm {
            save("still", SIZE, &[&fresh]);
        }
    }
}

#[test]
fn new_settings_and_sizes_need_no_telling() {
    let mut rig = Rig::new(SIZE, Format::Rgba8Unorm);
    rig.settle(&manual(), rings(1.0));
    let darker = Settings { exposure: Exposure::Manual(0.25), background: Vec4::ONE, ..manual() };
    let fresh = Rig::new(SIZE, Format::Rgba8Unorm).settle(&darker, rings(1.0));
    assert_eq!(rig.settle(&darker, rings(1.0)), fresh);
    for (size, format) in [(uvec2(1, 1), Format::Rgba8Unorm), (SIZE, Format::Rgba16Float)] {
        let mut fresh = Rig::new(size, format);
        let expected = fresh.frame(&Settings::default(), true, rings(90.0));
        rig.target = Rig::new(size, format).target;
        assert_eq!(worst(&rig.frame(&Settings::default(), true, rings(90.0)), &expected), 0.0);
    }
}

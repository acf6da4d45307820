//! Filtering, against the images themselves.

use driftengine_material::SurfacePoint;
use driftengine_model::{Alpha, Image, Material, Sampler, Texture, Wrap};
use glam::{Affine2, DVec2, Vec2, Vec3, Vec4};
use proptest::prelude::*;

use crate::{Table, assert_near, assert_near3, at, noise, random_uv, square};

/// Red as a GPU's own sampler would magnify it, wrapping each texel's index.
fn magnified(image: &Image, sampler: Sampler, uv: Vec2) -> f32 {
    let index = |at: f64, length: u32, wrap| {
        let (at, length) = (at as i64, i64::from(length));
        let folded = at.rem_euclid(2 * length);
        (match wrap {
            Wrap::Repeat => at.rem_euclid(length),
            Wrap::Clamp => at.clamp(0, length - 1),
            Wrap::Mirror => folded.min(2 * length - 1 - folded),
        }) as usize
    };
    let red = |at: DVec2| {
        let y = index(at.y, image.height, sampler.wrap[1]);
        let x = index(at.x, image.width, sampler.wrap[0]);
        f64::from(image.texels()[y * image.width as usize + x][0])
    };
    let position = uv.as_dvec2() * DVec2::new(image.width.into(), image.height.into());
    if sampler.nearest {
        return red(position.floor()) as f32;
    }
    let share = |corner: DVec2| {
        let texel = (position - 0.5).floor() + corner;
        red(texel) * (1.0 - (texel + 0.5 - position).abs()).element_product()
    };
    [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE].map(share).iter().sum::<f64>() as f32
}

fn wraps() -> impl Strategy<Value = Wrap> {
    prop::sample::select(&[Wrap::Repeat, Wrap::Mirror, Wrap::Clamp][..])
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(200))]

    #[test]
    fn magnification_wraps_as_a_sampler_does(
        width in 1..40u32, height in 1..40u32, wrap in [wraps(), wraps()], nearest: bool, seed: u64,
    ) {
        let (mut table, image) = (Table::default(), noise(width, height, seed));
        let sampler = Sampler { wrap, nearest };
        let texture = Texture { sampler, ..table.texture(image.clone()) };
        let probe = table.add_probe(texture);
        let mut random = fastrand::Rng::with_seed(seed);
        for _ in 0..50 {
            let uv = random_uv(&mut random) * 6.0 - 3.0;
            assert_near(table.red(probe, square(uv, 1e-3)), magnified(&image, sampler, uv), 0.05);
        }
    }

    #[test]
    fn the_last_level_is_the_mean(width in 1..100u32, height in 1..100u32, seed: u64) {
        let mut image = noise(width, height, seed);
        // A bright last row and column, which halving an odd size could drop.
        for (index, texel) in image.rgba.chunks_mut(4).enumerate() {
            let last = index as u32 % width == width - 1 || index as u32 / width == height - 1;
            texel[0] = if last { 255 } else { texel[0] / 4 };
        }
        let sum: f32 = image.texels().iter().map(|texel| f32::from(texel[0])).sum();
        let mut table = Table::default();
        let texture = table.texture(image);
        let probe = table.add_probe(texture);
        assert_near(table.red(probe, square(Vec2::ZERO, 100.0)), sum / (width * height) as f32, 0.501);
    }
}

#[test]
fn an_image_larger_than_a_layer_has_no_seams_and_loses_no_texel() {
    for (width, height) in [(16384, 3), (2, 8193), (4100, 4097)] {
        let (mut table, image) = (Table::default(), noise(width, height, 3));
        let texture = table.texture(image.clone());
        let probe = table.add_probe(texture);
        let near_seams = |length: u32| {
            let seams = (0..length).step_by(4096).chain([length]);
            seams.flat_map(move |seam| {
                (-4..=4).map(move |by| (seam as f32 + by as f32 / 4.0) / length as f32)
            })
        };
        for uv in near_seams(width).flat_map(|u| near_seams(height).map(move |v| Vec2::new(u, v))) {
            // An `f32` near 8192 is good to 1/2048 of a texel.
            let expected = magnified(&image, Sampler::default(), uv);
            assert_near(table.red(probe, square(uv, 0.0)), expected, 0.5);
        }
    }
}

#[test]
fn every_level_of_a_tiled_ramp_lies_in_place() {
    let mut table = Table::default();
    let ramp = table.texture(Image::from_fn(16001, 5, |x, _| [(x * 256 / 16001) as u8; 4]));
    let probe = table.add_probe(ramp);
    for level in 0..11 {
        let side = (1 << level) as f32 / Vec2::new(16001.0, 5.0);
        for u in [0.1, 0.3, 0.6, 0.9] {
            let point = at(Vec2::splat(u), side * Vec2::X, side * Vec2::Y);
            assert_near(table.red(probe, point), u * 256.0 - 0.5, 1.0);
        }
    }
}

#[test]
fn a_long_footprint_blurs_along_itself_and_not_across() {
    let mut table = Table::default();
    // Waves of 16 texels, along x and along the diagonal.
    for normal in [Vec2::X, Vec2::ONE] {
        let wave = |at: Vec2| 127.5 + 127.5 * (at.dot(normal) * std::f32::consts::TAU / 16.0).cos();
        let texel = |x, y| [wave(Vec2::new(x as f32, y as f32) + 0.5).round() as u8; 4];
        let texture = table.texture(Image::from_fn(128, 128, texel));
        let probe = table.add_probe(texture);
        let (crest, across) = (Vec2::splat(0.5), normal.normalize() / 128.0);
        let along = across.perp();
        // A turned pixel has two long derivatives, and the same footprint.
        for turn in [0.0, 0.7, 2.0].map(Vec2::from_angle) {
            let pixel = |long: Vec2, short: Vec2| {
                at(crest, long * turn.x + short * turn.y, short * turn.x - long * turn.y)
            };
            assert_near(table.red(probe, pixel(along * 8.0, across)), 255.0, 10.0);
            let wavelength = across * 16.0 / normal.length();
            assert_near(table.red(probe, pixel(wavelength, along * 2.0)), 127.5, 5.0);
        }
    }
}

#[test]
fn filtering_never_jumps_as_a_footprint_grows() {
    let mut table = Table::default();
    let texture = table.texture(noise(64, 48, 1));
    let probe = table.add_probe(texture);
    for growth in [Vec2::ONE, Vec2::X, Vec2::new(0.3, 1.0)] {
        let mut red = |step: i32| {
            let size = (growth * step as f32 / 1000.0).exp2() / 128.0;
            table.red(probe, at(Vec2::new(0.3, 0.4), size * Vec2::X, size * Vec2::Y))
        };
        let reds: Vec<f32> = (0..9000).map(&mut red).collect();
        assert!(reds.windows(2).all(|pair| (pair[0] - pair[1]).abs() < 0.5));
        assert!((reds[0] - reds[8999]).abs() > 2.0);
    }
}

#[test]
fn one_image_is_averaged_as_each_use_requires() {
    let mut table = Table::default();
    let checks = |x: u32, y: u32| [[255, 0, 0, 255], [0, 255, 0, 0]][((x + y) % 2) as usize];
    let texture = Some(table.texture(Image::from_fn(8, 8, checks)));
    let plain =
        Material { base_color_texture: texture, occlusion_texture: texture, ..Material::default() };
    let [opaque, blended] = [Alpha::Opaque, Alpha::Blend].map(|alpha| {
        let address = table.add(Material { alpha, ..plain });
        table.surface(address, square(Vec2::ZERO, 1.0))
    });
    assert_near3(opaque.base_color, Vec3::new(0.5, 0.5, 0.0), 0.004);
    assert_near(opaque.occlusion, 0.5, 0.002);
    assert_eq!(opaque.alpha, 1.0);
    assert_near3(blended.base_color, Vec3::X, 0.002);
    assert_near(blended.alpha, 0.5, 0.002);
}

#[test]
fn every_flat_colour_survives_its_mips() {
    let mut table = Table::default();
    for code in 0..=255 {
        let base_color_texture = Some(table.texture(Image::from_fn(7, 9, |_, _| [code; 4])));
        let address =
            table.add(Material { base_color_texture, alpha: Alpha::Blend, ..Material::default() });
        let [near, far] = [0.0, 9.0].map(|side| table.surface(address, square(Vec2::ZERO, side)));
        assert_near3(far.base_color, near.base_color, 1e-6);
        assert_near(far.alpha, f32::from(code) / 255.0, 1e-6);
    }
}

#[test]
fn a_texture_takes_its_own_set_and_transform() {
    let (mut table, image) = (Table::default(), noise(16, 16, 2));
    let transform =
        Affine2::from_scale_angle_translation(Vec2::new(2.0, -3.0), 0.5, Vec2::splat(0.1));
    let texture = Texture { uv_set: 1, transform, ..table.texture(image.clone()) };
    let probe = table.add_probe(texture);
    let point = SurfacePoint { uv: Vec4::new(0.9, 0.8, 0.2, 0.3), ..square(Vec2::ZERO, 1.0) };
    let uv = transform.transform_point2(Vec2::new(0.2, 0.3));
    assert_near(table.red(probe, point), magnified(&image, Sampler::default(), uv), 0.05);
}

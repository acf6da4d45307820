//! The alpha test.

use driftengine_material::MaterialClass;
use driftengine_model::{Alpha, Image, Material};
use glam::{Vec2, Vec4};

use crate::{Table, assert_near, leaves, noise, random_uv};

/// The share of a surface that passes, where a pixel spans `side` of the texture.
fn coverage(table: &mut Table, address: u32, side: f32) -> f32 {
    let (data, mut random) = (table.data(), fastrand::Rng::with_seed(7));
    let cutout = data.material_cutout(address);
    let passes = |_: &u32| {
        let uv = random_uv(&mut random);
        data.cutout_alpha(&cutout, uv, Vec2::X * side, Vec2::Y * side) >= cutout.cutoff
    };
    (0..40_000).filter(passes).count() as f32 / 40_000.0
}

#[test]
fn coverage_holds_at_every_distance() {
    let fence =
        Image::from_fn(256, 256, |x, y| [if x % 8 == 0 || y % 8 == 0 { 255 } else { 0 }; 4]);
    let images = [
        ("sparse leaves", leaves(512, 400, 5)),
        ("dense leaves", leaves(500, 3000, 8)),
        ("needles", leaves(512, 9000, 1)),
        ("fence", fence),
        ("noise", noise(300, 200, 1)),
    ];
    for (name, image) in images {
        let (mut table, texel) = (Table::default(), 1.0 / image.height.min(image.width) as f32);
        let base_color_texture = Some(table.texture(image));
        for (cutoff, factor) in [(0.1, 1.0), (0.5, 1.0), (0.5, 0.7), (0.8, 1.0)] {
            let (alpha, base_color) = (Alpha::Mask(cutoff), Vec4::splat(factor));
            let address = table.add(Material {
                base_color_texture,
                alpha,
                base_color,
                ..Material::default()
            });
            let near = coverage(&mut table, address, 0.0);
            assert!((0.04..0.99).contains(&near), "{name} covers {near}");
            for level in 1..12 {
                let far = coverage(&mut table, address, texel * 1.1 * (1 << level) as f32);
                let allowed = (0.1 * near).min(0.025);
                assert!(
                    (far - near).abs() <= allowed,
                    "{name} at {cutoff}, level {level}: {near} became {far}"
                );
            }
        }
    }
}

#[test]
fn distant_cutouts_read_coarse_levels() {
    let mut table = Table::default();
    let base_color_texture = Some(table.texture(leaves(512, 300, 16)));
    let address =
        table.add(Material { base_color_texture, alpha: Alpha::Mask(0.5), ..Material::default() });
    let data = table.data();
    let cutout = data.material_cutout(address);
    let edges = |side: f32| {
        let alpha = |x, y| {
            data.cutout_alpha(&cutout, Vec2::new(x, y) / 512.0, Vec2::X * side, Vec2::Y * side)
        };
        let places = (0..512).flat_map(|y| (0..511).map(move |x| (x as f32, y as f32)));
        places.filter(|&(x, y)| (alpha(x, y) >= 0.5) != (alpha(x + 1.0, y) >= 0.5)).count()
    };
    assert!(edges(1.0) * 3 < edges(0.0) * 2, "{} and {}", edges(1.0), edges(0.0));
}

#[test]
fn a_cutoff_that_is_no_test_fetches_nothing() {
    let mut table = Table::default();
    let clear = Material {
        base_color_texture: table.flat([0; 4]),
        base_color: Vec4::ZERO,
        ..Material::default()
    };
    for alpha in [Alpha::Opaque, Alpha::Mask(0.0), Alpha::Mask(-1.0), Alpha::Mask(f32::NAN)] {
        let address = table.add(Material { alpha, ..clear });
        let cutout = table.data().material_cutout(address);
        assert_eq!((cutout.cutoff, cutout.textured, cutout.blends), (0.0, false, false));
        assert_eq!(table.data().cutout_alpha(&cutout, Vec2::ZERO, Vec2::X, Vec2::Y), 1.0);
        assert!(!MaterialClass::of(&Material { alpha, ..clear }).masked);
    }
}

#[test]
fn alpha_is_the_factor_times_the_texture() {
    let mut table = Table::default();
    let mut texture = table.flat([9, 9, 9, 102]).unwrap();
    texture.uv_set = 1;
    for (alpha, cutoff) in [(Alpha::Mask(0.3), 0.3), (Alpha::Blend, 0.0)] {
        let plain = Material {
            alpha,
            base_color: Vec4::ONE.with_w(0.5),
            transmission: 0.25,
            ..Material::default()
        };
        for (base_color_texture, expected) in [(None, 0.5), (Some(texture), 0.2)] {
            let address = table.add(Material { base_color_texture, ..plain });
            let cutout = table.data().material_cutout(address);
            assert_eq!((cutout.cutoff, cutout.transmission), (cutoff, 0.25));
            assert_eq!(cutout.blends, alpha == Alpha::Blend);
            assert_eq!(cutout.uv_set, u32::from(base_color_texture.is_some()));
            assert_near(
                table.data().cutout_alpha(&cutout, Vec2::ZERO, Vec2::X, Vec2::Y),
                expected,
                1e-6,
            );
        }
    }
}

#[test]
fn classes() {
    let class = |alpha, transmission| {
        let class =
            MaterialClass::of(&Material::<usize> { alpha, transmission, ..Material::default() });
        (class.masked, class.blended)
    };
    assert_eq!(class(Alpha::Opaque, 0.0), (false, false));
    assert_eq!(class(Alpha::Mask(0.5), 0.0), (true, false));
    assert_eq!(class(Alpha::Blend, 0.0), (false, true));
    assert_eq!(class(Alpha::Opaque, 0.1), (false, true));
    assert_eq!(class(Alpha::Mask(0.5), 0.1), (true, true));
}

#[test]
fn metal_and_dark_glass_let_less_light_through() {
    let mut table = Table::default();
    let dielectric = table.flat([0; 4]);
    for (metalness, grey, metallic_roughness_texture, expected) in [
        (0.0, 1.0, None, 1.0),
        (1.0, 1.0, None, 0.0),
        (0.0, 0.0, None, 0.0),
        (0.5, 0.4, None, 0.2),
        (1.0, 1.0, dielectric, 1.0),
    ] {
        let glass =
            Material { transmission: 1.0, base_color: Vec4::splat(grey), ..Material::default() };
        let address = table.add(Material { metalness, metallic_roughness_texture, ..glass });
        assert_near(table.data().material_cutout(address).transmission, expected, 1e-6);
    }
}

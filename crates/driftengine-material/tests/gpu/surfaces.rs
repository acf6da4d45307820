//! The surface, against values worked out from glTF's rules.

use driftengine_material::SurfacePoint;
use driftengine_model::{Alpha, Material, Texture};
use glam::{Affine2, Vec2, Vec3, Vec4};

use crate::{Table, assert_near, assert_near3, at, square};

/// The light that sRGB's 188 stands for.
const HALF: f32 = 0.502_886;

#[test]
fn each_texture_multiplies_its_factor() {
    let mut table = Table::default();
    let packed = table.flat([51, 102, 153, 204]);
    let material = Material {
        base_color: Vec4::new(0.2, 0.4, 0.6, 0.8),
        base_color_texture: table.flat([255, 188, 0, 51]),
        alpha: Alpha::Blend,
        metalness: 0.5,
        roughness: 0.25,
        metallic_roughness_texture: packed,
        occlusion_texture: packed,
        occlusion_strength: 0.5,
        emissive: Vec3::splat(10.0),
        emissive_texture: table.flat([188, 0, 255, 0]),
        specular: 0.5,
        specular_texture: packed,
        specular_color: Vec3::new(1.0, 2.0, 30.0),
        specular_color_texture: table.flat([188, 255, 255, 0]),
        ior: 2.0,
        ..Material::default()
    };
    let address = table.add(material);
    let point =
        SurfacePoint { color: Vec4::splat(0.5), tint: Vec4::splat(0.2), ..Default::default() };
    let surface = table.surface(address, point);
    assert_near3(surface.base_color, Vec3::new(0.02, 0.04 * HALF, 0.0), 1e-6);
    assert_near(surface.alpha, 0.016, 1e-6);
    assert_near3(
        Vec3::new(surface.occlusion, surface.roughness, surface.metalness),
        Vec3::new(0.6, 0.1, 0.3),
        1e-6,
    );
    assert_near3(surface.emissive, Vec3::new(10.0 * HALF, 0.0, 10.0), 1e-4);
    assert_near(surface.specular, 0.4, 1e-6);
    assert_near3(surface.f0, 0.4 * Vec3::new(HALF / 9.0, 2.0 / 9.0, 1.0), 1e-6);
}

#[test]
fn vertex_attributes_replace_or_add() {
    let mut table = Table::default();
    let address = table.add(Material {
        base_color: Vec4::splat(0.5),
        emissive: Vec3::X,
        ..Material::default()
    });
    let plain = table.surface(address, SurfacePoint::default());
    assert_eq!(
        (plain.roughness, plain.specular, plain.alpha, plain.emissive),
        (0.4277, 1.0, 1.0, Vec3::X)
    );
    assert_near3(plain.f0, Vec3::splat(0.04), 1e-7);
    let point = SurfacePoint {
        roughness: 0.0,
        specular: 0.5,
        emissive: 4.0,
        back: true,
        ..Default::default()
    };
    let surface = table.surface(address, point);
    assert_eq!((surface.roughness, surface.normal), (0.0, Vec3::NEG_Z));
    assert_near3(surface.f0, Vec3::splat(0.02), 1e-7);
    assert_eq!(surface.emissive, Vec3::new(3.0, 2.0, 2.0));
    let coloured = table.surface(address, SurfacePoint { emissive_color: Vec3::Z, ..point });
    assert_eq!(coloured.emissive, Vec3::new(1.0, 0.0, 4.0));
}

#[test]
fn a_normal_texture_bends_along_the_image() {
    let mut table = Table::default();
    let texture = table.flat([204, 153, 255, 0]).unwrap();
    let mut bent = |transform, normal_scale, point| {
        let normal_texture = Some(Texture { transform, ..texture });
        let address = table.add(Material { normal_texture, normal_scale, ..Material::default() });
        table.surface(address, point).normal
    };
    let check = |found, x, y| assert_near3(found, Vec3::new(x, y, 1.0).normalize(), 1e-5);
    let (same, point) = (Affine2::IDENTITY, square(Vec2::ZERO, 0.01));
    check(bent(same, 1.0, point), 0.6, 0.2);
    check(bent(same, 0.5, point), 0.3, 0.1);
    check(-bent(same, 1.0, SurfacePoint { back: true, ..point }), 0.6, 0.2);
    // Neither the pixel's shape nor the scene's scale matters.
    for scale in [1e-20, 1.0, 1e15] {
        check(
            bent(
                same,
                1.0,
                at(Vec2::ZERO, Vec2::new(1.0, 3.0) * scale, Vec2::new(2.0, -1.0) * scale),
            ),
            0.6,
            0.2,
        );
    }
    check(bent(Affine2::from_scale(Vec2::new(-5.0, 1.0)), 1.0, point), -0.6, 0.2);
    // The image's u is now the mesh's -v, which is +Y.
    check(bent(Affine2::from_angle(std::f32::consts::FRAC_PI_2), 1.0, point), -0.2, 0.6);
    check(
        bent(same, 1.0, SurfacePoint { tangent: Vec4::new(0.0, 2.0, 0.5, -1.0), ..point }),
        0.2,
        0.6,
    );
    // With no usable UVs the tangent is +X, or anything if the normal is.
    check(bent(same, 1.0, SurfacePoint::default()), 0.6, 0.2);
    let sideways = bent(same, 1.0, SurfacePoint { normal: Vec3::X, ..Default::default() });
    assert_near(sideways.x, 1.4f32.powf(-0.5), 1e-5);
}

#[test]
fn grain_keeps_brightness_and_fades_with_distance() {
    let mut table = Table::default();
    let address = table.add(Material { base_color: Vec4::splat(0.5), ..Material::default() });
    let mut spread = |pixel: f32| {
        let red = |index: i32| {
            let local = Vec3::new((index % 100) as f32, (index / 100) as f32, 0.0) * 0.11;
            let (local_dx, local_dy) = (Vec3::X * pixel, Vec3::Y * pixel);
            let point =
                SurfacePoint { local, local_dx, local_dy, grain: 1.0, ..Default::default() };
            table.surface(address, point).base_color.x - 0.5
        };
        let reds: Vec<f32> = (0..10_000).map(red).collect();
        assert_near(reds.iter().sum::<f32>() / 1e4, 0.0, 0.005);
        (reds.iter().map(|red| red * red).sum::<f32>() / 1e4).sqrt()
    };
    let [near, middle, far] = [0.001, 0.75 / 16.0, 1.0 / 16.0].map(&mut spread);
    assert!(
        near > 0.08 && (0.02..near * 0.6).contains(&middle) && far == 0.0,
        "{near} {middle} {far}"
    );
}

#[test]
fn relief_is_a_height_field_at_any_scale_and_view() {
    let mut table = Table::default();
    let address = table.add(Material { pattern_scale: 1.0, ..Material::default() });
    let mut slope = |local: Vec2, [dx, dy]: [Vec3; 2], scale: f32| {
        let point = SurfacePoint {
            local: local.extend(0.0),
            local_dx: dx,
            local_dy: dy,
            position_dx: dx * scale,
            position_dy: dy * scale,
            relief: 1.0,
            ..Default::default()
        };
        let normal = table.surface(address, point).normal;
        -normal.truncate() / normal.z
    };
    let (upright, slanted) =
        ([Vec3::X * 0.01, Vec3::Y * 0.01], [Vec3::new(0.02, 0.1, 0.0), Vec3::X * 0.001]);
    // Walking round a circle climbs as far as it falls.
    let (mut net, mut total) = (0.0, 0.0);
    for step in 0..2000 {
        let outward = Vec2::from_angle(step as f32 * std::f32::consts::TAU / 2000.0);
        let here = slope(outward * 2.0, upright, 1.0);
        assert!(slope(outward * 2.0, slanted, 1e-6).abs_diff_eq(here, 1e-4));
        net += here.dot(outward.perp());
        total += here.dot(outward.perp()).abs();
    }
    assert!(total > 200.0 && net.abs() < 1e-3 * total, "{net} of {total}");
}

//! Blended surfaces.

use driftengine_gpu::{
    Background, Settings, Tier, Viewport,
    model::{Alpha, Material, shapes},
};
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2, Vec3, Vec4, dvec2, dvec3, vec4};

use crate::stage::{
    SIZE, Stage, card, covering, matte, on_pixel, one, pixel_camera, scaled, sunless, sunny, unlit,
};

const BEHIND: Vec4 = vec4(0.1, 0.2, 0.3, 1.0);

fn blended(material: Material) -> Material {
    Material { alpha: Alpha::Blend, ..material }
}

#[test]
fn intersecting_layers_composite_in_depth_order_and_are_hidden_by_solids() {
    // Each one's colour, slope and height in the middle of the picture. The last is solid.
    let layers = [
        (vec4(1.0, 0.0, 0.0, 0.5), dvec2(0.4, 0.1), 0.0),
        (vec4(0.0, 1.0, 0.0, 0.3), dvec2(-0.4, 0.2), 3.0),
        (vec4(0.0, 0.0, 1.0, 0.7), dvec2(0.1, -0.5), -2.0),
        (vec4(1.0, 1.0, 0.0, 0.4), dvec2(-0.1, 0.45), 5.0),
        (vec4(0.5, 0.0, 0.5, 1.0), dvec2(0.3, 0.3), -19.0),
    ];
    let middle = pixel_camera(SIZE).position.truncate();
    for tier in Tier::ALL {
        let mut stage = Stage::dark(tier);
        for (color, slope, height) in layers {
            let tilt =
                DMat3::from_cols(DVec3::X.with_z(slope.x), DVec3::Y.with_z(slope.y), DVec3::Z);
            let place =
                DAffine3::from_mat3_translation(tilt, DVec3::Z * (height - slope.dot(middle)));
            let material = if color.w < 1.0 { blended(unlit(color)) } else { unlit(color) };
            stage.add(&one(card(), material, place * covering(DVec2::ZERO, SIZE.as_dvec2())));
        }
        let mut orders = std::collections::HashSet::new();
        let picture = stage.whole_frame(&mut Viewport::new(sunless()), &pixel_camera(SIZE), SIZE);
        picture.assert_matches(1e-3, &format!("{tier:?}"), |pixel| {
            let z =
                |at: usize| layers[at].2 + layers[at].1.dot(on_pixel(pixel).truncate() - middle);
            let mut order = [0, 1, 2, 3, 4];
            order.sort_by(|&a, &b| z(a).total_cmp(&z(b)));
            order.windows(2).all(|pair| z(pair[1]) - z(pair[0]) > 0.01).then_some(())?;
            orders.insert(order);
            let over =
                |under: Vec4, at: usize| under.lerp(layers[at].0.with_w(1.0), layers[at].0.w);
            Some(order.into_iter().fold(Vec4::ZERO, over))
        });
        assert!(orders.len() >= 20, "only {} orders are seen", orders.len());
    }
}

#[test]
fn a_blended_surface_is_lit_and_shadowed() {
    let color = vec4(0.9, 0.6, 0.3, 0.5);
    let settings =
        Settings { background: Background::Color(BEHIND), ..sunny(dvec3(0.0, -1.0, -1.0)) };
    for tier in Tier::ALL {
        let mut stage = Stage::dark(tier);
        stage.add(&one(card(), blended(matte(color)), covering(DVec2::ZERO, SIZE.as_dvec2())));
        // Above the picture. Its shadow is on columns 34 to 94 and rows 30 to 70.
        let awning = scaled(dvec3(60.0, 0.1, 40.0), dvec3(64.0, 10.0, 60.0));
        stage.add(&one(shapes::cuboid(Vec3::ONE), matte(Vec4::ONE), awning));
        let picture = stage.still(settings, &pixel_camera(SIZE), SIZE);
        picture.assert_matches(2e-3, &format!("{tier:?}"), |pixel: UVec2| {
            let outside =
                ((pixel.as_dvec2() - dvec2(64.0, 50.0)).abs() - dvec2(30.0, 20.0)).max_element();
            let radiance = color.truncate() * f32::from(outside > 0.0);
            (outside.abs() > 6.0).then(|| BEHIND.lerp(radiance.extend(1.0), color.w))
        });
    }
}

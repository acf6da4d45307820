//! Blended surfaces.

use driftengine_gpu::{
    Background, Settings, Tier, Viewport,
    model::{Alpha, Material, shapes},
};
use glam::{DAffine3, DMat3, DVec2, DVec3, UVec2, Vec3, Vec4, dvec2, dvec3, vec4};

use crate::stage::{
    SIZE, Stage, card, covering, floor, looking, matte, on_pixel, one, pixel_camera, scaled,
    sunless, sunny, unlit,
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

#[test]
fn a_stack_casts_a_darker_shadow_than_one_layer() {
    let veil = blended(matte(Vec4::ONE.with_w(0.25)));
    let light_under = |instances: u32, planes: u32| {
        let mut stage = Stage::dark(Tier::Portable);
        stage.add(&floor(8.0));
        let mut mesh = shapes::plane(glam::Vec2::splat(6.0), 1);
        let layer = mesh.clone();
        for plane in 1..planes {
            let first = mesh.positions.len() as u32;
            mesh.indices.extend(layer.indices.iter().map(|index| index + first));
            mesh.positions
                .extend(layer.positions.iter().map(|at| at + Vec3::Y * plane as f32 / 16.0));
        }
        let mesh = driftengine_gpu::model::Mesh::new(mesh.positions, mesh.indices);
        for instance in 0..instances {
            let place = DAffine3::from_translation(DVec3::Y * (2.0 + f64::from(instance) / 16.0));
            stage.add(&one(mesh.clone(), veil, place));
        }
        let camera = looking(dvec3(0.0, 1.0, 0.3), DVec3::ZERO);
        let picture = stage.still(sunny(DVec3::NEG_Y), &camera, SIZE);
        picture.pixels.iter().map(|pixel| pixel.x).sum::<f32>() / picture.pixels.len() as f32
    };
    let [single, instances, planes] = [(1, 1), (10, 1), (1, 10)].map(|(a, b)| light_under(a, b));
    assert!((single - 0.75).abs() < 0.03, "{single}");
    // Ten layers let 6% through, and the patterns overlap by chance.
    assert!(instances < 0.26 && planes < 0.26, "{instances} and {planes}");
}

#[test]
fn a_still_settles_and_says_so_when_fragments_exceed_the_device() {
    let limits = driftengine_gpu::wgpu::Limits {
        max_storage_buffer_binding_size: 1 << 20,
        ..Default::default()
    };
    let mut stage = Stage::on(driftengine_testkit::gpu_with(Tier::Portable, limits));
    stage.renderer.set_environment(None);
    let veil =
        one(card(), blended(unlit(Vec4::splat(0.5))), covering(DVec2::ZERO, SIZE.as_dvec2()));
    let mut viewport = Viewport::new(sunless());
    let pixels = SIZE.element_product();
    let room = ((1 << 20) - 16 - pixels * 4) / 12;
    for layers in 1..=9 {
        stage.add(&veil);
        let stats = stage.whole_frame(&mut viewport, &pixel_camera(SIZE), SIZE).stats;
        assert_eq!(stats.dropped_fragments, (layers * pixels).saturating_sub(room));
    }
}

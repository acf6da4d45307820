//! What a mesh's vertices say about its surface.

use std::f32::consts::PI;

use driftengine_gpu::{
    Settings, Tier,
    model::{Alpha, Material, Mesh},
};
use glam::{DVec2, Vec3, Vec4, vec3};

use crate::stage::{Picture, SIZE, Stage, card, covering, matte, one, pixel_camera, sunless};

const COLOR: Vec3 = vec3(0.5, 0.25, 0.125);

fn each<T: Clone>(value: T) -> Option<Vec<T>> {
    Some(vec![value; 4])
}

/// A card that fills the picture, under a sun of irradiance π.
fn draw(mesh: Mesh, material: Material, direction: Vec3) -> Picture {
    let mut stage = Stage::dark(Tier::Native);
    stage.add(&one(mesh, material, covering(DVec2::ZERO, SIZE.as_dvec2())));
    let sun = driftengine_gpu::Sun { direction, irradiance: Vec3::splat(PI) };
    stage.still(Settings { default_sun: Some(sun), ..sunless() }, &pixel_camera(SIZE), SIZE)
}

#[test]
fn vertex_attributes_match_their_closed_forms() {
    let (plain, black) = (matte(COLOR.extend(1.0)), matte(Vec4::W));
    let glowing = Mesh { emissive: each(2.0), ..card() };
    let green = Mesh { emissive_colors: each(Vec3::Y), ..glowing.clone() };
    let shiny = |specular, roughness| Mesh {
        specular: each(specular),
        roughness: each(roughness),
        ..card()
    };
    // Head on, GGX reflects F0 / (4π roughness⁴).
    let highlight =
        |specular: f32, roughness: f32| Vec3::splat(0.01 * specular / roughness.powi(4));
    let channels = |sun, opacity| Mesh { channels: each(vec3(0.0, sun, opacity)), ..card() };
    let blended = Material { alpha: Alpha::Blend, ..plain };
    for (what, mesh, material, radiance, alpha) in [
        ("glow", glowing, plain, COLOR * 3.0, 1.0),
        ("glow colour", green, plain, COLOR + Vec3::Y * 2.0, 1.0),
        ("specular", shiny(0.5, 0.5), black, highlight(0.5, 0.5), 1.0),
        ("roughness", shiny(1.0, 0.375), black, highlight(1.0, 0.375), 1.0),
        ("share of sunlight", channels(0.25, 1.0), plain, COLOR * 0.25, 1.0),
        ("opacity", channels(1.0, 0.75), blended, COLOR * 0.75, 0.75),
    ] {
        // The closed form leaves out later bounces between the facets.
        draw(mesh, material, Vec3::NEG_Z)
            .assert_matches(2e-3, what, |_| Some(radiance.extend(alpha)));
    }

    let slanted = vec3(0.6, 0.0, -0.8);
    for (what, mesh) in [
        ("grain", Mesh { grain: each(0.5), ..card() }),
        ("relief", Mesh { relief: each(0.25), ..card() }),
    ] {
        let picture = draw(mesh, Material { pattern_scale: 20.0, ..plain }, slanted);
        let changes = picture.pixels.iter().map(|pixel| pixel.x / (0.8 * COLOR.x) - 1.0);
        let count = picture.pixels.len() as f32;
        let spread = changes.clone().map(f32::abs).sum::<f32>() / count;
        let mean = changes.sum::<f32>() / count;
        assert!(spread > 0.005 && mean.abs() < 0.25 * spread, "{what}: {mean} and {spread}");
    }
}

use driftengine_cluster::layout::{FLAT_NORMALS, TURNS_NORMALS};
use driftengine_shade::{
    Shading, Show, field::FIELD_VIEW_STEPS, guide::NEARLY_SOLID, identify::Picked,
    inspect::COLOR_FACTOR, layout::SHADE_TILE, motion::LONGEST_MOTION, punctual::MAX_LIGHTS,
    shade::*, surface::SMOOTH_COSINE,
};
use driftengine_shaders::shade::{IDENTIFY, MOTION, SHADE};
use driftengine_testkit::{assert_constants, assert_layout, wgsl::Wgsl};

use crate::parity::INSPECTIONS;

#[test]
fn rust_and_wgsl_agree() {
    assert_layout!(
        MOTION,
        Shading {
            show,
            lights,
            shows_environment,
            grey_distance,
            relative_from_screen,
            previous_screen_from_relative,
            previous_screen_from_screen,
            background,
            forward,
            exposure,
            backdrop,
            previous_upload,
            unlit_white,
            gather_stride,
            pixel_size,
        }
    );
    assert_layout!(IDENTIFY, Picked { pixel, owner, id, depth });
    assert_constants!(SHADE[0], COLOR_FACTOR);
    assert_constants!(MOTION, LONGEST_MOTION);
    assert_constants!(SHADE[0], SHADE_TILE, MAX_LIGHTS, MOST_LAYERS, LEAST_PASSED, SMOOTH_COSINE);
    assert_constants!(SHADE[0], TURNS_NORMALS, FLAT_NORMALS);
    let wgsl = Wgsl::from(SHADE[0]);
    assert_constants!(SHADE[0], NEARLY_SOLID, FIELD_VIEW_STEPS);
    for show in INSPECTIONS.into_iter().chain([Show::Indirect]) {
        wgsl.assert_constant(&format!("SHOW_{show:?}").to_uppercase(), show as u32);
    }
}

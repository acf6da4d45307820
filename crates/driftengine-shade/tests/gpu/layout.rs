use driftengine_shade::{Shading, shade::SHADE_TILE};
use driftengine_shaders::shade::RGBA8;
use driftengine_testkit::{assert_constants, assert_layout, wgsl::Wgsl};

use crate::parity::SHOWS;

#[test]
fn rust_and_wgsl_agree() {
    assert_layout!(
        RGBA8,
        Shading {
            distance_numerator,
            distance_denominator,
            background,
            to_sun,
            exposure,
            sun,
            show,
            sky,
            grey_distance,
            ground,
        }
    );
    assert_constants!(RGBA8, SHADE_TILE);
    let wgsl = Wgsl::from(RGBA8);
    for show in SHOWS {
        wgsl.assert_constant(&format!("SHOW_{show:?}").to_uppercase(), show as u32);
    }
}

//! The records and constants that the WGSL repeats.

use driftengine_shaders::post::{EXPOSURE, RESOLVE};
use driftengine_testkit::{assert_constants, assert_layout, wgsl::Wgsl};

use crate::{PictureFormat, exposure::*, layout::*, resolve::*, tone::*};

#[test]
fn wgsl_and_rust_agree() {
    assert_layout!(
        EXPOSURE,
        PostFrame { background, exposure, automatic, adaptation, earlier_samples, fade, lingering },
        Stops { chosen, before }
    );
    assert_constants!(EXPOSURE, POST_TILE, METER_SIDE, BINS, BINS_PER_STOP, DARKEST_STOP);
    assert_constants!(EXPOSURE, AIM, CEILING, OPEN_FLOOR, ENCLOSED_FLOOR, RAMP, TYPICAL_LEVEL);
    assert_constants!(EXPOSURE, MAX_RADIANCE, MIN_COVERAGE);
    assert_constants!(RESOLVE[0], MAX_AGE, AGE_MASK, DEPTH_SLACK, COLOR_SLACK, SHARPNESS, REFRESH);
    for format in PictureFormat::ALL {
        Wgsl::from(RESOLVE[format as usize]).assert_constant("PICTURE_MAX", format.picture_max());
    }
}

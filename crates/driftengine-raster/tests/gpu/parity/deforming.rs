//! The rasterisers with posing compiled in.

use driftengine_cull::View;
use driftengine_model::{Alpha, Material};
use driftengine_raster::{LargeTriangles, Writes};
use driftengine_testkit::{Parity, Tier};
use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, uvec2};

use super::{
    COMPUTE, HARDWARE, MOVED_BY_CLIPPING, MOVED_PIXELS, drawn, share_moved,
    surfaces::{BLENDED, CUTOUT, DEPTHS, count, share_unmatched},
};
use crate::{
    case::{Case, side_by_side},
    cases::{lenses, random_vector, random_view},
    rig::Rig,
};

/// Solid, alpha-tested and blended knots of every kind. Some are mirrored, and some so near that
/// their triangles are large.
fn case(views: impl Fn(View) -> Vec<View>) -> Case {
    let random = &mut Rng::with_seed(5);
    let view = random_view(lenses()[0].1, uvec2(301, 203), random);
    let troupes = [Alpha::Opaque, Alpha::Mask(0.5), Alpha::Blend].map(|alpha| {
        let place = |index: u32| {
            let scale = if index < 4 { DVec3::splat(0.6) } else { DVec3::new(-3.0, 2.0, 2.5) };
            let [turn, place] = [(); 2].map(|()| random_vector(random).as_dvec3());
            DAffine3::from_scale_rotation_translation(
                scale,
                DQuat::from_scaled_axis(turn * 3.0),
                place,
            )
        };
        (Material { alpha, ..Material::default() }, (0..8).map(place).collect())
    });
    Case::deformed("deforming", views(view), &[], &[], troupes.into())
}

#[test]
fn a_cameras_pixels_and_fragments_match() {
    let case = case(|view| vec![view]);
    let (pixels, lists) = (case.expected(Writes::Ids), case.expected_lists());
    assert!(drawn(&pixels) > 1000 && count(&lists) > 1000);
    let compute = [COMPUTE, CUTOUT, BLENDED].concat();
    for tier in Tier::ALL {
        for (large, kernels, tolerance) in [
            (LargeTriangles::Tiles, &compute[..], MOVED_PIXELS),
            (LargeTriangles::Hardware, HARDWARE, MOVED_BY_CLIPPING),
        ] {
            let mut check = Parity::new(kernels, tier, tolerance);
            let frame = Rig::new(tier, large, Writes::Ids).draw_whole(&case);
            check.case("deforming", share_moved(&frame.pixels, &pixels));
            check.case("deforming and blended", share_unmatched(&frame.lists, &lists));
            check.finish();
        }
    }
}

#[test]
fn a_lights_depths_match() {
    let case = case(|view| side_by_side(&[view]));
    let depths = case.expected(Writes::Depths);
    assert!(drawn(&depths) > 1000);
    for tier in Tier::ALL {
        let mut check = Parity::new(DEPTHS, tier, MOVED_PIXELS);
        let frame = Rig::new(tier, LargeTriangles::Tiles, Writes::Depths).draw_whole(&case);
        check.case("deforming", share_moved(&frame.pixels, &depths));
        check.finish();
    }
}

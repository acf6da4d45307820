//! The rasterisers of alpha-tested and blended surfaces, and those of lights.

use driftengine_cull::layout::Surfaces;
use driftengine_raster::{LargeTriangles, Pixel, Writes};
use driftengine_testkit::{Parity, Tier};

use super::{MOVED_BY_CLIPPING, MOVED_PIXELS, draw_all, drawn, moved, share_moved};
use crate::{
    case::{Case, Lists},
    rig::Rig,
    see_through::{EXACT, EXACT_LIGHTS, ROUNDED, ROUNDED_LIGHTS},
};

pub const CUTOUT: &[&str] = &["raster_cutout/draw_clusters", "raster_cutout/draw_tiles"];
const CUTOUT_HARDWARE: &[&str] =
    &["raster_cutout/hardware_vertex", "raster_cutout/hardware_fragment"];
pub const BLENDED: &[&str] = &["raster_blended/draw_clusters", "raster_blended/draw_tiles"];
const BLENDED_HARDWARE: &[&str] =
    &["raster_blended/hardware_vertex", "raster_blended/hardware_fragment"];
pub const DEPTHS: &[&str] = &[
    "raster_depths/draw_clusters",
    "raster_depths/draw_tiles",
    "raster_cutout_depths/draw_clusters",
    "raster_cutout_depths/draw_tiles",
];

/// Bilinear weights have eight bits, which carries about this share of alphas over a threshold.
const MOVED_BY_FILTERING: f64 = 1.0 / 256.0;

pub fn count(lists: &Lists) -> usize {
    lists.iter().map(Vec::len).sum()
}

/// The fragments of `found` that `expected` lacks.
fn extra(found: &Lists, expected: &Lists) -> usize {
    let in_list = |(found, expected): (&Vec<Pixel>, &Vec<Pixel>)| {
        let is_known = |fragment| expected.iter().any(|other| !moved(&(fragment, other)));
        let repeats = found.windows(2).filter(|pair| pair[0].id == pair[1].id).count();
        repeats + found.iter().filter(|&fragment| !is_known(fragment)).count()
    };
    found.iter().zip(expected).map(in_list).sum()
}

pub fn share_unmatched(gpu: &Lists, cpu: &Lists) -> f64 {
    (extra(gpu, cpu) + extra(cpu, gpu)) as f64 / count(cpu) as f64
}

#[test]
fn the_cases_show_every_kind_of_surface() {
    let seen = |case: &Case, pixels: &[Pixel], kind| {
        let entry = |pixel: &Pixel| case.entries.iter().find(|entry| entry.link == pixel.label());
        let drawn = pixels.iter().filter(|pixel| pixel.depth > 0.0);
        drawn.filter(|pixel| case.surfaces(*entry(pixel).unwrap()) == kind).count()
    };
    for case in EXACT.iter().chain(&*ROUNDED).filter(|case| case.size.x > 1) {
        let (pixels, lists) = (case.expected(Writes::Ids), case.expected_lists());
        assert!(seen(case, &pixels, Surfaces::Solid) > 10, "{}", case.name);
        assert!(seen(case, &pixels, Surfaces::Cutout) > 100, "{}", case.name);
        assert!(count(&lists) > 100 && lists.iter().any(|list| list.len() > 2), "{}", case.name);
    }
    for case in EXACT_LIGHTS.iter().chain(&*ROUNDED_LIGHTS) {
        assert!(drawn(&case.expected(Writes::Depths)) > 1000, "{}", case.name);
    }
}

#[test]
fn cutouts_match_exactly_where_nothing_rounds() {
    for tier in Tier::ALL {
        let mut check = Parity::new(CUTOUT, tier, 0.0);
        draw_all((tier, LargeTriangles::Tiles), &EXACT, |name, gpu, cpu| {
            check.equal(name, gpu, cpu)
        });
        check.finish();
    }
}

#[test]
fn lists_match_exactly_where_nothing_rounds() {
    for tier in Tier::ALL {
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Ids);
        let mut check = Parity::new(BLENDED, tier, 0.0);
        for case in &*EXACT {
            let (frame, expected) = (rig.draw_whole(case), case.expected_lists());
            check.equal(&case.name, &frame.lists, &expected);
            check.equal(&case.name, &[frame.demand as usize], &[count(&expected)]);
        }
        check.finish();
    }
}

#[test]
fn textured_surfaces_match_under_any_lens() {
    let twins: Vec<_> =
        ROUNDED.iter().map(|case| (case.expected(Writes::Ids), case.expected_lists())).collect();
    for tier in Tier::ALL {
        for (large, kernels, tolerance) in [
            (LargeTriangles::Tiles, [CUTOUT, BLENDED], MOVED_PIXELS),
            (LargeTriangles::Hardware, [CUTOUT_HARDWARE, BLENDED_HARDWARE], MOVED_BY_CLIPPING),
        ] {
            let [mut cutouts, mut blends] =
                kernels.map(|kernels| Parity::new(kernels, tier, tolerance + MOVED_BY_FILTERING));
            for (case, (pixels, lists)) in ROUNDED.iter().zip(&twins) {
                let frame = Rig::new(tier, large, Writes::Ids).draw_whole(case);
                assert_eq!(frame.demand as usize, count(&frame.lists), "{}", case.name);
                cutouts.case(&case.name, share_moved(&frame.pixels, pixels));
                blends.case(&case.name, share_unmatched(&frame.lists, lists));
            }
            [cutouts, blends].into_iter().for_each(Parity::finish);
        }
    }
}

#[test]
fn a_short_buffer_of_fragments_fills_up_and_reports_its_demand() {
    let case = &ROUNDED[0];
    for tier in Tier::ALL {
        for large in [LargeTriangles::Tiles, LargeTriangles::Hardware] {
            let mut rig = Rig::new(tier, large, Writes::Ids);
            let whole = rig.draw_whole(case);
            for room in [1, whole.demand / 2, whole.demand - 1, whole.demand] {
                rig.fragments = room;
                let frame = rig.draw_whole(case);
                let found = (frame.demand, count(&frame.lists), extra(&frame.lists, &whole.lists));
                assert_eq!(found, (whole.demand, room as usize, 0), "{tier:?}, {large:?}");
                assert!(frame.pixels == whole.pixels, "{tier:?}, {large:?}, room for {room}");
            }
        }
    }
}

#[test]
fn lights_match_exactly_and_stay_in_their_squares() {
    for tier in Tier::ALL {
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Depths);
        let mut check = Parity::new(DEPTHS, tier, 0.0);
        for case in &*EXACT_LIGHTS {
            check.equal(&case.name, &rig.draw_whole(case).pixels, &case.expected(Writes::Depths));
        }
        check.finish();
    }
}

#[test]
fn lights_match_under_any_lens_and_stay_in_their_squares() {
    for tier in Tier::ALL {
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Depths);
        let mut check = Parity::new(DEPTHS, tier, MOVED_PIXELS + MOVED_BY_FILTERING);
        for case in &*ROUNDED_LIGHTS {
            let mut pixels = rig.draw_whole(case).pixels;
            check.case(&case.name, share_moved(&pixels, &case.expected(Writes::Depths)));
            for view in &case.views {
                for y in view.origin.y..view.origin.y + view.size.y {
                    pixels[(y * view.pitch + view.origin.x) as usize..][..view.size.x as usize]
                        .fill(Pixel::default());
                }
            }
            assert_eq!(drawn(&pixels), 0, "{}: writes outside the squares", case.name);
        }
        check.finish();
    }
}

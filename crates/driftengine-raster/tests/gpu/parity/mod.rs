use std::sync::LazyLock;

use driftengine_cull::{
    capacity::Lengths,
    layout::{MOST_TOGETHER, WORKGROUP_CLUSTERS},
};
use driftengine_model::Mesh;
use driftengine_pass::indirect::MAX_GROUPS;
use driftengine_raster::{
    LargeTriangles, Pixel, Writes, capacity::LargeCapacity, layout::SUBPIXELS,
};
use driftengine_testkit::{Parity, Tier};
use glam::{DAffine3, UVec2, uvec2, vec2};

use crate::{
    case::Case,
    cases::{self, flat_triangles, model, on_screen, pixel_view},
    rig::{AMPLE, Rig, queues},
};

mod attachment;
mod deforming;
mod surfaces;

const COMPUTE: &[&str] = &["raster/clear", "raster/draw_clusters", "raster/draw_tiles"];
const HARDWARE: &[&str] = &["raster/hardware_vertex", "raster/hardware_fragment"];
const BOTH_WRITES: [Writes; 2] = [Writes::Ids, Writes::Counts];

/// Other rounding can snap a vertex one subpixel away. That moves depths by less than this share.
const SAME_DEPTH: f32 = 2e-3;
/// It also moves a few pixels across an edge: at most this share of those drawn.
const MOVED_PIXELS: f64 = 5e-3;
/// Hardware snaps new vertices wherever it clips. That moves both edges of every clipped sliver
/// by up to a subpixel, which is 2/256 of the pixels along it.
const MOVED_BY_CLIPPING: f64 = MOVED_PIXELS + 2.0 / SUBPIXELS as f64;

static EXACT: LazyLock<Vec<Case>> = LazyLock::new(cases::exact);
static ROUNDED: LazyLock<Vec<Case>> = LazyLock::new(cases::rounded);

fn drawn(pixels: &[Pixel]) -> usize {
    pixels.iter().filter(|pixel| pixel.depth > 0.0).count()
}

fn moved((gpu, cpu): &(&Pixel, &Pixel)) -> bool {
    gpu.id != cpu.id || (gpu.depth - cpu.depth).abs() > SAME_DEPTH * cpu.depth
}

fn share_moved(gpu: &[Pixel], cpu: &[Pixel]) -> f64 {
    gpu.iter().zip(cpu).filter(moved).count() as f64 / drawn(cpu) as f64
}

/// Gives `compare` each case's name and its pixels on the GPU and the CPU, for ids and counts.
fn draw_all(
    (tier, large): (Tier, LargeTriangles),
    cases: &[Case],
    mut compare: impl FnMut(&str, &[Pixel], &[Pixel]),
) {
    for writes in BOTH_WRITES {
        let rig = Rig::new(tier, large, writes);
        for case in cases {
            let frame = rig.draw_whole(case);
            compare(&format!("{writes:?}: {}", case.name), &frame.pixels, &case.expected(writes));
        }
    }
}

#[test]
fn the_cases_draw_what_they_are_meant_to() {
    for case in &*ROUNDED {
        assert!(drawn(&case.expected(Writes::Ids)) > 1000, "{}", case.name);
    }
    for case in EXACT.iter().filter(|case| case.size.min_element() > 3) {
        let is_empty = drawn(&case.expected(Writes::Ids)) == 0;
        assert_eq!(is_empty, case.name.starts_with("out of view"), "{}", case.name);
    }
    assert!(EXACT.iter().any(|case| queues(case)[..4].iter().all(|class| class.len() > 64)));
}

#[test]
fn compute_matches_exactly_where_nothing_rounds() {
    for tier in Tier::ALL {
        let mut check = Parity::new(COMPUTE, tier, 0.0);
        draw_all((tier, LargeTriangles::Tiles), &EXACT, |name, gpu, cpu| {
            check.equal(name, gpu, cpu)
        });
        check.finish();
    }
}

#[test]
fn both_ways_of_drawing_match_under_any_lens() {
    for tier in Tier::ALL {
        for (large, kernels, tolerance) in [
            (LargeTriangles::Tiles, COMPUTE, MOVED_PIXELS),
            (LargeTriangles::Hardware, HARDWARE, MOVED_BY_CLIPPING),
        ] {
            let mut check = Parity::new(kernels, tier, tolerance);
            draw_all((tier, large), &ROUNDED, |name, gpu, cpu| {
                check.case(name, share_moved(gpu, cpu))
            });
            check.finish();
        }
    }
}

/// Hardware that clips a triangle moves its edges, so these stay on the screen.
#[test]
fn hardware_breaks_ties_on_edges_as_compute_does() {
    let (view, random) = (pixel_view(UVec2::splat(128)), &mut fastrand::Rng::with_seed(3));
    let place = DAffine3::from_translation(on_screen(vec2(48.0, 48.0), 0.0).into());
    let cases = [8, 300].map(|count| {
        let mesh = flat_triangles(UVec2::splat(32), count, 44.0, 4.0, random);
        Case::new("corners on pixel centres", view, &[model(mesh, true, [place])])
    });
    for tier in Tier::ALL {
        let mut check = Parity::new(HARDWARE, tier, 0.0);
        let ways = (tier, LargeTriangles::Hardware);
        draw_all(ways, &cases, |name, gpu, cpu| {
            // Interpolation may round even a constant depth, and so settle ties in depth its own way.
            let same = |gpu: &Pixel, cpu: &Pixel| {
                (gpu.depth - cpu.depth).abs() < 1e-6
                    && (gpu.id == cpu.id || name.starts_with("Ids"))
            };
            check.compare(name, gpu, cpu, |gpu, cpu| f64::from(u8::from(!same(gpu, cpu))));
        });
        check.finish();
    }
}

#[test]
fn workgroups_that_take_more_clusters_draw_the_same() {
    let case = EXACT.iter().find(|case| case.name.starts_with("every size class")).unwrap();
    for tier in Tier::ALL {
        let mut rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Ids);
        let mut check = Parity::new(COMPUTE, tier, 0.0);
        while rig.together < MOST_TOGETHER {
            rig.together *= 2;
            let name = format!("{} together", rig.together);
            check.equal(&name, &rig.draw_whole(case).pixels, &case.expected(Writes::Ids));
        }
        check.finish();
    }
}

#[test]
fn workgroups_spill_into_a_second_dimension() {
    // The late phase alone, which takes two thirds, is to be over the limit.
    let spills = |size: &UVec2| size.element_product() * 2 / 3 / WORKGROUP_CLUSTERS > MAX_GROUPS;
    let size = (1..).map(|rows| uvec2(1000, rows)).find(spills).unwrap();
    let corners = [vec2(-0.5, -0.25), vec2(0.0, 0.5), vec2(0.5, -0.25)];
    let dot = Mesh::new(corners.map(|corner| on_screen(corner, 0.5)).into(), vec![0, 1, 2]);
    let places = (0..size.element_product()).map(|index| {
        let pixel = uvec2(index % size.x, index / size.x).as_vec2();
        DAffine3::from_translation(on_screen(pixel, 0.0).into())
    });
    let case = Case::new("a cluster on each pixel", pixel_view(size), &[model(dot, false, places)]);
    let expected = case.expected(Writes::Ids);
    assert_eq!(drawn(&expected), expected.len());
    for tier in Tier::ALL {
        let rig = Rig::new(tier, LargeTriangles::Tiles, Writes::Ids);
        let classes = [case.entries.clone(), vec![], vec![], vec![], vec![], vec![]];
        let mut check = Parity::new(&["raster/clear", "raster/draw_clusters"], tier, 0.0);
        check.equal(&case.name, &rig.draw(&case, &classes, &AMPLE).pixels, &expected);
        check.finish();
    }
}

#[test]
fn short_queues_report_their_demand_and_draw_nothing_stray() {
    let view = pixel_view(UVec2::splat(512));
    let mesh = flat_triangles(UVec2::ONE, 150, 200.0, 1.0, &mut fastrand::Rng::with_seed(4));
    let place = DAffine3::from_translation(on_screen(vec2(256.0, 256.0), 0.0).into());
    let case = Case::new("short queues", view, &[model(mesh, true, [place; 2])]);
    let (classes, expected) = (queues(&case), case.expected(Writes::Counts));
    let counts = |pixels: &[Pixel]| pixels.iter().map(|pixel| pixel.id).collect::<Vec<_>>();
    for tier in Tier::ALL {
        for (large, kernels, lengths) in [
            (LargeTriangles::Tiles, COMPUTE, [5, 4096]),
            (LargeTriangles::Tiles, COMPUTE, [4096, 7]),
            (LargeTriangles::Hardware, HARDWARE, [5, 1]),
        ] {
            let rig = Rig::new(tier, large, Writes::Counts);
            let mut capacity = LargeCapacity(Lengths(lengths));
            let mut frame = rig.draw(&case, &classes, &capacity);
            assert!(!capacity.held(&frame.counters[0]), "{large:?} in {lengths:?}");
            let stray =
                |(gpu, cpu): (&Pixel, &Pixel)| gpu.id > cpu.id || gpu.depth > cpu.depth + 1e-6;
            assert!(!frame.pixels.iter().zip(&expected).any(stray), "{large:?} in {lengths:?}");

            // Only a triangle that fits asks for its tiles, so it can take two rounds.
            for _ in 0..2 {
                capacity.fit(Default::default(), view.size, &frame.counters[0], Some(1), 1 << 24);
                frame = rig.draw(&case, &classes, &capacity);
            }
            assert!(capacity.held(&frame.counters[0]));
            let mut check = Parity::new(kernels, tier, 0.0);
            check.equal(&case.name, &counts(&frame.pixels), &counts(&expected));
            check.finish();
        }
    }
}

#[test]
fn wide_and_narrow_tiles_that_meet_in_their_queue_are_drawn_once() {
    // Apart from one another, so that no pixel is covered twice.
    let corners = (0..24).flat_map(|at| {
        let (left, width) = (at as f32 * 64.0, [6.0, 60.0][at % 2]);
        [vec2(left, 0.0), vec2(left, 60.0), vec2(left + width, 0.0)].map(|at| on_screen(at, 0.5))
    });
    let mesh = Mesh::new(corners.collect(), (0..72).collect());
    let models = [model(mesh, true, [DAffine3::IDENTITY])];
    let case = Case::new("both ends", pixel_view(uvec2(24 * 64, 64)), &models);
    let rig = Rig::new(Tier::Portable, LargeTriangles::Tiles, Writes::Counts);
    let fullest = rig.draw_whole(&case).counters[0].into_iter().max_by_key(|of| of.triangles);
    let [wide, narrow] = fullest.map(|of| [of.wide_tiles, of.narrow_tiles]).unwrap();
    assert!(wide > 0 && narrow > 0, "{wide} and {narrow}");

    let capacity = LargeCapacity(Lengths([64, wide.max(narrow)]));
    let frame = rig.draw(&case, &queues(&case), &capacity);
    assert!(!capacity.held(&frame.counters[0]));
    assert_eq!(frame.pixels.iter().map(|pixel| pixel.id).max(), Some(1));
}

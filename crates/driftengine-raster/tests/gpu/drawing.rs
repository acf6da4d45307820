//! Culling and the rasterisers together, frame after frame.

use driftengine_pass::{Recorder, Timer};
use driftengine_raster::{
    Drawing, DrawingError, DrawingOptions, DrawingPass, LargeTriangles, Pixel, Subject, Writes,
};
use driftengine_testkit::{Gpu, Tier, gpu_with, read, submit};

use crate::{
    case::Case,
    rig::{read_pixels, unlink},
    see_through::{EXACT, EXACT_LIGHTS},
};

/// Culling labels clusters its own way, so ids cannot be compared.
fn depths(pixels: &[Pixel]) -> Vec<f32> {
    pixels.iter().map(|pixel| pixel.depth).collect()
}

fn sorted_depths(lists: &[Vec<Pixel>]) -> Vec<Vec<f32>> {
    let mut lists: Vec<_> = lists.iter().map(|list| depths(list)).collect();
    lists.iter_mut().for_each(|list| list.sort_by(f32::total_cmp));
    lists
}

/// Starts with queues of one entry, and checks each frame that reports no overflow.
fn settle(case: &Case, writes: Writes) {
    // On the shared device, another test's poll could be the one that delivers the figures.
    let gpu @ Gpu { device, queue } = &gpu_with(Tier::Portable, Default::default());
    let (pass, mut drawing) = (DrawingPass::new(device, Tier::Portable), Drawing::default());
    let (scene, buffers) = &case.upload(gpu);
    let subject = Subject { scene, buffers, views: &case.views, lod_error: 0.0, size: case.size };
    let options = DrawingOptions {
        writes,
        large: LargeTriangles::Tiles,
        occlusion: true,
        queue_length: Some(1),
    };
    let mut whole = 0;
    for number in 0..20 {
        drawing.prepare(&pass, subject, options).unwrap();
        submit(gpu, |encoder| {
            drawing.record(queue, &mut Recorder::new(encoder, &mut Timer::default()));
            drawing.end_frame(device, encoder);
        });
        assert!(drawing.is_current());
        if drawing.stats().unwrap().overflowed {
            continue;
        }
        assert!(number > 0, "one entry cannot be enough");
        let frame = drawing.frame().unwrap();
        let pixels = read_pixels(gpu, &frame.visibility, case.size, writes);
        assert!(depths(&pixels) == depths(&case.expected(writes)), "frame {number}");
        assert_eq!(frame.fragments.is_some(), writes == Writes::Ids);
        if let Some(fragments) = &frame.fragments {
            let lists = unlink(&read(gpu, fragments), case.size);
            assert!(
                sorted_depths(&lists) == sorted_depths(&case.expected_lists()),
                "frame {number}"
            );
        }
        whole += 1;
    }
    assert!(whole >= 3, "only {whole} frames were whole");
}

#[test]
fn a_cameras_queues_grow_until_it_draws_what_the_twin_does() {
    settle(&EXACT[1], Writes::Ids);
}

#[test]
fn so_do_those_of_many_lights() {
    settle(&EXACT_LIGHTS[1], Writes::Depths);
}

#[test]
fn a_number_of_views_that_the_buffer_cannot_take_is_refused() {
    let (gpu, case) = (&driftengine_testkit::gpu(Tier::Portable), &EXACT[1]);
    let (pass, (scene, buffers)) =
        (DrawingPass::new(&gpu.device, Tier::Portable), &case.upload(gpu));
    for (writes, count) in [(Writes::Ids, 0), (Writes::Ids, 2), (Writes::Depths, 65)] {
        let views = &vec![case.views[0]; count];
        let subject = Subject { scene, buffers, views, lod_error: 0.0, size: case.size };
        let large = LargeTriangles::Tiles;
        let options = DrawingOptions { writes, large, occlusion: true, queue_length: None };
        let refusal = Drawing::default().prepare(&pass, subject, options);
        assert!(
            matches!(refusal, Err(DrawingError::Views(found)) if found == count),
            "{refusal:?}"
        );
    }
}

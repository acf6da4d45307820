//! The kernels that write ordinary draws.

use driftengine_cull::{
    Phase,
    draws::{
        DrawLayout, DrawOptions, DrawPass, DrawRange, DrawSelection, Draws, Object, Objects,
        farthest_sample,
    },
};
use driftengine_depth::{Pyramid, PyramidSource, convention::flip_depth};
use driftengine_pass::{buffer, indirect::IndexedDrawArguments};
use driftengine_testkit::{Gpu, Parity, Tier, compute, gpu, read};
use fastrand::Rng;
use glam::{DAffine3, DVec3, UVec2, uvec2};

use crate::{
    BORDERLINE, Tally,
    inputs::{self, FAR_AWAY},
    renderer::{Format, Renderer},
};

const DISTANCE: f64 = 60.0;

/// Boxes of every size, some flat and some vacant. Each one's first index is its slot.
fn objects(random: &mut Rng, center: DVec3, count: u32) -> Vec<Object> {
    let object = |slot| {
        let position = center + inputs::point(random, DISTANCE);
        let min = inputs::point(random, 2.0).as_vec3();
        let mut size = inputs::point(random, 2.0).abs().as_vec3() * random.f32().powi(4);
        size.y *= f32::from(random.bool());
        let (indices, base_vertex) = (random.u32(..10) * 3, random.i32(..));
        let range = DrawRange { indices, first_index: slot, base_vertex, first_instance: 0 };
        Object::new(min, min + size, &inputs::transform(random, position), range).unwrap()
    };
    (0..count).map(object).collect()
}

/// The slots that a phase draws, once all else about its arguments is found to be in order.
fn drawn(
    gpu: &Gpu,
    draws: &Draws,
    phase: Phase,
    layout: DrawLayout,
    objects: &[Object],
) -> Vec<u32> {
    let count = read::<u32>(gpu, draws.count(phase))[0] as usize;
    let mut written: Vec<IndexedDrawArguments> = read(gpu, draws.arguments(phase));
    written.truncate(if layout == DrawLayout::Compact { count } else { objects.len() });
    for (place, draw) in written.iter().enumerate() {
        let IndexedDrawArguments { indices, instances, first_index, base_vertex, first_instance } =
            *draw;
        let slot = if layout == DrawLayout::Compact { first_index as usize } else { place };
        assert_eq!(
            DrawRange { indices, first_index, base_vertex, first_instance },
            objects[slot].range
        );
        assert!(instances <= 1);
    }
    written.retain(|draw| draw.instances == 1);
    assert_eq!(written.len(), count);
    written.iter().map(|draw| draw.first_index).collect()
}

#[test]
fn select_draws() {
    let usual = uvec2(321, 179);
    let scenes = [
        (0, DVec3::ZERO, usual),
        (1, DVec3::ZERO, usual),
        (256, DVec3::ZERO, UVec2::ONE),
        (257, DVec3::ZERO, uvec2(1, 257)),
        (5000, FAR_AWAY, usual),
        (70_000, DVec3::ZERO, usual),
    ];
    let modes = [
        (DrawLayout::Slots, true),
        (DrawLayout::Compact, true),
        (DrawLayout::Slots, false),
        (DrawLayout::Compact, false),
    ];
    for tier in Tier::ALL {
        let (gpu, random) = (gpu(tier), &mut Rng::with_seed(1));
        let pass = DrawPass::new(&gpu.device);
        let mut check = Parity::new(&["draws/clear_count", "draws/select_draws"], tier, BORDERLINE);
        let (mut late_draws, mut still_hidden) = (0, 0);
        for ((count, center, size), (layout, occlusion)) in
            scenes.into_iter().flat_map(|scene| modes.map(|mode| (scene, mode)))
        {
            let mut list = objects(random, center, count);
            let slots = Objects::new(&gpu.device, count).unwrap();
            slots.write(&gpu.queue, 0, &list).unwrap();
            let cleared = vec![0.0f32; size.element_product() as usize];
            let buffer = &buffer::storage_from(&gpu.device, "depth", &cleared);
            let depth = occlusion.then_some(PyramidSource::Buffer { buffer, size, stride: 1 });
            let options = DrawOptions { layout, depth, pixel_centres_only: random.bool() };
            let mut draws = pass.prepare(&slots, options).unwrap();

            let (mut previous, mut pyramid) = (None, Pyramid::build(&cleared, size));
            let mut tally = Tally::default();
            for projection in inputs::projections(DISTANCE) {
                let camera = inputs::camera(random, center, DISTANCE, projection);
                let view = draws.precision().view(&camera, size).unwrap();
                let view = if occlusion { view.with_occlusion(previous.as_ref()) } else { view };
                let depth = inputs::tiled_depth(random, &camera, &view, DISTANCE);
                gpu.queue.write_buffer(buffer, 0, bytemuck::cast_slice(&depth));
                draws.update(&gpu.queue, &camera, size).unwrap();
                compute(&gpu, |pass| {
                    [Phase::Early, Phase::Late].map(|phase| draws.record(pass, phase))
                });

                let early = DrawSelection::early(&view, &list, &pyramid);
                (previous, pyramid) = (Some(view), Pyramid::build(&depth, size));
                let late = early.late(&view, &list, &pyramid);
                late_draws += late.drawn.len();
                still_hidden += late.hidden.len();
                tally.same(drawn(&gpu, &draws, Phase::Early, layout, &list), early.drawn);
                tally.same(drawn(&gpu, &draws, Phase::Late, layout, &list), late.drawn);

                if let Some(object) = list.last_mut() {
                    *object = Object { range: object.range, ..objects(random, center, 1)[0] };
                    slots.write(&gpu.queue, count - 1, &[*object]).unwrap();
                }
            }
            check.case(&format!("{count} objects at {center}, {size}, {options:?}"), tally.share());
        }
        check.finish();
        assert!(late_draws > 1000 && still_hidden > 1000, "{late_draws} and {still_hidden}");
    }
}

#[test]
fn farthest_samples() {
    for tier in Tier::ALL {
        let (gpu, random) = (gpu(tier), &mut Rng::with_seed(2));
        let pass = DrawPass::new(&gpu.device);
        let mut check = Parity::new(&["draws_resolve/farthest_sample"], tier, 0.0);
        let nothing = Objects::new(&gpu.device, 0).unwrap();
        let sizes = [UVec2::ONE, uvec2(8, 8), uvec2(9, 7), uvec2(1, 257), uvec2(201, 103)];
        for (size, conventional) in sizes.into_iter().flat_map(|size| [(size, false), (size, true)])
        {
            let cube = |_| {
                DAffine3::from_rotation_translation(
                    inputs::rotation(random),
                    inputs::point(random, 2.0),
                )
            };
            let cubes: Vec<_> = (0..40).map(cube).collect();
            let format = Format { size, samples: 4, conventional, ..Format::default() };
            let renderer = Renderer::new(&gpu, format, &cubes);
            let camera = inputs::camera(random, DVec3::ZERO, 6.0, inputs::projections(6.0)[2]);
            let mut samples = renderer.draw_everything(&camera);
            if conventional {
                samples = samples.into_iter().map(flip_depth).collect();
            }
            let farthest: Vec<_> =
                samples.chunks(4).map(|pixel| farthest_sample(pixel.iter().copied())).collect();

            let options = DrawOptions { depth: Some(renderer.depth()), ..DrawOptions::default() };
            let draws = pass.prepare(&nothing, options).unwrap();
            compute(&gpu, |pass| draws.record(pass, Phase::Late));
            let words = read(&gpu, draws.pyramid().unwrap().buffer());
            check.equal(
                &format!("{format:?}"),
                &words,
                &Pyramid::build(&farthest, size).to_words(),
            );
        }
        check.finish();
    }
}

use bytemuck::{Pod, Zeroable};
use driftengine_depth::{
    PYRAMID_WGSL, Pyramid, PyramidPass, PyramidSource, layout::LEVELS_PER_DISPATCH,
};
use driftengine_pass::{Kernel, Shader, buffer};
use driftengine_testkit::{Parity, Tier, compute, gpu, read};
use fastrand::Rng;
use glam::{UVec2, uvec2};
use wgpu::util::DeviceExt;

use crate::{build, random_depth, texture_descriptor};

/// Awkward sizes, those on either side of a workgroup's edge, and random ones.
fn sizes(random: &mut Rng) -> Vec<UVec2> {
    let awkward = [(1, 1), (2, 1), (3, 2), (1, 257), (4097, 3), (3, 4097), (1023, 769)];
    let edges = [31, 32, 33, 63, 64, 65, 95, 96, 97, 127, 128, 129];
    let mut sizes = awkward.map(UVec2::from).to_vec();
    sizes.extend(edges.map(UVec2::splat));
    sizes.extend([uvec2(2047, 65), uvec2(33, 2048)]);
    sizes.extend((0..20).map(|_| uvec2(random.u32(1..300), random.u32(1..300))));
    sizes
}

/// Random depths, and a slope whose farthest pixels are the leftover ones at every level.
fn images(random: &mut Rng) -> Vec<(UVec2, Vec<f32>)> {
    let mut images = Vec::new();
    for size in sizes(random) {
        let slope = |index| 1.0 / (1 + index % size.x + index / size.x) as f32;
        images.push((size, (0..size.element_product()).map(slope).collect()));
        images.push((size, random_depth(size, random)));
    }
    images
}

#[test]
fn pyramid_from_buffer() {
    for tier in Tier::ALL {
        let (gpu, mut random) = (gpu(tier), Rng::with_seed(1));
        let pass = PyramidPass::new(&gpu.device);
        let mut first = Parity::new(&["pyramid_from_buffer/reduce"], tier, 0.0);
        let mut further = Parity::new(&["pyramid_from_level/reduce"], tier, 0.0);
        let mut images = images(&mut random);
        images.push((uvec2(1920, 1080), random_depth(uvec2(1920, 1080), &mut random)));
        for (size, depth) in images {
            let stride = random.u32(1..=3);
            let mut words = vec![-1.0; depth.len() * stride as usize];
            for (pixel, &depth) in words.chunks_mut(stride as usize).zip(&depth) {
                pixel[stride as usize - 1] = depth;
            }
            let buffer = &buffer::storage_from(&gpu.device, "depth", &words);
            let pyramid = build(&gpu, &pass, PyramidSource::Buffer { buffer, size, stride });

            let name = format!("{size}, stride {stride}");
            let (words, twin) = (read(&gpu, pyramid.buffer()), Pyramid::build(&depth, size));
            first.equal(&name, &words, &twin.to_words());
            if twin.header().levels > LEVELS_PER_DISPATCH {
                further.equal(&name, &words, &twin.to_words());
            }
        }
        first.finish();
        further.finish();
    }
}

#[test]
fn pyramid_from_texture() {
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let pass = PyramidPass::new(&gpu.device);
        let mut check = Parity::new(&["pyramid_from_texture/reduce"], tier, 0.0);
        for (size, depth) in images(&mut Rng::with_seed(2)) {
            let texture = &gpu.device.create_texture_with_data(
                &gpu.queue,
                &texture_descriptor(size, wgpu::TextureFormat::R32Float),
                Default::default(),
                bytemuck::cast_slice(&depth),
            );
            let words = |source| read(&gpu, build(&gpu, &pass, source).buffer());
            check.equal(
                &format!("{size}"),
                &words(PyramidSource::Texture(texture)),
                &Pyramid::build(&depth, size).to_words(),
            );
            check.equal(
                &format!("{size}, conventional"),
                &words(PyramidSource::ConventionalTexture(texture)),
                &Pyramid::from_shadow_map(&depth, size).to_words(),
            );
        }
        check.finish();
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Query {
    low: UVec2,
    high: UVec2,
    nearest: f32,
    hidden: u32,
}

const ASK: &str = "
    struct Query { low: vec2u, high: vec2u, nearest: f32, hidden: u32 }
    @group(0) @binding(0) var<storage, read_write> queries: array<Query>;
    @compute @workgroup_size(64)
    fn ask(@builtin(global_invocation_id) id: vec3u) {
        let query = queries[id.x];
        queries[id.x].hidden = u32(pyramid_hides(query.low, query.high, query.nearest));
    }";

/// Rectangles of every scale, some off the edge or inverted, at depths near those they will read.
fn random_query(size: UVec2, depth: &[f32], random: &mut Rng) -> Query {
    let low = uvec2(random.u32(..=size.x), random.u32(..=size.y));
    let reach = 1 << random.u32(..=size.max_element().ilog2() + 1);
    let high = low + uvec2(random.u32(..reach), random.u32(..reach));
    let own = low.min(size - 1);
    let own = depth[(own.y * size.x + own.x) as usize];
    let (low, high, nearest) = match random.u32(..16) {
        0 => (high, low, 0.0),
        1 => (low, UVec2::MAX, 0.0),
        2 => (low, high, -1.0),
        3..6 => (low, low, own),
        _ => (low, high, random.f32() * 2.0 / (reach * reach) as f32),
    };
    Query { low, high, nearest, hidden: 2 }
}

#[test]
fn pyramid_hides() {
    const GROUPS: u32 = 32;
    for tier in Tier::ALL {
        let (gpu, mut random) = (gpu(tier), Rng::with_seed(3));
        let shader = Shader::from_wgsl(&gpu.device, "ask", [PYRAMID_WGSL, ASK].concat());
        let kernel = Kernel::new(&shader, "ask");
        let mut check = Parity::new(&["pyramid_hides"], tier, 0.0);
        let mut answers = [0; 2];
        let mut images = images(&mut random);
        images.push((uvec2(9, 7), vec![0.0; 63]));
        for (size, depth) in images {
            let twin = Pyramid::build(&depth, size);
            let asked: Vec<_> =
                (0..GROUPS * 64).map(|_| random_query(size, &depth, &mut random)).collect();
            let pyramid = buffer::storage_from(&gpu.device, "pyramid", &twin.to_words());
            let queries = buffer::storage_from(&gpu.device, "queries", &asked);
            let bound = kernel.bind(&[
                ("pyramid", pyramid.as_entire_binding()),
                ("queries", queries.as_entire_binding()),
            ]);
            compute(&gpu, |pass| bound.dispatch(pass, GROUPS));

            let hidden: Vec<_> = read::<Query>(&gpu, &queries).iter().map(|q| q.hidden).collect();
            let expected: Vec<_> =
                asked.iter().map(|q| u32::from(twin.hides(q.low, q.high, q.nearest))).collect();
            check.equal(&format!("{size}"), &hidden, &expected);
            expected.iter().for_each(|&hidden| answers[hidden as usize] += 1);
        }
        check.finish();
        assert!(answers.iter().all(|&count| count > 20_000), "one-sided queries: {answers:?}");
    }
}

use std::f32::consts::PI;

use driftengine_lighting::{
    BRDF_WGSL, Reflectance,
    brdf::{DIELECTRIC_F0, LEAST_ROUGHNESS},
};
use driftengine_pass::{Kernel, Shader, buffer};
use driftengine_testkit::{Parity, Tier, assert_constants, compute, gpu, read};
use glam::{Vec3, Vec4};

use crate::direction;

const HARNESS: &str = "
    @group(0) @binding(0) var<storage, read> queries: array<mat4x4f>;
    @group(0) @binding(1) var<storage, read_write> answers: array<vec4f>;
    @compute @workgroup_size(1)
    fn answer(@builtin(global_invocation_id) id: vec3u) {
        let query = queries[id.x];
        let surface = Reflectance(query[0].xyz, query[0].w, query[1].w);
        answers[id.x] = vec4f(reflected(surface, query[1].xyz, query[2].xyz, query[3].xyz), 0.0);
    }";

/// A surface, then its normal and the directions to the eye and to the light.
type Query = (Reflectance, [Vec3; 3]);

fn random_queries() -> Vec<Query> {
    let mut random = fastrand::Rng::with_seed(1);
    let query = |_| {
        let [red, green, blue, metalness, roughness] = [(); 5].map(|()| random.f32());
        let directions = [(); 3].map(|()| direction(random.f32() * 2.0 - 1.0, random.f32()));
        (Reflectance { base_color: Vec3::new(red, green, blue), metalness, roughness }, directions)
    };
    (0..4000).map(query).collect()
}

/// Head on, mirrored, grazing, opposed and from behind, at the ends of each factor's range.
fn edge_queries() -> Vec<Query> {
    let heights = [1.0, 0.6, 1e-3, 0.0, -0.6, -1.0];
    let mut queries = Vec::new();
    for (metalness, roughness) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let surface = Reflectance { base_color: Vec3::new(1.0, 0.5, 0.0), metalness, roughness };
        for to_eye in heights.map(|height| direction(height, 0.0)) {
            let lights = [to_eye, -to_eye, to_eye.with_x(-to_eye.x), Vec3::Z];
            queries.extend(lights.map(|to_light| (surface, [Vec3::Z, to_eye, to_light])));
        }
    }
    queries
}

#[test]
fn constants_agree() {
    assert_constants!(BRDF_WGSL, PI, DIELECTRIC_F0, LEAST_ROUGHNESS);
}

#[test]
fn reflected_radiance_agrees() {
    let pack = |(surface, [normal, to_eye, to_light]): &Query| {
        let color = surface.base_color.extend(surface.metalness);
        [color, normal.extend(surface.roughness), to_eye.extend(0.0), to_light.extend(0.0)]
    };
    let twin = |&(surface, [normal, to_eye, to_light]): &Query| {
        surface.reflected(normal, to_eye, to_light).extend(0.0)
    };
    let relative = |gpu: &Vec4, cpu: &Vec4| f64::from(gpu.distance(*cpu) / cpu.length().max(1e-2));
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let shader = Shader::from_wgsl(&gpu.device, "brdf", [BRDF_WGSL, HARNESS].concat());
        let kernel = Kernel::new(&shader, "answer");
        let mut check = Parity::new(&["reflected"], tier, 1e-3);
        for (name, queries) in [("random", random_queries()), ("edges", edge_queries())] {
            let packed: Vec<_> = queries.iter().map(pack).collect();
            let inputs = buffer::storage_from(&gpu.device, "queries", &packed);
            let answers =
                buffer::storage_from(&gpu.device, "answers", &vec![Vec4::NAN; packed.len()]);
            let bound = kernel.bind(&[
                ("queries", inputs.as_entire_binding()),
                ("answers", answers.as_entire_binding()),
            ]);
            compute(&gpu, |pass| bound.dispatch(pass, packed.len() as u32));
            let expected: Vec<_> = queries.iter().map(twin).collect();
            check.compare(name, &read(&gpu, &answers), &expected, relative);
        }
        check.finish();
    }
}

use driftengine_lighting::{PUNCTUAL_WGSL, PunctualLight, punctual::NO_SHADOW_VIEW};
use driftengine_model::shapes;
use driftengine_pass::{Kernel, Shader, buffer::storage_from};
use driftengine_shaders::shade::SHADOW;
use driftengine_shadow::{layout::*, lookup::*};
use driftengine_testkit::{Parity, Tier, assert_constants, assert_layout, compute, gpu, read};
use glam::{DVec3, Vec2, Vec4, dvec3};

use crate::stage::{KINDS, Stage};

const KERNEL: &str = "
    @group(0) @binding(0) var<storage, read> maps: array<ShadowMap>;
    @group(0) @binding(1) var<storage, read> light: PunctualLight;
    @group(0) @binding(2) var<storage, read> queries: array<array<vec4f, 3>>;
    @group(0) @binding(3) var<storage, read_write> answers: array<f32>;
    fn shadow_map(index: u32) -> ShadowMap { return maps[index]; }
    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        let query = queries[id.x];
        let receiver = Receiver(query[0].xyz, query[1].xyz, query[0].w, query[1].w);
        answers[id.x] = shadow(light, query[2].xyz, receiver);
    }";
const GROUPS: u32 = 32;

fn source() -> String {
    [PUNCTUAL_WGSL, SHADOW, KERNEL].concat()
}

#[test]
fn rust_and_wgsl_agree() {
    let source = &*source();
    assert_layout!(
        source,
        ShadowMap { screen_from_relative, origin, side, texel, band, lift, pitch }
    );
    assert_constants!(source, MAX_MAPS, CUBE_FACES, FILTER_REACH, STEEPEST, SHADOW_DEPTH_MARGIN);
}

#[test]
fn the_lookup_matches_its_twin() {
    let (floor, knot) = (shapes::plane(Vec2::splat(60.0), 1), shapes::torus_knot(60, 6));
    let meshes = [(&floor, DVec3::NEG_Y), (&knot, DVec3::ZERO)];
    let stages = [0.001, 1.0, 1000.0].map(|s| (s, Stage::new(&meshes, dvec3(1.0, 1.0, 2.0), s)));
    for tier in Tier::ALL {
        let (gpu, mut random) = (&gpu(tier), fastrand::Rng::with_seed(1));
        let kernel = Kernel::new(&Shader::from_wgsl(&gpu.device, "shadow", source()), "main");
        // A place in a map rounds by about 1e-4 of a texel, and the filter's weights with it.
        let mut check = Parity::new(&["shadow"], tier, 1e-3);
        for ((scale, stage), kind) in stages.iter().flat_map(|s| KINDS.map(|kind| (s, kind))) {
            let drawn = stage.draw(kind, dvec3(0.5, 2.0, -2.0));
            // On the floor, near and beyond the cascades, and in the air with any normal.
            let query = |index: u32| {
                let [place, turn] =
                    [(); 2].map(|()| DVec3::from([(); 3].map(|()| random.f64() - 0.5)));
                let (point, normal) = match index % 4 {
                    0 => (place * 4.0, turn.normalize()),
                    1 => ((place * 200.0).with_y(-1.0), DVec3::Y),
                    _ => ((place * 8.0).with_y(-1.0), DVec3::Y),
                };
                let [error, bulge] = [(); 2].map(|()| (random.f64() * 0.02 * scale) as f32);
                let receiver = Receiver { error, bulge, ..stage.receiver(point, normal) };
                (receiver, drawn.to_light(point).as_vec3())
            };
            let queries: Vec<_> = (0..64 * GROUPS).map(query).collect();
            let packed: Vec<[Vec4; 3]> = (queries.iter())
                .map(|(at, to)| {
                    [at.point.extend(at.error), at.normal.extend(at.bulge), to.extend(0.0)]
                })
                .collect();
            for shadow_view in [drawn.light.shadow_view, NO_SHADOW_VIEW] {
                let light = PunctualLight { shadow_view, ..drawn.light };
                let twin: Vec<_> =
                    queries.iter().map(|(at, to)| drawn.lookup().shadow(&light, *to, at)).collect();
                let partly = twin.iter().filter(|lit| (0.05..0.95).contains(*lit)).count();
                assert_eq!(partly > 10, shadow_view != NO_SHADOW_VIEW, "{partly} at an edge");
                let buffers = [
                    ("answers", storage_from(&gpu.device, "answers", &vec![-1_f32; twin.len()])),
                    ("maps", storage_from(&gpu.device, "maps", &drawn.plan.maps)),
                    ("light", storage_from(&gpu.device, "light", &[light])),
                    ("queries", storage_from(&gpu.device, "queries", &packed)),
                    ("shadow_depths", storage_from(&gpu.device, "depths", &drawn.depths)),
                ];
                let bindings = buffers.each_ref().map(|(name, at)| (*name, at.as_entire_binding()));
                compute(gpu, |pass| kernel.bind(&bindings).dispatch(pass, GROUPS));
                check.close(&format!("{kind:?} x{scale}"), &read(gpu, &buffers[0].1), &twin);
            }
        }
        check.finish();
    }
}

use std::f32::consts::{FRAC_PI_2, PI};

use driftengine_lighting::{
    BRDF_WGSL, DEFAULT_SUN, ENVIRONMENT_WGSL, Environment, EnvironmentSettings, GpuEnvironment,
    PUNCTUAL_WGSL, Panorama, PunctualLight, Reflectance, SPLIT_SUM_SIZE,
    brdf::{DIELECTRIC_F0, LEAST_COS_VIEW, LEAST_ROUGHNESS},
    environment::EnvironmentUniform,
    filter::*,
    integrated_split_sum,
    punctual::*,
    weights::*,
};
use driftengine_shaders::lighting::FILTER;
use driftengine_testkit::{Parity, Tier, assert_constants, assert_layout, gpu};
use glam::{Quat, Vec3, Vec4, uvec2, vec4};

use crate::{
    direction,
    harness::{Query, evaluate, filtered, lit, read_maps, spotted},
};

fn random_color(random: &mut fastrand::Rng) -> Vec3 {
    Vec3::from_array([(); 3].map(|()| random.f32()))
}

fn random_direction(random: &mut fastrand::Rng) -> Vec3 {
    direction(random.f32() * 2.0 - 1.0, random.f32())
}

fn random_queries() -> Vec<Query> {
    let random = &mut fastrand::Rng::with_seed(1);
    let query = |_| {
        let [metalness, roughness, specular, reflectivity] = [(); 4].map(|()| random.f32());
        let [base_color, dielectric_f0] = [(); 2].map(|()| random_color(random));
        let surface =
            Reflectance { base_color, metalness, dielectric_f0, specular, roughness, reflectivity };
        Query::new(surface, [(); 3].map(|()| random_direction(random)))
    };
    (0..4000).map(query).collect()
}

/// Head on, mirrored, grazing, opposed and from behind, at the ends of each factor's range.
fn edge_queries() -> Vec<Query> {
    let heights = [1.0, 0.6, 1e-3, 0.0, -0.6, -1.0];
    let mut queries = Vec::new();
    for (metalness, roughness) in [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)] {
        let surface = Reflectance::new(Vec3::new(1.0, 0.5, 0.0), metalness, roughness);
        for to_eye in heights.map(|height| direction(height, 0.0)) {
            let lights = [to_eye, -to_eye, to_eye.with_x(-to_eye.x), Vec3::Z, Vec3::Y];
            queries.extend(lights.map(|to_light| Query::new(surface, [Vec3::Z, to_eye, to_light])));
        }
    }
    queries
}

fn all_queries() -> [(&'static str, Vec<Query>); 2] {
    [("random", random_queries()), ("edges", edge_queries())]
}

/// The distance over the twin's length, or over `floor` if that is more.
fn relative(floor: f32) -> impl Fn(&Vec4, &Vec4) -> f64 {
    move |gpu, cpu| f64::from(gpu.distance(*cpu) / cpu.length().max(floor))
}

fn widened(colors: &[Vec3]) -> Vec<Vec4> {
    colors.iter().map(|color| color.extend(0.0)).collect()
}

#[test]
fn layouts_and_constants_agree() {
    assert_constants!(BRDF_WGSL, PI, DIELECTRIC_F0, LEAST_ROUGHNESS, LEAST_COS_VIEW);
    assert_constants!(ENVIRONMENT_WGSL, SPLIT_SUM_SIZE);
    assert_layout!(ENVIRONMENT_WGSL, EnvironmentUniform { map_from_world, gain, last_level });
    assert_constants!(FILTER, FILTER_GROUP, ROOTS, RESAMPLE_RADIUS, OPENING);
    assert_layout!(FILTER, FilterStep { size, leaf_size, alpha });
    assert_layout!(FILTER, Patch { power, solid_angle, centre, pull });
    assert_constants!(PUNCTUAL_WGSL, LIGHT_DIRECTIONAL, LIGHT_POINT, LIGHT_SPOT);
    assert_constants!(PUNCTUAL_WGSL, UNBOUNDED_RANGE, NO_SHADOW_VIEW, LEAST_LIGHT_DISTANCE);
    assert_layout!(
        PUNCTUAL_WGSL,
        PunctualLight {
            position,
            range,
            direction,
            cone_scale,
            intensity,
            cone_offset,
            kind,
            shadow_view
        }
    );
}

#[test]
fn reflected_radiance_and_weights_agree() {
    let library = format!(
        "{BRDF_WGSL} {}
        fn cosine(query: Query) -> f32 {{ return abs(dot(query.normal, query.to_eye)); }}
        fn split(query: Query) -> vec2f {{
            return analytic_split_sum(cosine(query), query.surface.roughness);
        }}
        fn weights(query: Query) -> ReflectionWeights {{
            return reflection_weights(query.surface, split(query));
        }}",
        Query::WGSL
    );
    let expressions = [
        "vec4f(reflected(query.surface, query.normal, query.to_eye, query.to_light), 0.0)",
        "vec4f(reflected_weighted(weights(query), query.normal, query.to_eye, query.to_light), 0.0)",
        "vec4f(weights(query).diffuse, unfiltered_weight(cosine(query), query.surface.roughness,
            query.surface.reflectivity, query.surface.metalness))",
        "vec4f(weights(query).specular,
            prefiltered_weight(split(query), query.surface.reflectivity, query.surface.metalness))",
    ];
    let twin = |query: &Query| {
        let (surface, [normal, to_eye, to_light]) = (query.surface, query.directions());
        let Reflectance { roughness, reflectivity, metalness, .. } = surface;
        let cosine = normal.dot(to_eye).abs();
        let split = analytic_split_sum(cosine, roughness);
        let weights = reflection_weights(&surface, split);
        [
            surface.reflected(normal, to_eye, to_light).extend(0.0),
            weights.reflected(normal, to_eye, to_light).extend(0.0),
            weights.diffuse.extend(unfiltered_weight(cosine, roughness, reflectivity, metalness)),
            weights.specular.extend(prefiltered_weight(split, reflectivity, metalness)),
        ]
    };
    for tier in Tier::ALL {
        let functions = ["reflected", "reflected_weighted", "reflection_weights"];
        let mut check = Parity::new(&functions, tier, 1e-3);
        for (name, queries) in all_queries() {
            let found = evaluate(&gpu(tier), (&library, &[]), ("Query", &queries), expressions);
            let expected: Vec<_> = queries.iter().flat_map(twin).collect();
            check.compare(name, found.as_flattened(), &expected, relative(1e-2));
        }
        check.finish();
    }
}

#[test]
fn the_table_reads_the_same() {
    let random = &mut fastrand::Rng::with_seed(2);
    let mut queries: Vec<_> = (0..2000).map(|_| [random.f32(), random.f32()]).collect();
    queries.extend([[-1.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [1.5, 1.5]]);
    let twin = |&[cosine, roughness]: &[f32; 2]| integrated_split_sum(cosine, roughness);
    let expected: Vec<_> = queries.iter().map(twin).map(|s| vec4(s.x, s.y, 0.0, 0.0)).collect();
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let black = GpuEnvironment::black(&gpu.device, &gpu.queue);
        let library = (ENVIRONMENT_WGSL, &black.bindings()[1..3]);
        let expression = "vec4f(integrated_split_sum(query.x, query.y), 0.0, 0.0)";
        let found = evaluate(&gpu, library, ("vec2f", &queries), [expression]);
        // Samplers have 8-bit weights, and may round the result to 16 bits.
        let mut check = Parity::new(&["integrated_split_sum"], tier, 2e-3);
        check.compare("random and edges", found.as_flattened(), &expected, relative(1.0));
        check.finish();
    }
}

#[test]
fn filtered_maps_agree() {
    let random = &mut fastrand::Rng::with_seed(3);
    let noise: Vec<_> = (0..301 * 97).map(|_| random_color(random).powf(4.0).to_array()).collect();
    let cases = [
        ("noise", Panorama::new(uvec2(301, 97), &noise).unwrap()),
        ("suns", spotted(uvec2(256, 128), 1.0, &[([0, 0], 1e6), ([255, 70], 1e4)])),
        ("one texel", spotted(uvec2(1, 1), 0.3, &[])),
        ("black", spotted(uvec2(4, 2), 0.0, &[])),
    ];
    let twins = cases.each_ref().map(|(_, panorama)| Environment::new(panorama));
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let kernels = ["resample", "merge", "convolve"].map(|k| format!("filter_environment/{k}"));
        // Storing 16 bits may round either way, and rounding decides whether a patch at the
        // threshold is opened.
        let mut check = Parity::new(&kernels.each_ref().map(String::as_str), tier, 1e-2);
        for ((name, panorama), twin) in cases.iter().zip(&twins) {
            let maps = read_maps(&gpu, &filtered(&gpu, panorama));
            let found: Vec<_> = maps.iter().flat_map(|(_, texels)| widened(texels)).collect();
            let cubes = twin.specular_map().iter().chain([twin.diffuse_map()]);
            let expected: Vec<_> = cubes.flat_map(|cube| widened(cube.texels())).collect();
            // At the rim of a sun's footprint, its weight is a difference of near-equal numbers.
            check.compare(name, &found, &expected, relative(32.0));
        }
        check.finish();
    }
}

#[test]
fn environment_light_agrees() {
    let sky = Panorama::sky();
    let rotation = Quat::from_axis_angle(direction(0.4, 0.1), 2.0);
    let turned = EnvironmentSettings { intensity: 1.7, rotation };
    let mut twins = [Environment::new(&sky), Environment::black()];
    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let environments = [filtered(&gpu, &sky), GpuEnvironment::black(&gpu.device, &gpu.queue)];
        // Samplers have 8-bit weights, between texels and between levels.
        let mut check = Parity::new(&["environment_light", "environment_background"], tier, 5e-3);
        for (environment, twin) in environments.iter().zip(&mut twins) {
            for (settings, (name, queries)) in
                [turned, Default::default()].into_iter().zip(all_queries())
            {
                environment.set(&gpu.queue, settings);
                twin.set(settings);
                let answer = |query: &Query| {
                    let [normal, to_eye, to_light] = query.directions();
                    let light = twin.light(&query.surface, normal, to_eye);
                    widened(&[light.diffuse, light.specular, twin.background(to_light)])
                };
                let found = widened(lit(&gpu, environment, &queries).as_flattened());
                let expected: Vec<_> = queries.iter().flat_map(answer).collect();
                check.compare(name, &found, &expected, relative(1.0));
            }
        }
        check.finish();
    }
}

#[test]
fn punctual_lights_agree() {
    #[repr(C)]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    struct Lit(PunctualLight, Vec4);

    let random = &mut fastrand::Rng::with_seed(4);
    let mut queries = Vec::new();
    for _ in 0..500 {
        let [position, toward, point] = [(); 3].map(|()| random_direction(random));
        let (color, outer) = (random_color(random), 0.3 + random.f32() * (FRAC_PI_2 - 0.3));
        let range = random.bool().then(|| 0.1 + 3.0 * random.f32());
        let lights = [
            DEFAULT_SUN,
            PunctualLight::point(position, color, range).unwrap(),
            PunctualLight::spot(position, toward, color, range, [0.5 * outer, outer]).unwrap(),
        ];
        for point in [point, position, point * 1e12] {
            queries.extend(lights.map(|light| Lit(light, point.extend(0.0))));
        }
    }
    let twin = |Lit(light, point): &Lit| {
        let incoming = light.incoming(point.truncate());
        [incoming.to_light.extend(0.0), incoming.irradiance.extend(0.0), light.sphere()]
    };
    let library = [PUNCTUAL_WGSL, "struct Lit { light: PunctualLight, point: vec3f }"].concat();
    let expressions = [
        "vec4f(incoming(query.light, query.point).to_light, 0.0)",
        "vec4f(incoming(query.light, query.point).irradiance, 0.0)",
        "light_sphere(query.light)",
    ];
    let expected: Vec<_> = queries.iter().flat_map(twin).collect();
    for tier in Tier::ALL {
        let found = evaluate(&gpu(tier), (&library, &[]), ("Lit", &queries), expressions);
        let mut check = Parity::new(&["incoming", "light_sphere"], tier, 1e-4);
        check.compare("near, on and far", found.as_flattened(), &expected, relative(1.0));
        check.finish();
    }
}

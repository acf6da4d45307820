// Light from a filtered environment. Twin: driftengine-lighting, environment.rs.

const SPLIT_SUM_SIZE: u32 = 32u;

struct EnvironmentUniform {
    map_from_world: mat3x3f,
    // The radiance of a texel of 1.
    gain: f32,
    last_level: f32,
}

struct EnvironmentLight {
    diffuse: vec3f,
    specular: vec3f,
}

@group(0) @binding(20) var<uniform> environment: EnvironmentUniform;
@group(0) @binding(21) var environment_sampler: sampler;
@group(0) @binding(22) var environment_split_sum: texture_2d<f32>;
@group(0) @binding(23) var environment_specular_map: texture_cube<f32>;
@group(0) @binding(24) var environment_diffuse_map: texture_cube<f32>;
@group(0) @binding(25) var environment_panorama: texture_2d<f32>;

fn integrated_split_sum(cos_view: f32, roughness: f32) -> vec2f {
    let size = f32(SPLIT_SUM_SIZE);
    let texel = vec2f(sqrt(saturate(cos_view)), saturate(roughness)) * (size - 1.0);
    return textureSampleLevel(environment_split_sum, environment_sampler, (texel + 0.5) / size, 0.0).xy;
}

fn environment_weights(surface: Reflectance, normal: vec3f, to_eye: vec3f) -> ReflectionWeights {
    return reflection_weights(surface, integrated_split_sum(dot(normal, to_eye), surface.roughness));
}

// Irradiance over pi: the radiance of a white Lambertian surface.
fn environment_diffuse(normal: vec3f) -> vec3f {
    let turned = environment.map_from_world * normal;
    return textureSampleLevel(environment_diffuse_map, environment_sampler, turned, 0.0).rgb * environment.gain;
}

// The GGX-weighted mean of the radiance about a direction of any length.
fn environment_specular(direction: vec3f, roughness: f32) -> vec3f {
    let turned = environment.map_from_world * direction;
    let level = (sqrt(0.25 + 2.0 * roughness) - 0.5) * environment.last_level;
    return textureSampleLevel(environment_specular_map, environment_sampler, turned, level).rgb * environment.gain;
}

fn environment_light_weighted(weights: ReflectionWeights, normal: vec3f, to_eye: vec3f) -> EnvironmentLight {
    let specular = environment_specular(lobe_direction(normal, to_eye, weights.roughness), weights.roughness);
    return EnvironmentLight(weights.diffuse * environment_diffuse(normal), weights.specular * specular);
}

// Radiance towards the eye, in three fetches.
fn environment_light(surface: Reflectance, normal: vec3f, to_eye: vec3f) -> EnvironmentLight {
    return environment_light_weighted(environment_weights(surface, normal, to_eye), normal, to_eye);
}

// The unfiltered radiance seen along a direction of any length.
fn environment_background(direction: vec3f) -> vec3f {
    let turned = environment.map_from_world * direction;
    let across = length(turned.xz);
    let longitude = environment_angle(turned.z, turned.x);
    let uv = vec2f(0.5 + longitude / (2.0 * PI), environment_angle(across, turned.y) / PI);
    var seen = textureSampleLevel(environment_panorama, environment_sampler, uv, 0.0).rgb;
    // Past the first or last row, the next texel is across the pole.
    let beyond = 0.5 - min(uv.y, 1.0 - uv.y) * f32(textureDimensions(environment_panorama).y);
    if beyond > 0.0 {
        let opposite = textureSampleLevel(environment_panorama, environment_sampler, uv + vec2f(0.5, 0.0), 0.0);
        seen = mix(seen, opposite.rgb, beyond);
    }
    return seen * environment.gain;
}

// atan2, which WGSL leaves undefined on the axes.
fn environment_angle(y: f32, x: f32) -> f32 {
    let small = atan(min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30));
    let acute = select(small, 0.5 * PI - small, abs(y) > abs(x));
    let angle = select(acute, PI - acute, x < 0.0);
    return select(angle, -angle, y < 0.0);
}

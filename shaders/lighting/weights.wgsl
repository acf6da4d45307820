// The split sum, with multiple scattering. Twin: driftengine-lighting, weights.rs.

// What a surface sends to one eye. Work it out once, for the environment and every light.
struct ReflectionWeights {
    // Multiplies the cosine-weighted mean of the radiance about the normal.
    diffuse: vec3f,
    // Multiplies the GGX-weighted mean of the radiance about the reflection.
    specular: vec3f,
    // The ends of the Fresnel curve for direct light.
    head_on: vec3f,
    grazing: vec3f,
    roughness: f32,
}

// Karis's fit to the scale and bias.
fn analytic_split_sum(cos_view: f32, roughness: f32) -> vec2f {
    let fit = roughness * vec4f(-1.0, -0.0275, -0.572, 0.022) + vec4f(1.0, 0.0425, 1.04, -0.04);
    let edge = min(fit.x * fit.x, exp2(-9.28 * cos_view)) * fit.x + fit.y;
    return vec2f(-1.04, 1.04) * edge + fit.zw;
}

// All orders of scattering over the first (Fdez-Aguera 2019).
fn scattering_gain(f0: vec3f, split: vec2f) -> vec3f {
    let mean_fresnel = f0 + (1.0 - f0) / 21.0;
    return 1.0 / (1.0 - mean_fresnel * (1.0 - split.x - split.y));
}

fn specular_albedo(f0: vec3f, split: vec2f) -> vec3f {
    return (f0 * split.x + split.y) * scattering_gain(f0, split);
}

fn surface_f0(metalness: f32) -> f32 {
    return mix(DIELECTRIC_F0, 1.0, metalness);
}

fn unfiltered_weight(cos_view: f32, roughness: f32, reflectivity: f32, metalness: f32) -> f32 {
    let fresnel = mix(surface_f0(metalness), 1.0, schlick_weight(cos_view));
    return saturate(fresnel * max(reflectivity * (1.0 - roughness), metalness));
}

fn prefiltered_weight(split: vec2f, reflectivity: f32, metalness: f32) -> f32 {
    let albedo = specular_albedo(vec3f(surface_f0(metalness)), split).x;
    return saturate(albedo * max(reflectivity, metalness));
}

fn reflection_weights(surface: Reflectance, split: vec2f) -> ReflectionWeights {
    let coat = surface.specular * specular_albedo(surface.dielectric_f0, split);
    let metal = specular_albedo(surface.base_color, split);
    let coat_gain = surface.specular * scattering_gain(surface.dielectric_f0, split);
    let metal_gain = scattering_gain(surface.base_color, split);
    let uncovered = saturate(1.0 - max(coat.x, max(coat.y, coat.z)));
    let strength = max(surface.reflectivity, surface.metalness);
    return ReflectionWeights(
        surface.base_color * uncovered * (1.0 - surface.metalness),
        saturate(mix(coat, metal, surface.metalness) * strength),
        mix(surface.dielectric_f0 * coat_gain, surface.base_color * metal_gain, surface.metalness),
        mix(coat_gain, metal_gain, surface.metalness),
        surface.roughness,
    );
}

// As `reflected`, but it conserves energy, and costs less for each light.
fn reflected_weighted(weights: ReflectionWeights, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let highlight = ggx_highlight(weights.roughness, normal, to_eye, to_light);
    let fresnel = mix(weights.head_on, weights.grazing, highlight.schlick);
    return (weights.diffuse / PI + fresnel * highlight.lobe) * max(dot(normal, to_light), 0.0);
}

// The middle of the specular lobe, which leans to the normal as it widens. Not of unit length.
fn lobe_direction(normal: vec3f, to_eye: vec3f, roughness: f32) -> vec3f {
    let mirrored = 2.0 * max(dot(normal, to_eye), 0.0) * normal - to_eye;
    let alpha = roughness * roughness;
    return mix(mirrored, normal, alpha * alpha);
}

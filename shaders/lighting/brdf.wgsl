// glTF's metallic-roughness BRDF. Twin: driftengine-lighting, brdf.rs.

const PI: f32 = 3.14159265;
const DIELECTRIC_F0: f32 = 0.04;
const LEAST_ROUGHNESS: f32 = 0.045;
const LEAST_COS_VIEW: f32 = 1e-4;

struct Reflectance {
    base_color: vec3f,
    metalness: f32,
    dielectric_f0: vec3f,
    specular: f32,
    roughness: f32,
    reflectivity: f32,
}

struct Highlight {
    lobe: f32,
    schlick: f32,
}

// A surface with none of glTF's extensions.
fn plain_reflectance(base_color: vec3f, metalness: f32, roughness: f32) -> Reflectance {
    return Reflectance(base_color, metalness, vec3f(DIELECTRIC_F0), 1.0, roughness, 1.0);
}

// GGX. The sine comes from a cross product, because one minus a squared cosine cancels.
fn ggx_distribution(normal: vec3f, halfway: vec3f, alpha: f32) -> f32 {
    let across = cross(normal, halfway);
    let along = dot(normal, halfway) * alpha;
    let ratio = alpha / (dot(across, across) + along * along);
    return ratio * ratio / PI;
}

// Height-correlated Smith masking, over 4 cos(view) cos(light).
fn smith_visibility(cos_view: f32, cos_light: f32, alpha: f32) -> f32 {
    let squared = alpha * alpha;
    let view_term = cos_light * sqrt(cos_view * cos_view * (1.0 - squared) + squared);
    let light_term = cos_view * sqrt(cos_light * cos_light * (1.0 - squared) + squared);
    return 0.5 / (view_term + light_term);
}

fn schlick_weight(cosine: f32) -> f32 {
    let rest = saturate(1.0 - cosine);
    return rest * rest * rest * rest * rest;
}

fn ggx_highlight(roughness: f32, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> Highlight {
    let cos_light = dot(normal, to_light);
    let sum = to_eye + to_light;
    if cos_light <= 0.0 || dot(sum, sum) < 1e-12 {
        return Highlight(0.0, 1.0);
    }
    let halfway = normalize(sum);
    let alpha = max(roughness, LEAST_ROUGHNESS) * max(roughness, LEAST_ROUGHNESS);
    let cos_view = max(dot(normal, to_eye), LEAST_COS_VIEW);
    let lobe = ggx_distribution(normal, halfway, alpha) * smith_visibility(cos_view, cos_light, alpha);
    return Highlight(lobe, schlick_weight(dot(to_eye, halfway)));
}

// Radiance towards the eye for each unit of irradiance from the light's direction, after one bounce.
fn reflected(surface: Reflectance, normal: vec3f, to_eye: vec3f, to_light: vec3f) -> vec3f {
    let highlight = ggx_highlight(surface.roughness, normal, to_eye, to_light);
    let coat = surface.specular * mix(surface.dielectric_f0, vec3f(1.0), highlight.schlick);
    let uncovered = 1.0 - max(coat.x, max(coat.y, coat.z));
    let dielectric = surface.base_color / PI * uncovered + coat * highlight.lobe;
    let metal = mix(surface.base_color, vec3f(1.0), highlight.schlick) * highlight.lobe;
    return mix(dielectric, metal, surface.metalness) * max(dot(normal, to_light), 0.0);
}

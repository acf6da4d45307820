// Directional, point and spot lights in glTF's units. Twin: driftengine-lighting, punctual.rs.

const UNBOUNDED_RANGE: f32 = 1e18;
const NO_SHADOW_VIEW: u32 = 0xffffffffu;
const LIGHT_DIRECTIONAL: u32 = 0u;
const LIGHT_POINT: u32 = 1u;
const LIGHT_SPOT: u32 = 2u;
const LEAST_LIGHT_DISTANCE: f32 = 1e-6;

struct PunctualLight {
    position: vec3f,
    range: f32,
    direction: vec3f,
    cone_scale: f32,
    intensity: vec3f,
    cone_offset: f32,
    kind: u32,
    shadow_view: u32,
}

struct Incoming {
    to_light: vec3f,
    // On a surface that faces the light.
    irradiance: vec3f,
}

fn incoming(light: PunctualLight, point: vec3f) -> Incoming {
    if light.kind == LIGHT_DIRECTIONAL {
        return Incoming(-light.direction, light.intensity);
    }
    let offset = light.position - point;
    let least = LEAST_LIGHT_DISTANCE * LEAST_LIGHT_DISTANCE;
    let squared = max(dot(offset, offset), least);
    let to_light = select(-light.direction, offset * inverseSqrt(squared), squared > least);
    let reach = min(squared / (light.range * light.range), 1.0);
    let cone = saturate(light.cone_offset - dot(light.direction, to_light) * light.cone_scale);
    return Incoming(to_light, light.intensity * ((1.0 - reach * reach) * cone * cone / squared));
}

// The centre and radius of the smallest sphere around all that the light reaches.
fn light_sphere(light: PunctualLight) -> vec4f {
    if light.kind != LIGHT_SPOT || light.range >= UNBOUNDED_RANGE {
        return vec4f(light.position, light.range);
    }
    let cosine = -light.cone_offset / light.cone_scale;
    // A narrow cone's sphere passes through its apex; a wide one's is centred within its rim.
    var along_and_radius = vec2f(cosine, sqrt(saturate(1.0 - cosine * cosine)));
    if cosine * cosine > 0.5 {
        along_and_radius = vec2f(0.5 / cosine);
    }
    along_and_radius *= light.range;
    return vec4f(light.position + light.direction * along_and_radius.x, along_and_radius.y);
}

// Colours each pixel of the visibility buffer. Twin: driftengine-shade, shade.rs.

const SHADE_TILE: u32 = 16u;

const SHOW_SHADED: u32 = 0u;
const SHOW_DEPTH: u32 = 1u;
const SHOW_NORMAL: u32 = 2u;
const SHOW_ALBEDO: u32 = 3u;
const SHOW_ID: u32 = 4u;
const SHOW_CLUSTERS: u32 = 5u;
const SHOW_LOD: u32 = 6u;
const SHOW_INSTANCES: u32 = 7u;
const SHOW_OVERDRAW: u32 = 8u;

struct Shading {
    distance_numerator: vec4f,
    distance_denominator: vec4f,
    background: vec4f,
    to_sun: vec3f,
    exposure: f32,
    sun: vec3f,
    show: u32,
    sky: vec3f,
    grey_distance: f32,
    ground: vec3f,
}

@group(0) @binding(8) var<storage, read> labels: array<vec2u>;
@group(0) @binding(9) var<storage, read> visibility: array<vec2u>;
@group(0) @binding(12) var<uniform> shading: Shading;

fn radiance(surface: Surface) -> vec3f {
    let direct = reflected(surface.reflectance, surface.normal, surface.to_eye, shading.to_sun);
    let ambient = mix(shading.ground, shading.sky, 0.5 + 0.5 * surface.normal.y);
    return direct * shading.sun + ambient * surface.reflectance.base_color + surface.emissive;
}

fn exposed(radiance: vec3f) -> vec3f {
    if FOR_DISPLAY {
        return srgb_from_linear(tone_map(radiance * shading.exposure));
    }
    return radiance;
}

// A cluster's own error on a log scale: 0 for source triangles, 1 at the mesh's size.
fn coarseness(placed: Placed, header: Cluster) -> f32 {
    if header.finer_group == NO_GROUP {
        return 0.0;
    }
    let shape = load_shape(placed.shape);
    let error = load_group(shape.groups + header.finer_group * GROUP_BLOCKS).error;
    return clamp(1.0 + log2(error / shape.radius) / 14.0, 0.1, 1.0);
}

// The views that need no surface. A float target gets the number, and a screen a colour for it.
fn labelled_view(pixel: vec2f, depth: f32, instance: u32, address: u32) -> vec3f {
    switch shading.show {
        case SHOW_DEPTH: {
            let screen = vec4f(pixel, depth, 1.0);
            let distance = dot(shading.distance_numerator, screen) / dot(shading.distance_denominator, screen);
            let grey = shading.grey_distance / (shading.grey_distance + max(distance, 0.0));
            return vec3f(select(distance, grey, FOR_DISPLAY));
        }
        case SHOW_ID: {
            let id = instance_looks[instance].id;
            return select(vec3f(f32(id)), distinct_color(id), FOR_DISPLAY);
        }
        case SHOW_CLUSTERS: {
            return distinct_color(address);
        }
        case SHOW_LOD: {
            return heat_color(coarseness(place(instance), load_cluster(address).header));
        }
        default: {
            return distinct_color(instance);
        }
    }
}

fn shade_pixel(pixel: vec2f, seen: vec2u) -> vec4f {
    if seen.y == 0u {
        if shading.show != SHOW_SHADED {
            return vec4f(0.0, 0.0, 0.0, shading.background.a);
        }
        return shading.background;
    }
    if shading.show == SHOW_OVERDRAW {
        let count = f32(seen.x);
        return vec4f(select(vec3f(count), heat_color(count / 8.0), FOR_DISPLAY), 1.0);
    }
    let label = labels[seen.x >> CORNER_BITS];
    let instance = label.x - 1u;
    if shading.show == SHOW_DEPTH || shading.show >= SHOW_ID {
        return vec4f(labelled_view(pixel, bitcast<f32>(seen.y), instance, label.y), 1.0);
    }
    let surface = surface_at(pixel, place(instance), load_cluster(label.y), seen.x % MAX_TRIANGLES);
    if shading.show == SHOW_NORMAL {
        return vec4f(select(surface.normal, surface.normal * 0.5 + 0.5, FOR_DISPLAY), 1.0);
    }
    if shading.show == SHOW_ALBEDO {
        let albedo = surface.reflectance.base_color;
        return vec4f(select(albedo, srgb_from_linear(albedo), FOR_DISPLAY), 1.0);
    }
    return vec4f(exposed(radiance(surface)), 1.0);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn shade(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < view.size) {
        let seen = visibility[id.y * view.size.x + id.x];
        textureStore(picture, id.xy, shade_pixel(vec2f(id.xy), seen));
    }
}

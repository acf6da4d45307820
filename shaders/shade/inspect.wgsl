// The debug views. A float picture gets the number, and a screen a colour for it.
// Twin: driftengine-shade, inspect.rs.

const SHOW_DEPTH: u32 = 1u;
const SHOW_NORMAL: u32 = 2u;
const SHOW_ALBEDO: u32 = 3u;
const SHOW_ID: u32 = 4u;
const SHOW_CLUSTERS: u32 = 5u;
const SHOW_LOD: u32 = 6u;
const SHOW_INSTANCES: u32 = 7u;
const SHOW_OVERDRAW: u32 = 8u;
const SHOW_INDIRECT: u32 = 9u;

const COLOR_FACTOR: u32 = 0x9e3779u;

// A colour that tells a number from its neighbours, and from which its low 24 bits can be had.
fn distinct_color(number: u32) -> vec3f {
    return unpack4x8unorm(number * COLOR_FACTOR).zyx;
}

// Blue at 0, through green, to red at 1.
fn heat_color(heat: f32) -> vec3f {
    return saturate(1.5 - abs(4.0 * saturate(heat) - vec3f(3.0, 2.0, 1.0)));
}

// A cluster's own error on a log scale: 0 for source triangles, 1 at the mesh's size.
fn coarseness(placed: Placed, header: Cluster) -> f32 {
    if header.finer_group == NO_GROUP {
        return 0.0;
    }
    return clamp(1.0 + log2(own_error(placed, header) / load_shape(placed.shape).radius) / 14.0, 0.1, 1.0);
}

fn inspect_surface(pixel: vec2f, seen: vec2u) -> vec3f {
    let label = labels[seen.x >> CORNER_BITS];
    let instance = label.instance;
    switch shading.show {
        case SHOW_DEPTH: {
            let point = shading.relative_from_screen * vec4f(pixel, bitcast<f32>(seen.y), 1.0);
            let distance = dot(shading.forward, point.xyz) / point.w;
            let grey = shading.grey_distance / (shading.grey_distance + max(distance, 0.0));
            return vec3f(select(distance, grey, FOR_DISPLAY));
        }
        case SHOW_NORMAL, SHOW_ALBEDO: {
            let material = surface_at(pixel, seen.x).material;
            let normal = select(material.normal, material.normal * 0.5 + 0.5, FOR_DISPLAY);
            let albedo = select(material.base_color, srgb_from_linear(material.base_color), FOR_DISPLAY);
            return select(albedo, normal, shading.show == SHOW_NORMAL);
        }
        case SHOW_ID: {
            let id = instance_looks[instance].id;
            return select(vec3f(f32(id)), distinct_color(id), FOR_DISPLAY);
        }
        // Labels are complemented: 0 would be black, and a slot would take the colour of an id.
        case SHOW_CLUSTERS: {
            return distinct_color(~label.cluster);
        }
        case SHOW_LOD: {
            return heat_color(coarseness(place(instance), load_cluster(label.cluster).header));
        }
        default: {
            return distinct_color(~instance);
        }
    }
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn inspect(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let index = id.y * view.size.x + id.x;
    let seen = select(nearest_surface(index), visibility[index], shading.show == SHOW_OVERDRAW);
    var color = vec4f(0.0, 0.0, 0.0, shading.background.a);
    if seen.y != 0u && shading.show == SHOW_OVERDRAW {
        color = vec4f(select(vec3f(f32(seen.x)), heat_color(f32(seen.x) / 8.0), FOR_DISPLAY), 1.0);
    } else if seen.y != 0u {
        color = vec4f(inspect_surface(vec2f(id.xy), seen), 1.0);
    }
    textureStore(picture, id.xy, color);
}

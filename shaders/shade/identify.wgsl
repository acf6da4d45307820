// Which instance is at a pixel. Twin: driftengine-shade, identify.rs.

struct Picked {
    pixel: vec2u,
    owner: u32,
    id: u32,
    depth: f32,
}

@group(0) @binding(13) var id_picture: texture_storage_2d<r32uint, write>;
@group(0) @binding(17) var<storage, read_write> picked: Picked;

fn identified(pixel: vec2u) -> Picked {
    let seen = nearest_surface(pixel.y * view.size.x + pixel.x);
    if seen.y == 0u {
        return Picked(pixel, 0u, 0u, 0.0);
    }
    let instance = labels[seen.x >> CORNER_BITS].instance;
    return Picked(pixel, instance + 1u, instance_looks[instance].id, bitcast<f32>(seen.y));
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn identify(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < view.size) {
        textureStore(id_picture, id.xy, vec4u(identified(id.xy).id));
    }
}

@compute @workgroup_size(1)
fn pick() {
    picked = identified(picked.pixel);
}

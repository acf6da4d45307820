// Each pixel's farthest sample, as reversed depth. Twin: driftengine-cull, draws/precision.rs.

const RESOLVE_TILE: u32 = 8u;

@group(0) @binding(0) var samples: texture_depth_multisampled_2d;
@group(0) @binding(1) var<uniform> flip: vec4u;
@group(0) @binding(2) var<storage, read_write> resolved: array<f32>;

@compute @workgroup_size(RESOLVE_TILE, RESOLVE_TILE)
fn farthest_sample(@builtin(global_invocation_id) id: vec3u) {
    let size = textureDimensions(samples);
    if any(id.xy >= size) {
        return;
    }
    var farthest = 1.0;
    for (var index = 0u; index < textureNumSamples(samples); index++) {
        let depth = textureLoad(samples, id.xy, i32(index));
        farthest = min(farthest, select(depth, 1.0 - depth, flip.x != 0u));
    }
    resolved[id.y * size.x + id.x] = farthest;
}

// A triangle's opacity decides which of its pixels are drawn. Twin: driftengine-raster, cutout.rs.

struct Stencil {
    cutout: Cutout,
    areas: mat3x3f,
    near: vec2i,
    // Each one's u, v and alpha.
    corners: mat3x3f,
    shift: u32,
}

var<private> stencil: Stencil;

// Reading a depth costs far less than testing alpha.
fn is_spared(pixel: vec2i, depth: f32) -> bool {
    return is_behind(pixel_index(pixel), depth);
}

// Tells apart the layers of a stack: by instance, and by plane for those square to an axis of
// their mesh. Nothing is rounded, so a flat layer has one pattern, and so has a curved one.
fn layer_shift(instance: u32, a: vec3f, b: vec3f, c: vec3f) -> u32 {
    let plane = select(vec3u(0u), bitcast<vec3u>(a), (a == b) & (a == c) & (a != vec3f(0.0)));
    var bits = instance;
    for (var axis = 0u; axis < 3u; axis++) {
        bits = (bits ^ plane[axis]) * 0x9e3779b1u;
        bits ^= bits >> 15u;
    }
    return (bits * 0x9e3779b1u) >> 28u;
}

// A leaf that is only masked casts all of its shadow or none.
fn dithers() -> bool {
    return view.light != 0u && (stencil.cutout.blends || stencil.cutout.transmission > 0.0);
}

// `near` is any pixel close to the triangle.
fn begin_triangle(entry_index: u32, triangle: u32, near: vec2i) {
    let entry = entries[entry_index];
    let placed = place(entry.instance);
    let cluster = load_cluster(entry.address);
    let corners = cluster_triangle(cluster, triangle);
    stencil.cutout = material_cutout(placed_material(placed, cluster.header) & MATERIAL_ADDRESS);
    stencil.areas = corner_areas(triangle_points(placed, present_stance(entry.instance), cluster, corners), vec2f(near));
    stencil.near = near;
    if dithers() {
        stencil.shift = layer_shift(entry.instance, cluster_position(cluster, corners.x), cluster_position(cluster, corners.y), cluster_position(cluster, corners.z));
    }
    let tint = look_tint(instance_looks[entry.instance]).a;
    for (var corner = 0u; corner < 3u; corner++) {
        let uvs = cluster_uvs(cluster, corners[corner]);
        let uv = select(uvs.xy, uvs.zw, stencil.cutout.uv_set != 0u);
        let opacity = cluster_details(cluster, corners[corner]).channels.z;
        let alpha = cluster_color(cluster, corners[corner]).a * opacity * tint;
        stencil.corners = mat3x3f(stencil.corners[1], stencil.corners[2], vec3f(uv, alpha));
    }
}

// A 4x4 ordered dither, from 1/32 to 31/32, with its ranks rotated by `shift`.
fn dither(pixel: vec2i, shift: u32) -> f32 {
    let y = u32(pixel.y);
    let mixed = u32(pixel.x) ^ y;
    let rank = ((mixed & 1u) << 3u) | ((y & 1u) << 2u) | (mixed & 2u) | ((y >> 1u) & 1u);
    return (f32((rank + shift) & 15u) + 0.5) / 16.0;
}

fn keeps(pixel: vec2i) -> bool {
    let weights = corner_weights(stencil.areas, vec2f(pixel - stencil.near));
    let uv = mat3x2f(stencil.corners[0].xy, stencil.corners[1].xy, stencil.corners[2].xy) * weights;
    let alphas = transpose(stencil.corners)[2];
    // The weights' sum is rounded, which must not take a uniform alpha below an equal cutoff.
    let between = alphas.x + dot(alphas - alphas.x, weights[2]);
    let alpha = cutout_alpha(stencil.cutout, uv[2], uv[0], uv[1]) * between;
    if alpha < stencil.cutout.cutoff {
        return false;
    }
    let opacity = select(1.0, alpha, stencil.cutout.blends);
    if dithers() {
        // Filtering the shadow turns the pattern into a shade.
        return opacity * (1.0 - stencil.cutout.transmission) > dither(pixel, stencil.shift);
    }
    return opacity > 0.0;
}

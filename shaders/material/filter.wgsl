// Trilinear and anisotropic filtering. Twin: driftengine-material, filter.rs.

const MOST_TAPS: f32 = 8.0;
// How much longer than wide a footprint may be and still take one tap.
const TAP_SLACK: f32 = 0.25;

@group(0) @binding(31) var atlas_srgb: texture_2d_array<f32>;

// A pixel's footprint as a row of square taps. The last tap may be a fraction of one.
struct TapRow {
    lod: f32,
    taps: f32,
    // From one end of the footprint to the other, in texels.
    span: vec2f,
}

// The footprint is an ellipse, whose axes are the singular vectors of the derivatives.
fn tap_row(dx: vec2f, dy: vec2f) -> TapRow {
    let squares = dx * dx + dy * dy;
    let skew = dx.x * dx.y + dy.x * dy.y;
    let half_gap = 0.5 * (squares.x - squares.y);
    let root = sqrt(half_gap * half_gap + skew * skew);
    let major_squared = 0.5 * (squares.x + squares.y) + root;
    if !(major_squared > 1.0) {
        return TapRow(0.0, 1.0, vec2f(0.0));
    }
    let major = sqrt(major_squared);
    let minor = abs(dx.x * dy.y - dx.y * dy.x) / major;
    let width = max(max(minor, major / MOST_TAPS), 1.0);
    let taps = major / width - TAP_SLACK;
    if taps <= 1.0 {
        return TapRow(log2(width), 1.0, vec2f(0.0));
    }
    let axis = select(vec2f(skew, root - half_gap), vec2f(root + half_gap, skew), half_gap >= 0.0);
    return TapRow(log2(width), taps, normalize(axis) * major);
}

// `address` is the material's.
fn filter_texture(address: u32, texture: TextureRecord, point: ImagePoint) -> vec4f {
    let size = image_size(texture);
    let row = tap_row(in_texels(texture, point.dx), in_texels(texture, point.dy));
    let lod = min(row.lod, f32(firstLeadingBit(max(size.x, size.y))));
    let stride = row.span / (vec2f(size) * row.taps);
    let taps = u32(min(ceil(row.taps), MOST_TAPS));
    let finer = u32(lod);
    let coarser = finer + u32(lod > f32(finer));
    var sum = vec4f(0.0);
    for (var level = finer; level <= coarser; level++) {
        let mip = mip_level(address, texture, level);
        let level_weight = 1.0 - abs(lod - f32(level));
        for (var tap = 0u; tap < taps; tap++) {
            let share = min(row.taps - f32(tap), 1.0);
            let uv = point.uv + stride * (f32(tap) + 0.5 * (share - row.taps));
            let at = atlas_point(texture, mip, uv, row.lod == 0.0);
            var texel: vec4f;
            if (texture.flags & TEXTURE_SRGB) != 0u {
                texel = textureSampleLevel(atlas_srgb, atlas_sampler, atlas_uv(at), at.layer, 0.0);
            } else {
                texel = sample_atlas(at);
            }
            sum += texel * (share * level_weight);
        }
    }
    return sum / row.taps;
}

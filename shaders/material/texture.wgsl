// From a texture's coordinates to the atlas. Twin: driftengine-material, texture.rs.

const ATLAS_TILE: u32 = 4096u;

@group(0) @binding(30) var atlas_linear: texture_2d_array<f32>;
@group(0) @binding(32) var atlas_sampler: sampler;

// A point of an image and its change over one pixel, where the image spans 0 to 1.
struct ImagePoint {
    uv: vec2f,
    dx: vec2f,
    dy: vec2f,
}

struct MipLevel {
    record: LevelRecord,
    address: u32,
    size: vec2u,
}

struct AtlasPoint {
    position: vec2f,
    layer: u32,
}

fn image_point(texture: TextureRecord, uv: vec2f, uv_dx: vec2f, uv_dy: vec2f) -> ImagePoint {
    let axes = mat2x2f(texture.u_axis, texture.v_axis);
    return ImagePoint(axes * uv + texture.offset, axes * uv_dx, axes * uv_dy);
}

fn image_size(texture: TextureRecord) -> vec2u {
    return vec2u(texture.size & 0xffffu, texture.size >> 16u);
}

// A derivative in texels, kept small enough to raise to the fourth power.
fn in_texels(texture: TextureRecord, derivative: vec2f) -> vec2f {
    return clamp(derivative * vec2f(image_size(texture)), vec2f(-1e8), vec2f(1e8));
}

// `address` is the material's.
fn mip_level(address: u32, texture: TextureRecord, level: u32) -> MipLevel {
    let at = address + (texture.flags >> TEXTURE_LEVELS_SHIFT) + level;
    return MipLevel(load_level_record(at), at, max(image_size(texture) >> vec2u(level), vec2u(1u)));
}

// Whether a flag is set for u, and the next one for v.
fn axis_flags(texture: TextureRecord, for_u: u32) -> vec2<bool> {
    return (vec2u(texture.flags) & vec2u(for_u, for_u * 2u)) != vec2u(0u);
}

fn atlas_point(texture: TextureRecord, mip: MipLevel, uv: vec2f, magnified: bool) -> AtlasPoint {
    let size = vec2f(mip.size);
    let clamped = axis_flags(texture, TEXTURE_CLAMP_U);
    let mirrored = 1.0 - abs(2.0 * fract(0.5 * uv) - 1.0);
    let folded = select(uv, mirrored, axis_flags(texture, TEXTURE_MIRROR_U));
    // The border holds the opposite edge, which only a repeating axis may reach.
    let margin = select(vec2f(0.0), vec2f(0.5), clamped);
    var texel = clamp(select(fract(uv), folded, clamped) * size, margin, size - margin);
    if magnified && (texture.flags & TEXTURE_NEAREST) != 0u {
        texel = min(floor(texel) + 0.5, size - 0.5);
    }
    var record = mip.record;
    if max(mip.size.x, mip.size.y) > ATLAS_TILE {
        let last = (mip.size - 1u) / ATLAS_TILE;
        let tile = min(vec2u(texel) / ATLAS_TILE, last);
        record = load_level_record(mip.address + record.layer + tile.y * (last.x + 1u) + tile.x);
        texel -= vec2f(tile * ATLAS_TILE);
    }
    return AtlasPoint(record.origin + texel, record.layer);
}

fn atlas_uv(point: AtlasPoint) -> vec2f {
    return point.position / vec2f(textureDimensions(atlas_linear));
}

fn sample_atlas(point: AtlasPoint) -> vec4f {
    return textureSampleLevel(atlas_linear, atlas_sampler, atlas_uv(point), point.layer, 0.0);
}

// A material's opacity, for the rasterisers. Twin: driftengine-material, cutout.rs.

struct Cutout {
    // A fragment is kept when its alpha is at least this. 0 means no test.
    cutoff: f32,
    // The share of light let through, after metalness and the base colour have taken theirs.
    transmission: f32,
    // Whether alpha is an opacity to blend with. With no cutoff either, alpha means nothing.
    blends: bool,
    // Whether `cutout_alpha` reads its coordinates, which are those of `uv_set`.
    textured: bool,
    uv_set: u32,
    factor: f32,
    address: u32,
    last_level: u32,
    texture: TextureRecord,
}

fn material_cutout(address: u32) -> Cutout {
    let material = load_material(address);
    let textured = (material.flags & MATERIAL_ALPHA_TEXTURED) != 0u;
    var texture = TextureRecord();
    if textured {
        texture = load_texture_record(address + MATERIAL_BLOCKS);
    }
    // Under a texture the factor is only a bound, and is usually 1 even for glass.
    let metalness = select(material.metalness, 0.0, (material.flags & MATERIAL_METALNESS_TEXTURED) != 0u);
    let absorbed = dot(1.0 - material.base_color, vec3f(0.2126, 0.7152, 0.0722));
    return Cutout(
        material.cutoff,
        material.transmission * (1.0 - metalness) * (1.0 - absorbed),
        (material.flags & MATERIAL_BLENDS) != 0u,
        textured,
        u32((texture.flags & TEXTURE_SECOND_UV) != 0u),
        material.alpha,
        address,
        material.flags >> MATERIAL_ALPHA_LEVEL_SHIFT,
        texture,
    );
}

// The factor times the texture's alpha, from one fetch. Blending two levels would lose the
// contrast that each one's scale was chosen for, and with it coverage.
fn cutout_alpha(cutout: Cutout, uv: vec2f, uv_dx: vec2f, uv_dy: vec2f) -> f32 {
    if !cutout.textured {
        return cutout.factor;
    }
    let point = image_point(cutout.texture, uv, uv_dx, uv_dy);
    let dx = in_texels(cutout.texture, point.dx);
    let dy = in_texels(cutout.texture, point.dy);
    // A square of the footprint's area, but at least a quarter of its length across.
    let area = max(abs(dx.x * dy.y - dx.y * dy.x), max(dot(dx, dx), dot(dy, dy)) / 16.0);
    let level = min(firstLeadingBit(u32(clamp(area, 1.0, 1e9))) / 2u, cutout.last_level);
    let mip = mip_level(cutout.address, cutout.texture, level);
    let alpha = sample_atlas(atlas_point(cutout.texture, mip, point.uv, area <= 1.0)).a;
    return cutout.factor * min(alpha * mip.record.alpha_scale, 1.0);
}

// Materials as the pool holds them. Twin: driftengine-material, record.rs.

const MATERIAL_BLOCKS: u32 = 5u;
const TEXTURE_BLOCKS: u32 = 2u;

const MATERIAL_TEXTURE_COUNT: u32 = 7u;
const MATERIAL_UNLIT: u32 = 8u;
const MATERIAL_BLENDS: u32 = 16u;
const MATERIAL_ALPHA_TEXTURED: u32 = 32u;
const MATERIAL_METALNESS_TEXTURED: u32 = 64u;
const MATERIAL_ALPHA_LEVEL_SHIFT: u32 = 8u;

const TEXTURE_BASE_COLOR: u32 = 1u;
const TEXTURE_METALLIC_ROUGHNESS: u32 = 2u;
const TEXTURE_NORMAL: u32 = 4u;
const TEXTURE_OCCLUSION: u32 = 8u;
const TEXTURE_EMISSIVE: u32 = 16u;
const TEXTURE_SPECULAR: u32 = 32u;
const TEXTURE_SPECULAR_COLOR: u32 = 64u;
const TEXTURE_SRGB: u32 = 128u;
const TEXTURE_SECOND_UV: u32 = 256u;
const TEXTURE_NEAREST: u32 = 512u;
const TEXTURE_CLAMP_U: u32 = 1024u;
const TEXTURE_MIRROR_U: u32 = 4096u;
const TEXTURE_LEVELS_SHIFT: u32 = 16u;

struct MaterialRecord {
    flags: u32,
    alpha: f32,
    cutoff: f32,
    transmission: f32,
    base_color: vec3f,
    metalness: f32,
    emissive: vec3f,
    roughness: f32,
    f0: vec3f,
    specular: f32,
    reflectivity: f32,
    normal_scale: f32,
    occlusion_strength: f32,
    pattern_scale: f32,
}

struct TextureRecord {
    u_axis: vec2f,
    v_axis: vec2f,
    offset: vec2f,
    size: u32,
    flags: u32,
}

struct LevelRecord {
    origin: vec2f,
    layer: u32,
    alpha_scale: f32,
}

fn load_material(address: u32) -> MaterialRecord {
    let head = pool_block(address);
    let opacity = bitcast<vec3f>(head.yzw);
    let base = bitcast<vec4f>(pool_block(address + 1u));
    let glow = bitcast<vec4f>(pool_block(address + 2u));
    let gloss = bitcast<vec4f>(pool_block(address + 3u));
    let rest = bitcast<vec4f>(pool_block(address + 4u));
    return MaterialRecord(
        head.x, opacity.x, opacity.y, opacity.z,
        base.xyz, base.w, glow.xyz, glow.w, gloss.xyz, gloss.w,
        rest.x, rest.y, rest.z, rest.w,
    );
}

fn load_texture_record(address: u32) -> TextureRecord {
    let axes = bitcast<vec4f>(pool_block(address));
    let rest = pool_block(address + 1u);
    return TextureRecord(axes.xy, axes.zw, bitcast<vec2f>(rest.xy), rest.z, rest.w);
}

fn load_level_record(address: u32) -> LevelRecord {
    let block = pool_block(address);
    return LevelRecord(bitcast<vec2f>(block.xy), block.z, bitcast<f32>(block.w));
}

// A material at one point of a surface. Twin: driftengine-material, surface.rs.

// Off, every texture is ignored.
override TEXTURED: bool = true;
// Off, grain and relief are ignored.
override PATTERNED: bool = true;

const GRAIN_DEPTH: f32 = 0.75;
const RELIEF_SLOPE: f32 = 0.6;

// Derivatives are changes over one pixel.
struct SurfacePoint {
    // The first set in xy and the second in zw.
    uv: vec4f,
    uv_dx: vec4f,
    uv_dy: vec4f,
    color: vec4f,
    tint: vec4f,
    // In the world. Zero if the mesh has none.
    tangent: vec4f,
    // In the world: unit, and on the front side.
    normal: vec3f,
    emissive: f32,
    position_dx: vec3f,
    // Negative if absent.
    specular: f32,
    position_dy: vec3f,
    // Negative if absent.
    roughness: f32,
    // In the mesh's space.
    local: vec3f,
    grain: f32,
    local_dx: vec3f,
    relief: f32,
    local_dy: vec3f,
    // Negative if absent.
    emissive_color: vec3f,
    back: bool,
}

struct MaterialSurface {
    base_color: vec3f,
    // 1 unless the material blends.
    alpha: f32,
    // Unit, and on the side that is seen.
    normal: vec3f,
    metalness: f32,
    // A dielectric's reflectance head on, with `specular` already multiplied in.
    f0: vec3f,
    // A dielectric's reflectance at a grazing angle.
    specular: f32,
    emissive: vec3f,
    roughness: f32,
    reflectivity: f32,
    transmission: f32,
    occlusion: f32,
    unlit: bool,
}

// One loop serves all textures, so the filter is compiled once and unlike materials share it.
fn apply_textures(
    address: u32,
    material: MaterialRecord,
    point: SurfacePoint,
    plain: MaterialSurface,
) -> MaterialSurface {
    var surface = plain;
    for (var index = 0u; index < (material.flags & MATERIAL_TEXTURE_COUNT); index++) {
        let texture = load_texture_record(address + MATERIAL_BLOCKS + index * TEXTURE_BLOCKS);
        let second = (texture.flags & TEXTURE_SECOND_UV) != 0u;
        let at = image_point(
            texture,
            select(point.uv.xy, point.uv.zw, second),
            select(point.uv_dx.xy, point.uv_dx.zw, second),
            select(point.uv_dy.xy, point.uv_dy.zw, second),
        );
        let texel = filter_texture(address, texture, at);
        if (texture.flags & TEXTURE_BASE_COLOR) != 0u {
            surface.base_color *= texel.rgb;
            surface.alpha *= texel.a;
        }
        if (texture.flags & TEXTURE_METALLIC_ROUGHNESS) != 0u {
            surface.roughness *= texel.g;
            surface.metalness *= texel.b;
        }
        if (texture.flags & TEXTURE_NORMAL) != 0u {
            var tangent = point.tangent;
            if all(tangent.xyz == vec3f(0.0)) {
                tangent = derived_tangent(point.normal, point.position_dx, point.position_dy, at);
            }
            let bent = (2.0 * texel.xyz - 1.0) * vec3f(vec2f(material.normal_scale), 1.0);
            surface.normal = from_tangent_space(point.normal, tangent, bent);
        }
        if (texture.flags & TEXTURE_OCCLUSION) != 0u {
            surface.occlusion = 1.0 + material.occlusion_strength * (texel.r - 1.0);
        }
        if (texture.flags & TEXTURE_EMISSIVE) != 0u {
            surface.emissive *= texel.rgb;
        }
        if (texture.flags & TEXTURE_SPECULAR) != 0u {
            surface.specular *= texel.a;
        }
        if (texture.flags & TEXTURE_SPECULAR_COLOR) != 0u {
            surface.f0 *= texel.rgb;
        }
    }
    return surface;
}

fn apply_pattern(scale: f32, point: SurfacePoint, plain: MaterialSurface) -> MaterialSurface {
    var surface = plain;
    let cells_per_pixel = max(length(point.local_dx * scale), length(point.local_dy * scale));
    let pattern = surface_pattern(point.local * scale, cells_per_pixel);
    surface.base_color *= 1.0 + GRAIN_DEPTH * point.grain * pattern.w;
    let slopes = RELIEF_SLOPE * point.relief * vec2f(
        dot(pattern.xyz, direction_or(point.local_dx, vec3f(0.0))),
        dot(pattern.xyz, direction_or(point.local_dy, vec3f(0.0))),
    );
    surface.normal = sloped_normal(surface.normal, point.position_dx, point.position_dy, slopes);
    return surface;
}

fn material_surface(address: u32, point: SurfacePoint) -> MaterialSurface {
    let material = load_material(address);
    let color = vec4f(material.base_color, material.alpha) * point.color * point.tint;
    var surface = MaterialSurface(
        color.rgb,
        color.a,
        point.normal,
        material.metalness,
        material.f0,
        select(material.specular, point.specular, point.specular >= 0.0),
        material.emissive,
        select(material.roughness, point.roughness, point.roughness >= 0.0),
        material.reflectivity,
        material.transmission,
        1.0,
        (material.flags & MATERIAL_UNLIT) != 0u,
    );
    if TEXTURED {
        surface = apply_textures(address, material, point, surface);
    }
    if PATTERNED && max(point.grain, point.relief) > 0.0 {
        surface = apply_pattern(material.pattern_scale, point, surface);
    }
    surface.base_color = saturate(surface.base_color);
    surface.alpha = select(1.0, saturate(surface.alpha), (material.flags & MATERIAL_BLENDS) != 0u);
    surface.normal = select(surface.normal, -surface.normal, point.back);
    surface.f0 = min(surface.f0, vec3f(1.0)) * surface.specular;
    let glow = select(surface.base_color, point.emissive_color, point.emissive_color.x >= 0.0);
    surface.emissive += glow * point.emissive;
    return surface;
}

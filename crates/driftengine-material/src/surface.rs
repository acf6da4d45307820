//! A material at one point of a surface. The twin of `material/surface.wgsl`.

use glam::{Vec2, Vec3, Vec4, Vec4Swizzles};

use crate::{
    normal::{derived_tangent, direction_or, from_tangent_space, sloped_normal},
    pattern::surface_pattern,
    record::*,
};

/// The most that a grain of 1 changes brightness by.
pub const GRAIN_DEPTH: f32 = 0.75;
/// The height of a relief of 1, in cells of the pattern.
pub const RELIEF_SLOPE: f32 = 0.6;

/// What a mesh and its instance give at one pixel. Derivatives are changes over one pixel.
///
/// The default faces +Z and has no attribute.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    /// The first set in `xy` and the second in `zw`.
    pub uv: Vec4,
    /// Their derivative across the picture.
    pub uv_dx: Vec4,
    /// Their derivative down the picture.
    pub uv_dy: Vec4,
    /// The vertex colour, with the opacity channel multiplied into alpha.
    pub color: Vec4,
    /// The instance's tint.
    pub tint: Vec4,
    /// In the world, with the bitangent's sign. Zero if the mesh has none.
    pub tangent: Vec4,
    /// In the world: unit, and on the front side.
    pub normal: Vec3,
    /// How strongly the vertex glows.
    pub emissive: f32,
    /// The world position's derivative across the picture.
    pub position_dx: Vec3,
    /// In place of the material's factor, unless it is negative.
    pub specular: f32,
    /// The world position's derivative down the picture.
    pub position_dy: Vec3,
    /// In place of the material's factor, unless it is negative.
    pub roughness: f32,
    /// The position in the mesh's space.
    pub local: Vec3,
    /// Mottling of brightness, from 0 to 1.
    pub grain: f32,
    /// The derivative of `local` across the picture.
    pub local_dx: Vec3,
    /// Bumps in the normal, from 0 to 1.
    pub relief: f32,
    /// The derivative of `local` down the picture.
    pub local_dy: Vec3,
    /// The colour of the glow. If it is negative, the base colour.
    pub emissive_color: Vec3,
    /// Whether the back is seen.
    pub back: bool,
}

impl Default for SurfacePoint {
    fn default() -> Self {
        Self {
            uv: Vec4::ZERO,
            uv_dx: Vec4::ZERO,
            uv_dy: Vec4::ZERO,
            color: Vec4::ONE,
            tint: Vec4::ONE,
            tangent: Vec4::ZERO,
            normal: Vec3::Z,
            emissive: 0.0,
            position_dx: Vec3::ZERO,
            specular: -1.0,
            position_dy: Vec3::ZERO,
            roughness: -1.0,
            local: Vec3::ZERO,
            grain: 0.0,
            local_dx: Vec3::ZERO,
            relief: 0.0,
            local_dy: Vec3::ZERO,
            emissive_color: Vec3::NEG_ONE,
            back: false,
        }
    }
}

/// All that lighting needs of a material at one pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MaterialSurface {
    /// Linear, from 0 to 1.
    pub base_color: Vec3,
    /// Opacity. It is 1 unless the material blends.
    pub alpha: f32,
    /// In the world: unit, and on the side that is seen.
    pub normal: Vec3,
    /// 0 for a dielectric, 1 for a metal.
    pub metalness: f32,
    /// A dielectric's reflectance head on, with `specular` already multiplied in.
    pub f0: Vec3,
    /// A dielectric's reflectance at a grazing angle.
    pub specular: f32,
    /// Emitted radiance.
    pub emissive: Vec3,
    /// Perceptual roughness.
    pub roughness: f32,
    /// How much of the environment a dielectric reflects.
    pub reflectivity: f32,
    /// The share of light that a dielectric lets through.
    pub transmission: f32,
    /// The share of ambient light that arrives.
    pub occlusion: f32,
    /// Whether the base colour is shown as it is.
    pub unlit: bool,
}

impl MaterialData<'_> {
    /// The material at `address`, at one point.
    pub fn material_surface(&self, address: u32, point: &SurfacePoint) -> MaterialSurface {
        let material: MaterialRecord = self.load(address);
        let color = material.base_color.extend(material.alpha) * point.color * point.tint;
        let mut surface = MaterialSurface {
            base_color: color.xyz(),
            alpha: color.w,
            normal: point.normal,
            metalness: material.metalness,
            f0: material.f0,
            specular: if point.specular >= 0.0 { point.specular } else { material.specular },
            emissive: material.emissive,
            roughness: if point.roughness >= 0.0 { point.roughness } else { material.roughness },
            reflectivity: material.reflectivity,
            transmission: material.transmission,
            occlusion: 1.0,
            unlit: material.flags & MATERIAL_UNLIT != 0,
        };
        self.apply_textures(address, &material, point, &mut surface);
        if point.grain.max(point.relief) > 0.0 {
            apply_pattern(material.pattern_scale, point, &mut surface);
        }
        let blends = material.flags & MATERIAL_BLENDS != 0;
        surface.base_color = surface.base_color.clamp(Vec3::ZERO, Vec3::ONE);
        surface.alpha = if blends { surface.alpha.clamp(0.0, 1.0) } else { 1.0 };
        surface.normal = if point.back { -surface.normal } else { surface.normal };
        surface.f0 = surface.f0.min(Vec3::ONE) * surface.specular;
        let has_color = point.emissive_color.x >= 0.0;
        let glow = if has_color { point.emissive_color } else { surface.base_color };
        surface.emissive += glow * point.emissive;
        surface
    }

    fn apply_textures(
        &self,
        address: u32,
        material: &MaterialRecord,
        point: &SurfacePoint,
        surface: &mut MaterialSurface,
    ) {
        for index in 0..material.flags & MATERIAL_TEXTURE_COUNT {
            let texture: TextureRecord =
                self.load(address + MATERIAL_BLOCKS + index * TEXTURE_BLOCKS);
            let set = |uv: Vec4| if texture.has(TEXTURE_SECOND_UV) { uv.zw() } else { uv.xy() };
            let at = texture.image_point(set(point.uv), set(point.uv_dx), set(point.uv_dy));
            let texel = self.filter_texture(address, &texture, at);
            if texture.has(TEXTURE_BASE_COLOR) {
                surface.base_color *= texel.xyz();
                surface.alpha *= texel.w;
            }
            if texture.has(TEXTURE_METALLIC_ROUGHNESS) {
                surface.roughness *= texel.y;
                surface.metalness *= texel.z;
            }
            if texture.has(TEXTURE_NORMAL) {
                let mut tangent = point.tangent;
                if tangent.xyz() == Vec3::ZERO {
                    tangent =
                        derived_tangent(point.normal, point.position_dx, point.position_dy, at);
                }
                let bent =
                    (2.0 * texel.xyz() - 1.0) * Vec2::splat(material.normal_scale).extend(1.0);
                surface.normal = from_tangent_space(point.normal, tangent, bent);
            }
            if texture.has(TEXTURE_OCCLUSION) {
                surface.occlusion = 1.0 + material.occlusion_strength * (texel.x - 1.0);
            }
            if texture.has(TEXTURE_EMISSIVE) {
                surface.emissive *= texel.xyz();
            }
            if texture.has(TEXTURE_SPECULAR) {
                surface.specular *= texel.w;
            }
            if texture.has(TEXTURE_SPECULAR_COLOR) {
                surface.f0 *= texel.xyz();
            }
        }
    }
}

fn apply_pattern(scale: f32, point: &SurfacePoint, surface: &mut MaterialSurface) {
    let cells_per_pixel = (point.local_dx * scale).length().max((point.local_dy * scale).length());
    let pattern = surface_pattern(point.local * scale, cells_per_pixel);
    surface.base_color *= 1.0 + GRAIN_DEPTH * point.grain * pattern.w;
    let slope = |along: Vec3| pattern.xyz().dot(direction_or(along, Vec3::ZERO));
    let slopes =
        RELIEF_SLOPE * point.relief * Vec2::new(slope(point.local_dx), slope(point.local_dy));
    surface.normal = sloped_normal(surface.normal, point.position_dx, point.position_dy, slopes);
}

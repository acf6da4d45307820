//! Normals, tangents and colours to and from their packed bits.

use std::sync::LazyLock;

use glam::{IVec3, Vec2, Vec2Swizzles, Vec3, Vec3Swizzles, Vec4};

use crate::layout::{
    Block, NORMAL_BITS, NORMAL_DELTA_STEP, NORMAL_GIVEN, TANGENT_GIVEN, TANGENT_MIRRORED,
};

pub(crate) const COLOR_BITS: u32 = 32;
pub(crate) const WHITE: u32 = u32::MAX;

/// The code of an octahedral coordinate of zero, which makes the six axes exact.
const NORMAL_ZERO: f32 = ((1 << (NORMAL_BITS - 1)) - 1) as f32;

/// Packs a direction of any length. Zero becomes +z.
pub(crate) fn encode_normal(normal: Vec3) -> u32 {
    let length = normal.abs().element_sum();
    let normal = if length > 0.0 { normal / length } else { Vec3::Z };
    let flat = if normal.z < 0.0 { fold(normal.xy()) } else { normal.xy() };
    let code = (flat * NORMAL_ZERO + (NORMAL_ZERO + 0.5)).as_uvec2();
    code.x | code.y << NORMAL_BITS
}

pub(crate) fn decode_normal(bits: u32) -> Vec3 {
    let code = Vec2::new((bits & ((1 << NORMAL_BITS) - 1)) as f32, (bits >> NORMAL_BITS) as f32);
    let flat = (code - NORMAL_ZERO) / NORMAL_ZERO;
    let z = 1.0 - flat.abs().element_sum();
    (if z < 0.0 { fold(flat) } else { flat }).extend(z).normalize()
}

/// Swaps the octahedron's lower half with the corners of the square.
fn fold(flat: Vec2) -> Vec2 {
    (1.0 - flat.yx().abs()).copysign(flat)
}

/// Packs a dynamic vertex's normal. One that is zero or not finite is left to the cluster.
pub(crate) fn encode_given_normal(normal: Vec3) -> u32 {
    given_normal(normal).map_or(0, |normal| encode_normal(normal) | NORMAL_GIVEN)
}

/// The caller's normal at a safe length, unless it has no direction.
pub(crate) fn given_normal(normal: Vec3) -> Option<Vec3> {
    let largest = normal.abs().max_element();
    (normal.is_finite() && largest > 0.0).then(|| normal / largest)
}

/// Packs a change to a unit normal, clamped to about ±2. NaN becomes 0.
pub(crate) fn encode_normal_delta(delta: Vec3) -> u32 {
    let steps = (delta / NORMAL_DELTA_STEP).round().as_ivec3();
    let fields = steps.clamp(IVec3::splat(-512), IVec3::splat(511)).as_uvec3() & 0x3ff;
    fields.x | fields.y << 10 | fields.z << 20
}

pub(crate) fn decode_normal_delta(bits: u32) -> Vec3 {
    let steps: IVec3 = (IVec3::splat(bits as i32) << IVec3::new(22, 12, 2)) >> 22;
    steps.as_vec3() * NORMAL_DELTA_STEP
}

/// A block of a table: a position or its change, and a packed normal or its change.
pub(crate) fn vector_block(vector: Vec3, normal: u32) -> Block {
    [vector.x.to_bits(), vector.y.to_bits(), vector.z.to_bits(), normal]
}

/// Packs a tangent of any length. One that is zero or not finite is left to be derived.
pub(crate) fn encode_tangent(tangent: Vec4) -> u32 {
    let sign = if tangent.w < 0.0 { TANGENT_MIRRORED } else { 0 };
    let direction = tangent.truncate().as_dvec3().try_normalize();
    direction.map_or(0, |direction| encode_normal(direction.as_vec3()) | TANGENT_GIVEN | sign)
}

pub(crate) fn decode_tangent(bits: u32) -> Vec4 {
    if bits & TANGENT_GIVEN == 0 {
        return Vec4::W;
    }
    let sign = if bits & TANGENT_MIRRORED == 0 { 1.0 } else { -1.0 };
    decode_normal(bits & (TANGENT_GIVEN - 1)).extend(sign)
}

/// Packs linear RGBA, clamped to 0..1. NaN becomes 0.
pub(crate) fn encode_color(color: Vec4) -> u32 {
    static BOUNDARIES: LazyLock<[f32; 255]> =
        LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32 + 0.5)));
    let channel = |linear: f32| BOUNDARIES.partition_point(|&boundary| boundary <= linear) as u8;
    let alpha = (color.w * 255.0 + 0.5) as u8;
    u32::from_le_bytes([channel(color.x), channel(color.y), channel(color.z), alpha])
}

pub(crate) fn decode_color(bits: u32) -> Vec4 {
    static LINEAR: LazyLock<[f32; 256]> =
        LazyLock::new(|| std::array::from_fn(|code| srgb_to_linear(code as f32)));
    let [red, green, blue, alpha] = bits.to_le_bytes().map(usize::from);
    Vec4::new(LINEAR[red], LINEAR[green], LINEAR[blue], alpha as f32 / 255.0)
}

fn srgb_to_linear(code: f32) -> f32 {
    let encoded = f64::from(code) / 255.0;
    (if encoded <= 0.04045 { encoded / 12.92 } else { ((encoded + 0.055) / 1.055).powf(2.4) })
        as f32
}

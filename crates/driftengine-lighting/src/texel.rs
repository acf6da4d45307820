//! Texel formats and filtering, as the GPU has them.

use std::ops::{Add, Mul};

use glam::{IVec2, Vec2, Vec3, ivec2, uvec3};
use half::f16;

pub(crate) fn to_half_precision(value: f32) -> f32 {
    f16::from_f32(value).to_f32()
}

/// Blends the four texels around `at`, where whole numbers are texels' centres.
pub(crate) fn bilinear<T: Add<Output = T> + Mul<f32, Output = T>>(
    at: Vec2,
    texel: impl Fn(IVec2) -> T,
) -> T {
    let (low, part) = (at.floor().as_ivec2(), at - at.floor());
    let row = |y| texel(low + ivec2(0, y)) * (1.0 - part.x) + texel(low + ivec2(1, y)) * part.x;
    row(0) * (1.0 - part.y) + row(1) * part.y
}

/// The step between mantissas under one of `Rgb9e5Ufloat`'s exponents.
fn shared_step(exponent: u32) -> f32 {
    f32::from_bits((exponent + 127 - 24) << 23)
}

/// `color`, from 0 to 2^15, as `Rgb9e5Ufloat`.
pub(crate) fn pack_rgb9e5(color: Vec3) -> u32 {
    // The margin moves a mantissa that would round to 512 up to the next exponent.
    let exponent = ((color.max_element() * 1.001).to_bits() >> 23).saturating_sub(127 - 16);
    let mantissas = (color / shared_step(exponent) + 0.5).as_uvec3();
    mantissas.x | mantissas.y << 9 | mantissas.z << 18 | exponent << 27
}

pub(crate) fn unpack_rgb9e5(word: u32) -> Vec3 {
    (uvec3(word, word >> 9, word >> 18) & 511).as_vec3() * shared_step(word >> 27)
}

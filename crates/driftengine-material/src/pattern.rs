//! The noise behind grain and relief. The twin of `material/pattern.wgsl`.

use glam::{Mat3, UVec3, Vec3, Vec3Swizzles, Vec4};

const PATTERN_TURN: Mat3 = Mat3::from_cols(
    Vec3::new(2.0 / 7.0, 3.0 / 7.0, 6.0 / 7.0),
    Vec3::new(3.0 / 7.0, -6.0 / 7.0, 2.0 / 7.0),
    Vec3::new(6.0 / 7.0, 2.0 / 7.0, -3.0 / 7.0),
);

fn lattice_value(cell: UVec3) -> f32 {
    let spread = cell.wrapping_mul(UVec3::new(0x8da6_b343, 0xd816_3841, 0xcb1a_b31f));
    let mut bits = spread.x ^ spread.y ^ spread.z;
    bits = (bits ^ bits >> 16).wrapping_mul(0x7feb_352d);
    bits = (bits ^ bits >> 15).wrapping_mul(0x846c_a68b);
    (bits >> 8) as f32 / 8_388_608.0 - 1.0
}

fn value_noise(point: Vec3) -> Vec4 {
    let low = point.floor();
    let cell = low.as_ivec3().as_uvec3();
    let t = point - low;
    let ease = t * t * (3.0 - 2.0 * t);
    let rate = 6.0 * t * (1.0 - t);
    let mut sum = Vec4::ZERO;
    for corner in 0..8 {
        let side = UVec3::new(corner, corner >> 1, corner >> 2) & 1;
        let w = Vec3::select(side.cmpeq(UVec3::ONE), ease, 1.0 - ease);
        let dw = Vec3::select(side.cmpeq(UVec3::ONE), rate, -rate);
        let weights = (dw * w.yzx() * w.zxy()).extend(w.element_product());
        sum += lattice_value(cell.wrapping_add(side)) * weights;
    }
    sum
}

/// A slope, then a value from -1 to 1. Both fade before pixels could alias them.
pub(crate) fn surface_pattern(point: Vec3, cells_per_pixel: f32) -> Vec4 {
    let mut sum = Vec4::ZERO;
    for frequency in [1.0, 2.0] {
        let fade = (2.0 - 2.0 * cells_per_pixel * frequency).clamp(0.0, 1.0);
        if fade > 0.0 {
            let noise = value_noise(PATTERN_TURN * (point * frequency) + frequency * 0.37);
            let slope = PATTERN_TURN.transpose() * noise.truncate();
            sum += slope.extend(noise.w) * (fade / (1.5 * frequency));
        }
    }
    sum
}

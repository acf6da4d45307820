//! From radiance to colours for a screen. The twin of `post/tone.wgsl`.

use glam::{Vec3, Vec4};

/// Brighter samples are clamped, so that exposing and summing them cannot overflow.
pub const MAX_RADIANCE: f32 = 1e18;
/// Less coverage than this is not divided by.
pub const MIN_COVERAGE: f32 = 1e-6;

/// Clamps radiance and coverage to their ranges. NaN becomes 0.
pub fn sane_color(color: Vec4) -> Vec4 {
    Vec4::select(color.cmpgt(Vec4::ZERO), color, Vec4::ZERO)
        .min(Vec3::splat(MAX_RADIANCE).extend(1.0))
}

/// Khronos PBR Neutral. Below the shoulder it only takes off a grey of up to 0.04, which stands for
/// a dielectric's reflection.
pub fn tone_map(radiance: Vec3) -> Vec3 {
    let least = radiance.min_element();
    let color = radiance - if least < 0.08 { least - 6.25 * least * least } else { 0.04 };
    let peak = color.max_element();
    if peak < 0.76 {
        return color;
    }
    let mapped = 1.0 - 0.0576 / (peak - 0.52);
    Vec3::splat(mapped).lerp(color * (mapped / peak), 1.0 / (0.15 * (peak - mapped) + 1.0))
}

/// Adds the grey that [`tone_map`] takes off, so that a colour below the shoulder is shown as it is.
pub fn lift_toe(color: Vec3) -> Vec3 {
    let least = color.min_element().clamp(0.0, 0.04);
    color + (0.4 * least.sqrt() - least)
}

/// The sRGB transfer function.
pub fn srgb_from_linear(linear: Vec3) -> Vec3 {
    linear.map(|x| if x <= 0.003_130_8 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

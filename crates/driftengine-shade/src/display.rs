//! From radiance and numbers to colours for a screen. The twin of `shade/display.wgsl`.

use glam::Vec3;

/// Khronos PBR Neutral: colours below the shoulder keep their values.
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

/// The sRGB transfer function.
pub fn srgb_from_linear(linear: Vec3) -> Vec3 {
    linear.map(|x| if x <= 0.003_130_8 { x * 12.92 } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 })
}

/// A colour that tells a number from its neighbours.
pub fn distinct_color(number: u32) -> Vec3 {
    let spread = number.wrapping_add(1).wrapping_mul(0x9e37_79b1);
    let [_, bytes @ ..] = (spread ^ (spread >> 15)).wrapping_mul(0x85eb_ca6b).to_le_bytes();
    0.15 + 0.85 * Vec3::from(bytes.map(f32::from)) / 255.0
}

/// Blue at 0, through green, to red at 1.
pub fn heat_color(heat: f32) -> Vec3 {
    let peaks = Vec3::new(3.0, 2.0, 1.0);
    (1.5 - (4.0 * heat.clamp(0.0, 1.0) - peaks).abs()).clamp(Vec3::ZERO, Vec3::ONE)
}

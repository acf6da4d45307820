// From radiance and numbers to colours for a screen. Twin: driftengine-shade, display.rs.

// Khronos PBR Neutral: colours below the shoulder keep their values.
fn tone_map(radiance: vec3f) -> vec3f {
    let least = min(min(radiance.r, radiance.g), radiance.b);
    let color = radiance - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = max(max(color.r, color.g), color.b);
    if peak < 0.76 {
        return color;
    }
    let mapped = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (0.15 * (peak - mapped) + 1.0));
}

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(linear, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, linear * 12.92, linear <= vec3f(0.0031308));
}

// A colour that tells a number from its neighbours.
fn distinct_color(number: u32) -> vec3f {
    let spread = (number + 1u) * 0x9e3779b1u;
    return 0.15 + 0.85 * unpack4x8unorm((spread ^ (spread >> 15u)) * 0x85ebca6bu).yzw;
}

// Blue at 0, through green, to red at 1.
fn heat_color(heat: f32) -> vec3f {
    return saturate(1.5 - abs(4.0 * saturate(heat) - vec3f(3.0, 2.0, 1.0)));
}

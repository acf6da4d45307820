// From radiance to colours for a screen. Twin: driftengine-post, tone.rs.

const MAX_RADIANCE: f32 = 1e18;
// Less coverage than this is not divided by.
const MIN_COVERAGE: f32 = 1e-6;

// NaN and negative numbers become 0. It reads bits, as a compiler may assume that no float is NaN.
fn sane_color(color: vec4f) -> vec4f {
    let bits = bitcast<vec4u>(color);
    let most = bitcast<vec4u>(vec4f(vec3f(MAX_RADIANCE), 1.0));
    return bitcast<vec4f>(select(min(bits, most), vec4u(0u), bits > vec4u(0x7f800000u)));
}

fn peak_channel(color: vec3f) -> f32 {
    return max(max(color.r, color.g), color.b);
}

// Khronos PBR Neutral. Below the shoulder it only takes off a grey of up to 0.04, which stands for
// a dielectric's reflection.
fn tone_map(radiance: vec3f) -> vec3f {
    let least = min(min(radiance.r, radiance.g), radiance.b);
    let color = radiance - select(0.04, least - 6.25 * least * least, least < 0.08);
    let peak = peak_channel(color);
    if peak < 0.76 {
        return color;
    }
    let mapped = 1.0 - 0.0576 / (peak - 0.52);
    return mix(vec3f(mapped), color * (mapped / peak), 1.0 / (0.15 * (peak - mapped) + 1.0));
}

// Adds the grey that `tone_map` takes off, so that a colour below the shoulder is shown as it is.
fn lift_toe(color: vec3f) -> vec3f {
    let least = clamp(min(min(color.r, color.g), color.b), 0.0, 0.04);
    return color + (0.4 * sqrt(least) - least);
}

fn srgb_from_linear(linear: vec3f) -> vec3f {
    let curve = 1.055 * pow(max(linear, vec3f(0.003)), vec3f(1.0 / 2.4)) - 0.055;
    return select(curve, linear * 12.92, linear <= vec3f(0.0031308));
}

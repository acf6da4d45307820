// The output step, in two halves with anti-aliasing between. Twin: driftengine-post, present.rs.

// Premultiplied radiance as the light that the picture should give off, still premultiplied.
fn develop(color: vec4f, exposure: f32) -> vec4f {
    let sane = sane_color(color);
    if !FOR_DISPLAY {
        return sane;
    }
    let radiance = sane.rgb / max(sane.a, MIN_COVERAGE);
    return vec4f(tone_map(radiance * exposure) * sane.a, sane.a);
}

// Puts the background, whose alpha is straight, under a developed colour and encodes the result.
fn composite(developed: vec4f, background: vec4f) -> vec4f {
    let color = developed + vec4f(background.rgb, 1.0) * (background.a * (1.0 - developed.a));
    if !FOR_DISPLAY {
        return vec4f(min(color.rgb, vec3f(PICTURE_MAX)), color.a);
    }
    let straight = select(background.rgb, color.rgb / max(color.a, MIN_COVERAGE), color.a > MIN_COVERAGE);
    return vec4f(srgb_from_linear(min(straight, vec3f(PICTURE_MAX))), color.a);
}

// What to store in `picture` for premultiplied radiance.
fn present(color: vec4f, exposure: f32, background: vec4f) -> vec4f {
    return composite(develop(color, exposure), background);
}

// The frustum and occlusion tests of a box. Twin: driftengine-cull, bounds.rs.
//
// Whoever includes this supplies `depths_hide`, which answers as `pyramid_hides` does, or better.

const EARLY: u32 = 0u;
const LATE: u32 = 1u;

const OUTSIDE: u32 = 0u;
const HIDDEN: u32 = 1u;
const VISIBLE: u32 = 2u;

// Snapping moves a vertex by up to 1/512 of a pixel, and the divide by w rounds too.
const PIXEL_MARGIN: f32 = 0.015625;
const DEPTH_MARGIN: f32 = 1.000002;

// A box from the camera. Rounding errors in placing its contents grow with `magnitude`.
struct OrientedBox {
    center: vec3f,
    half_axes: mat3x3f,
    magnitude: f32,
}

// The pixel centres that a box may cover, none if `low` passes `high`, and its nearest depth.
struct Footprint {
    low: vec2i,
    high: vec2i,
    nearest: f32,
}

fn oriented_box(axes: mat3x3f, translation: vec3f, center: vec3f, half: vec3f) -> OrientedBox {
    let reach = abs(center) + half;
    let sum = abs(axes[0]) * reach.x + abs(axes[1]) * reach.y + abs(axes[2]) * reach.z;
    let magnitudes = sum + abs(translation);
    return OrientedBox(
        axes * center + translation,
        mat3x3f(axes[0] * half.x, axes[1] * half.y, axes[2] * half.z),
        max(max(magnitudes.x, magnitudes.y), magnitudes.z),
    );
}

// How far inside the low x, y and z planes a homogeneous point is.
fn inside_low(point: vec4f) -> vec3f {
    return point.xyz + vec3f(0.5, 0.5, 0.0) * point.w;
}

fn inside_high(point: vec4f) -> vec3f {
    return vec3f(vec2f(view.size) - 0.5, 1.0) * point.w - point.xyz;
}

// A box on the screen, homogeneous, with how far rounding may move its contents.
struct ScreenBox {
    center: vec4f,
    half_axes: mat3x4f,
    rounding: vec4f,
    // The same across each of the frustum's planes.
    slack: vec3f,
}

fn on_screen(screen_from_relative: mat4x4f, bounds: OrientedBox) -> ScreenBox {
    let linear = mat3x4f(screen_from_relative[0], screen_from_relative[1], screen_from_relative[2]);
    let rounding = view.rounding * bounds.magnitude;
    let slack = rounding.xyz + vec3f(vec2f(view.size), 1.0) * rounding.w;
    return ScreenBox(to_screen(screen_from_relative, bounds.center), linear * bounds.half_axes, rounding, slack);
}

fn is_beyond_frustum(bounds: ScreenBox) -> bool {
    let axes = bounds.half_axes;
    let low_reach = abs(inside_low(axes[0])) + abs(inside_low(axes[1])) + abs(inside_low(axes[2]));
    let high_reach = abs(inside_high(axes[0])) + abs(inside_high(axes[1])) + abs(inside_high(axes[2]));
    let inside = min(inside_low(bounds.center) + low_reach, inside_high(bounds.center) + high_reach);
    return any(inside < -bounds.slack);
}

fn footprint(screen_from_relative: mat4x4f, bounds: OrientedBox) -> Footprint {
    let seen = on_screen(screen_from_relative, bounds);
    if is_beyond_frustum(seen) {
        return Footprint(vec2i(0), vec2i(-1), 0.0);
    }
    let center = seen.center;
    let x = seen.half_axes[0];
    let y = seen.half_axes[1];
    let z = seen.half_axes[2];
    let rounding = seen.rounding;
    let last = vec2f(view.size - 1u);
    let least_w = center.w - abs(x.w) - abs(y.w) - abs(z.w) - rounding.w;
    if !(least_w > 0.0) {
        return Footprint(vec2i(0), vec2i(last), 1.0);
    }

    // A point's projection is the centre's, plus its offset across the line of sight over its w.
    let middle = center.xyz * (1.0 / center.w);
    let across = abs(x.xyz - middle * x.w) + abs(y.xyz - middle * y.w) + abs(z.xyz - middle * z.w);
    let low = middle.xy - across.xy / least_w;
    let high = middle + across / least_w;
    let margin = seen.slack.xy / least_w + (PIXEL_MARGIN + view.sample_reach);
    return Footprint(
        vec2i(clamp(ceil(low - margin), vec2f(0.0), last + 1.0)),
        vec2i(clamp(floor(high.xy + margin), vec2f(-1.0), last)),
        high.z * DEPTH_MARGIN + (rounding.z + abs(high.z) * rounding.w) / least_w,
    );
}

// The early phase guesses from the last frame's pyramid, and the late one settles the guesses.
fn test_box(bounds: OrientedBox, phase: u32) -> u32 {
    var seen = footprint(view.screen_from_relative, bounds);
    if any(seen.low > seen.high) {
        return OUTSIDE;
    }
    if view.occlusion == 0u {
        return VISIBLE;
    }
    if phase == EARLY {
        seen = footprint(view.previous_screen_from_relative, bounds);
        if any(seen.low > seen.high) {
            return VISIBLE;
        }
    }
    let low = view.origin + vec2u(seen.low);
    let high = view.origin + vec2u(seen.high);
    return select(VISIBLE, HIDDEN, depths_hide(low, high, seen.nearest));
}

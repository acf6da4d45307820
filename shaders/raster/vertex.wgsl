// Puts vertices on the screen. Twin: driftengine-raster, small.rs.

const SMALL_PIXELS: i32 = 16;
const GUARD_SUBPIXELS: f32 = 4194304.0;
// Adding this rounds a number within the guard to a whole one, held in the sum's low bits.
const ROUNDER: f32 = 12582912.0;
// The x of a vertex that is not snapped.
const UNSNAPPED: i32 = 0x40000000;

struct Snapped {
    spot: vec2i,
    depth: f32,
}

fn in_subpixels(point: vec3f) -> vec4f {
    return to_screen(view.screen_from_relative, point) * vec4f(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
}

fn snap(vertex: vec4f) -> Snapped {
    let center = vec2i(view.size << vec2u(SUBPIXEL_BITS - 1u));
    let from_center = fma(vertex.xy, vec2f(1.0 / vertex.w), -vec2f(center));
    let snaps = (vertex.z > 0.0) & (vertex.z <= vertex.w) & all(abs(from_center) < vec2f(GUARD_SUBPIXELS));
    let spot = bitcast<vec2i>(from_center + ROUNDER) + (center - bitcast<i32>(ROUNDER));
    return Snapped(vec2i(select(UNSNAPPED, spot.x, snaps), spot.y), min(vertex.z * (1.0 / vertex.w), 1.0));
}

// Any positive multiple is the same point. This one cannot overflow or look snapped.
fn unsnapped(vertex: vec4f) -> vec4f {
    let across = max(abs(vertex.x), abs(vertex.y)) / GUARD_SUBPIXELS;
    return vertex * (0.5 / max(max(across, abs(vertex.w)), 1e-30));
}

// What integers tell of a triangle. The rest means nothing unless `snapped`, and `area`, which
// is twice the area and positive for clockwise, unless `small`.
struct Outline {
    low: vec2i,
    high: vec2i,
    area: i32,
    snapped: bool,
    small: bool,
    // Whether its box lies between two rows or two columns of pixel centres.
    slips: bool,
}

fn outline(a: vec2i, b: vec2i, c: vec2i) -> Outline {
    let least = min(min(a, b), c);
    let most = max(max(a, b), c);
    let low = max((least + i32(SUBPIXELS - 1.0)) >> vec2u(SUBPIXEL_BITS), vec2i(0));
    let high = min(most >> vec2u(SUBPIXEL_BITS), vec2i(view.size - 1u));
    let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let snapped = most.x != UNSNAPPED;
    let small = snapped & all(most - least < vec2i(SMALL_PIXELS << SUBPIXEL_BITS));
    let slips = any(vec2u((least - 1) ^ most) < vec2u(1u << SUBPIXEL_BITS));
    return Outline(low, high, area, snapped, small, slips);
}

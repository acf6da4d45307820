// Puts vertices on the screen. Twin: driftengine-raster, vertex.rs.

const SMALL_PIXELS: i32 = 16;
const GUARD_SUBPIXELS: f32 = 4194304.0;
// Adding this to pixels within the guard rounds them to subpixels, which the sum's low bits then hold.
const ROUNDER: f32 = 49152.0;
// The bits of the least such sum.
const SNAPPED: u32 = 0x47000000u;
// The area of a triangle whose coordinates differ only in so many low bits fits an integer.
const NEAR_BITS: u32 = 15u;

// A `code` is a place in subpixels, plus a constant. Places between the same pixel centres differ
// only in their low SUBPIXEL_BITS.
struct Snapped {
    code: vec2i,
    depth: f32,
}

// The float whose bits are the code of the first pixel's centre.
fn code_origin() -> vec2f {
    return (ROUNDER - 1.0 / SUBPIXELS) - vec2f(view.size / 2u);
}

// One that does not snap gets a code far from that in any other `slot`.
fn snap(vertex: vec4f, slot: u32) -> Snapped {
    let code = bitcast<vec2u>(fma(vertex.xy, vec2f(1.0 / vertex.w), code_origin()));
    let guarded = ((code.x ^ SNAPPED) | (code.y ^ SNAPPED)) < u32(2.0 * GUARD_SUBPIXELS);
    let snaps = (vertex.z > 0.0) & (vertex.z <= vertex.w) & guarded;
    return Snapped(vec2i(vec2u(select(slot << NEAR_BITS, code.x, snaps), code.y)), saturate(vertex.z * (1.0 / vertex.w)));
}

// In subpixels from the first pixel's centre.
fn spot_of(code: vec2i) -> vec2i {
    return code - bitcast<vec2i>(code_origin());
}

fn has_snapped(spot: vec2i) -> bool {
    return spot.x >= -i32(GUARD_SUBPIXELS);
}

// Any positive multiple is the same point. This one cannot overflow or look snapped.
fn unsnapped(in_pixels: vec4f) -> vec4f {
    let vertex = in_pixels * vec4f(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
    let across = max(abs(vertex.x), abs(vertex.y)) / GUARD_SUBPIXELS;
    return vertex * (0.5 / max(max(across, abs(vertex.w)), 1e-30));
}

// Positive for clockwise.
fn twice_area(a: vec2i, b: vec2i, c: vec2i) -> i32 {
    return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Whether a triangle of these codes surely faces away, or lies between two rows or two columns of
// pixel centres. `front` is the sign of a front face's area, or 0 if both sides are drawn.
fn is_unseen(a: vec2i, b: vec2i, c: vec2i, front: i32) -> bool {
    let apart = vec2u((a ^ b) | (a ^ c));
    let slips = min(apart.x, apart.y) < (1u << SUBPIXEL_BITS);
    return ((apart.x | apart.y) < (1u << NEAR_BITS)) & (slips | (twice_area(a, b, c) * front < 0));
}

// What integers tell of a triangle. The rest means nothing unless `snapped`, and `area`, which
// is twice the area and positive for clockwise, unless `small`.
struct Outline {
    low: vec2i,
    high: vec2i,
    area: i32,
    snapped: bool,
    small: bool,
}

fn outline(a: vec2i, b: vec2i, c: vec2i) -> Outline {
    let least = min(min(a, b), c);
    let most = max(max(a, b), c);
    let low = max((least + i32(SUBPIXELS - 1.0)) >> vec2u(SUBPIXEL_BITS), vec2i(0));
    let high = min(most >> vec2u(SUBPIXEL_BITS), vec2i(view.size - 1u));
    let area = twice_area(a, b, c);
    let snapped = has_snapped(least);
    let small = snapped & all(most - least < vec2i(SMALL_PIXELS << SUBPIXEL_BITS));
    return Outline(low, high, area, snapped, small);
}

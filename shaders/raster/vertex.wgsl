// Puts vertices on the screen. Twin: driftengine-raster, small.rs.

const SMALL_PIXELS: i32 = 16;
const GUARD_SUBPIXELS: f32 = 4194304.0;
const WHOLE: i32 = 0x3f800000;

// A vertex's bits, but with x and y as integers if it is snapped, which is when w is WHOLE.
fn screen_vertex(point: vec3f) -> vec4i {
    let scale = vec4f(SUBPIXELS, SUBPIXELS, 1.0, 1.0);
    let vertex = to_screen(view.screen_from_relative, point) * scale;
    let projected = vertex.xyz * (1.0 / vertex.w);
    let from_center = abs(projected.xy - vec2f(view.size) * (SUBPIXELS / 2.0));
    if vertex.z > 0.0 && vertex.z <= vertex.w && all(from_center < vec2f(GUARD_SUBPIXELS)) {
        return vec4i(vec2i(round(projected.xy)), bitcast<i32>(min(projected.z, 1.0)), WHOLE);
    }
    // Any positive multiple is the same point. This one cannot overflow or look snapped.
    let across = max(abs(vertex.x), abs(vertex.y)) / GUARD_SUBPIXELS;
    return bitcast<vec4i>(vertex * (0.5 / max(max(across, abs(vertex.w)), 1e-30)));
}

fn float_vertex(vertex: vec4i) -> vec4f {
    let bits = bitcast<vec4f>(vertex);
    return vec4f(select(bits.xy, vec2f(vertex.xy), vertex.w == WHOLE), bits.zw);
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

fn outline(a: vec4i, b: vec4i, c: vec4i) -> Outline {
    let least = min(min(a.xy, b.xy), c.xy);
    let most = max(max(a.xy, b.xy), c.xy);
    let last = vec2i(view.size - 1u);
    let low = max((least + i32(SUBPIXELS - 1.0)) >> vec2u(SUBPIXEL_BITS), vec2i(0));
    let high = min(most >> vec2u(SUBPIXEL_BITS), last);
    let area = (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    let snapped = all(vec3i(a.w, b.w, c.w) == vec3i(WHOLE));
    let small = snapped & all(most - least < vec2i(SMALL_PIXELS << SUBPIXEL_BITS));
    return Outline(low, high, area, snapped, small);
}

// What the rasterisers share. Twin: driftengine-raster, layout.rs.

const SUBPIXEL_BITS: u32 = 8u;
const SUBPIXELS: f32 = 256.0;
const TILE_ROWS: u32 = 8u;
const TILE_ROW_BITS: u32 = 11u;
const LARGE_WORDS: u32 = 16u;
const CLUSTER_INDICES: u32 = 384u;

const DEPTHS: u32 = 0u;
const IDS: u32 = 1u;
const COUNTS: u32 = 2u;
const VIEW_BITS: u32 = 6u;

struct Sweep {
    writes: u32,
    hardware: u32,
    batch: u32,
    phase: u32,
    first_triangle: u32,
    triangle_capacity: u32,
    first_tile: u32,
    tile_capacity: u32,
}

struct LargeCounters {
    draw: IndexedDrawArguments,
    triangles: u32,
    wide_tiles: u32,
    narrow_tiles: u32,
}

// Three vertices that wind clockwise on the screen, and the pixels that they may cover.
struct Triangle {
    a: vec4f,
    b: vec4f,
    c: vec4f,
    low: vec2i,
    high: vec2i,
}

@group(0) @binding(1) var<uniform> sweep: Sweep;
@group(0) @binding(5) var<storage, read> entries: array<Entry>;

fn pixel_index(pixel: vec2i) -> u32 {
    return (view.origin.y + u32(pixel.y)) * view.pitch + view.origin.x + u32(pixel.x);
}

// Wide tiles fill their queue from its start, and narrow ones from its end.
fn tile_word(index: u32, is_narrow: bool) -> u32 {
    return sweep.first_tile + select(index, sweep.tile_capacity - 1u - index, is_narrow);
}

// A vertex is homogeneous, with x and y in subpixels from the first pixel's centre. One in
// view of the depth range and near the screen is snapped: w is 1, and x and y are whole.
fn is_snapped(vertex: vec4f) -> bool {
    return vertex.w == 1.0;
}

// `u.x * v.y - u.y * v.x` of whole numbers, with the right sign however large they are:
// floats have the high bits, and wrapped integers the low ones.
fn exact_cross(u: vec2f, v: vec2f) -> f32 {
    let rough = u.x * v.y - u.y * v.x;
    let wrapped = i32(u.x) * i32(v.y) - i32(u.y) * i32(v.x);
    return select(rough, f32(wrapped), abs(rough) < 1e9);
}

// The farthest snapped vertex, else the screen's centre. Sums about it cancel least.
fn anchor(a: vec4f, b: vec4f, c: vec4f) -> vec3f {
    var best = vec3f(vec2f(view.size) * (SUBPIXELS / 2.0), 2.0);
    best = select(best, a.xyz, is_snapped(a) && a.z < best.z);
    best = select(best, b.xyz, is_snapped(b) && b.z < best.z);
    best = select(best, c.xyz, is_snapped(c) && c.z < best.z);
    return vec3f(best.xy, select(best.z, 0.0, best.z > 1.0));
}

fn about(anchor: vec3f, vertex: vec4f) -> vec4f {
    return vec4f(fma(anchor, vec3f(-vertex.w), vertex.xyz), vertex.w);
}

// Twice the area if all are snapped. Positive for clockwise.
fn orientation(a: vec4f, b: vec4f, c: vec4f) -> f32 {
    if is_snapped(a) && is_snapped(b) && is_snapped(c) {
        return exact_cross(b.xy - a.xy, c.xy - a.xy);
    }
    let origin = anchor(a, b, c);
    return dot(about(origin, a).xyw, cross(about(origin, b).xyw, about(origin, c).xyw));
}

// In pixels, on average. It may be too much for a triangle that is not all on the screen.
fn row_width(triangle: Triangle) -> f32 {
    let size = vec2f(triangle.high - triangle.low + 1);
    if is_snapped(triangle.a) && is_snapped(triangle.b) && is_snapped(triangle.c) {
        let twice_area = exact_cross(triangle.b.xy - triangle.a.xy, triangle.c.xy - triangle.a.xy);
        return min(size.x, twice_area / (2.0 * SUBPIXELS * SUBPIXELS * size.y));
    }
    return size.x;
}

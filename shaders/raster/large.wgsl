// Draws the queued large triangles as tiles. Twin: driftengine-raster, large.rs.

const TILE_COLUMNS: u32 = 4u;
const TEAM: u32 = TILE_COLUMNS * TILE_ROWS;
const TEAMS: u32 = 4u;
// In pixels.
const WIDE_ROW: f32 = 96.0;

struct LargeQueue {
    phases: array<LargeCounters, 2>,
    words: array<u32>,
}

struct Large {
    triangle: Triangle,
    id: u32,
    entry: u32,
    view: u32,
}

@group(0) @binding(10) var<storage, read> large: LargeQueue;

fn large_words(word: u32) -> vec4u {
    return vec4u(large.words[word], large.words[word + 1u], large.words[word + 2u], large.words[word + 3u]);
}

fn load_large(index: u32) -> Large {
    let word = sweep.first_triangle + index * LARGE_WORDS;
    let rest = large_words(word + 12u);
    let triangle = Triangle(
        bitcast<vec4f>(large_words(word)),
        bitcast<vec4f>(large_words(word + 4u)),
        bitcast<vec4f>(large_words(word + 8u)),
        vec2i(vec2u(rest.x & 0xffffu, rest.x >> 16u)),
        vec2i(vec2u(rest.y & 0xffffu, rest.y >> 16u)),
    );
    return Large(triangle, rest.z, rest.w >> VIEW_BITS, rest.w & ((1u << VIEW_BITS) - 1u));
}

// An order on vertices that puts snapped ones first.
fn precedes(a: vec4f, b: vec4f) -> bool {
    if a.w != b.w {
        return a.w > b.w;
    }
    return a.x < b.x || (a.x == b.x && a.y < b.y);
}

// Narrows `span`, a half-open range of row `y`, to the inside of the edge from `start` to `end`.
//
// Nothing is clipped: an edge to an unsnapped vertex is a line in homogeneous coordinates. The
// two triangles at an edge take its ends in the same order, and so split the row at one pixel.
fn clip_span(span: vec2f, start: vec4f, end: vec4f, y: i32) -> vec2f {
    let forwards = precedes(start, end);
    let first = select(end, start, forwards);
    let second = select(start, end, forwards);
    let origin = select(vec2f(0.0), first.xy, is_snapped(first));
    let line = cross(about(vec3f(origin, 0.0), first).xyw, about(vec3f(origin, 0.0), second).xyw);
    let down = f32(y) * SUBPIXELS - origin.y;
    let at_origin = fma(line.y, down, line.z);
    let side = select(-1.0, 1.0, forwards);
    if line.x == 0.0 {
        let inside = at_origin * side > 0.0 || (at_origin == 0.0 && line.y * side > 0.0);
        return select(vec2f(0.0), span, inside);
    }

    let crossing = clamp((origin.x - at_origin / line.x) / SUBPIXELS, -1.0, f32(view.size.x));
    var split = ceil(crossing);
    if is_snapped(second) {
        // Small triangles test this edge exactly, so settle the nearest pixel as they do.
        let nearest = round(crossing);
        let value = exact_cross(second.xy - origin, vec2f(nearest * SUBPIXELS - origin.x, down));
        split = nearest + f32(value * line.x < 0.0);
    }
    return select(vec2f(span.x, min(span.y, split)), vec2f(max(span.x, split), span.y), line.x * side > 0.0);
}

// Draws one in every `columns` pixels of a row, from `column` on.
fn draw_row(queued: Large, y: i32, column: u32, columns: u32) {
    let triangle = queued.triangle;
    var span = vec2f(f32(triangle.low.x), f32(triangle.high.x + 1));
    span = clip_span(span, triangle.a, triangle.b, y);
    span = clip_span(span, triangle.b, triangle.c, y);
    span = clip_span(span, triangle.c, triangle.a, y);
    if !(span.x < span.y) {
        return;
    }

    let origin = anchor(triangle.a, triangle.b, triangle.c);
    let a = about(origin, triangle.a);
    let b = about(origin, triangle.b);
    let c = about(origin, triangle.c);
    let sum = a.z * cross(b.xyw, c.xyw) + b.z * cross(c.xyw, a.xyw) + c.z * cross(a.xyw, b.xyw);
    let plane = sum * (1.0 / orientation(triangle.a, triangle.b, triangle.c));
    let row_depth = fma(plane.y, f32(y) * SUBPIXELS - origin.y, plane.z + origin.z);
    // A sliver's plane is inexact, and must not stray nearer than the bounds that were culled.
    var range = vec2f(-1.0, 2.0);
    let w = vec3f(triangle.a.w, triangle.b.w, triangle.c.w);
    if all(w > vec3f(1e-20)) {
        let depths = vec3f(triangle.a.z, triangle.b.z, triangle.c.z) / w;
        range = vec2f(min(min(depths.x, depths.y), depths.z), max(max(depths.x, depths.y), depths.z));
    }

    begin_triangle(queued.entry, queued.id % MAX_TRIANGLES, vec2i(i32(span.x), y));
    for (var x = i32(span.x) + i32(column); x < i32(span.y); x += i32(columns)) {
        let depth = clamp(fma(plane.x, f32(x) * SUBPIXELS - origin.x, row_depth), range.x, range.y);
        if depth > 0.0 && depth <= 1.0 && !is_spared(vec2i(x, y), depth) && keeps(vec2i(x, y)) {
            write_pixel(pixel_index(vec2i(x, y)), depth, queued.id);
        }
    }
}

// How many of a wide tile's invocations share a row. More of them write longer runs of memory, but
// each must then find the ends of more rows.
fn row_sharers(width: f32) -> u32 {
    return select(TILE_COLUMNS, select(2u, 4u, width > 4.0 * WIDE_ROW) * TILE_COLUMNS, width > WIDE_ROW);
}

// A tile is TILE_ROWS rows of one triangle, each only as wide as the triangle is there.
fn draw_tile(index: u32, is_narrow: bool, lane: u32) {
    let tile = large.words[tile_word(index, is_narrow)];
    let queued = load_large(tile >> TILE_ROW_BITS);
    let top = queued.triangle.low.y + i32((tile & ((1u << TILE_ROW_BITS) - 1u)) * TILE_ROWS);
    let bottom = min(top + i32(TILE_ROWS - 1u), queued.triangle.high.y);
    let columns = select(row_sharers(row_width(queued.triangle)), 1u, is_narrow);
    let member = select(lane, lane % TILE_ROWS, is_narrow);
    let bits = firstLeadingBit(columns);
    select_view(queued.view);
    for (var y = top + i32(member >> bits); y <= bottom; y += i32(TEAM >> bits)) {
        draw_row(queued, y, member & (columns - 1u), columns);
    }
}

// A team's job is one wide tile, or TILE_COLUMNS narrow ones.
@compute @workgroup_size(TEAM, TEAMS)
fn draw_tiles(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_id) lane: vec3u,
) {
    let wide = min(large.phases[sweep.phase].wide_tiles, sweep.tile_capacity);
    let narrow = min(large.phases[sweep.phase].narrow_tiles, sweep.tile_capacity - wide);
    let part = lane.x / TILE_ROWS;
    let jobs = wide + (narrow + TILE_COLUMNS - 1u - part) / TILE_COLUMNS;
    for (var job = lane.y * groups.x + group.x; job < jobs; job += groups.x * TEAMS) {
        draw_tile(select(job, (job - wide) * TILE_COLUMNS + part, job >= wide), job >= wide, lane.x);
    }
}

// From a frame's samples and the history to the picture. Twin: driftengine-post, resolve.rs.

const MAX_AGE: u32 = 10u;
const AGE_MASK: u32 = 15u;
const DEPTH_SLACK: f32 = 0.1;
const COLOR_SLACK: f32 = 0.1;
const SHARPNESS: f32 = 0.6;
const REFRESH: f32 = 0.3;
const APRON_SIDE: u32 = POST_TILE + 2u;

@group(0) @binding(4) var<storage, read> stops: Stops;
@group(0) @binding(5) var motions: texture_2d<f32>;
@group(0) @binding(6) var history: texture_2d<f32>;
@group(0) @binding(7) var trails: texture_2d<u32>;
@group(0) @binding(9) var next_trails: texture_storage_2d<r32uint, write>;
@group(0) @binding(30) var means: texture_2d<f32>;

var<workgroup> tile_colors: array<vec4f, APRON_SIDE * APRON_SIDE>;
var<workgroup> tile_depths: array<f32, APRON_SIDE * APRON_SIDE>;

struct Neighbourhood {
    low: vec4f,
    high: vec4f,
    farthest: f32,
    closest: f32,
    to_closest: vec2i,
}

fn on_screen(pixel: vec2i) -> vec2i {
    return clamp(pixel, vec2i(0), vec2i(textureDimensions(picture)) - 1);
}

fn developed_at(pixel: vec2i) -> vec4f {
    let exposure = frame.exposure * select(1.0, exp2(stops.chosen), frame.automatic != 0u);
    return develop(textureLoad(colors, pixel, 0), exposure);
}

fn depth_at(pixel: vec2i) -> f32 {
    return sane_color(textureLoad(depths, pixel, 0)).r;
}

fn blend(past: vec4f, color: vec4f, weight: f32) -> vec4f {
    return select(past + (color - past) * weight, color, weight >= 1.0);
}

// Some GPUs truncate what they store at half precision, which would darken a running mean.
fn as_stored(color: vec4f) -> vec4f {
    if !FOR_DISPLAY {
        return color;
    }
    let rounded = bitcast<vec4f>((bitcast<vec4u>(color) + 0x1000u) & vec4u(0xffffe000u));
    return select(rounded, vec4f(0.0), rounded < vec4f(1.0 / 16384.0));
}

fn keep(pixel: vec2i, color: vec4f, depth: f32, age: u32) {
    let stored = as_stored(color);
    textureStore(next_history, pixel, stored);
    textureStore(next_trails, pixel, vec4u((bitcast<u32>(depth) & ~AGE_MASK) | min(age, MAX_AGE)));
    textureStore(picture, pixel, composite(stored, frame.background));
}

@compute @workgroup_size(POST_TILE, POST_TILE)
fn direct(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        textureStore(picture, id.xy, composite(developed_at(vec2i(id.xy)), frame.background));
    }
}

@compute @workgroup_size(POST_TILE, POST_TILE)
fn accumulate(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        let pixel = vec2i(id.xy);
        let age = frame.earlier_samples + 1u;
        let weight = select(1.0 / f32(age), 1.0, age == 1u);
        let mean = as_stored(blend(textureLoad(means, pixel, 0), developed_at(pixel), weight));
        textureStore(next_means, pixel, mean);
        let inherited = select(0u, textureLoad(trails, pixel, 0).r & AGE_MASK, frame.fade < 1.0);
        keep(pixel, blend(textureLoad(history, pixel, 0), mean, frame.fade), depth_at(pixel), max(age, inherited));
    }
}

@compute @workgroup_size(POST_TILE, POST_TILE)
fn repeat(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < textureDimensions(picture)) {
        textureStore(picture, id.xy, composite(textureLoad(history, id.xy, 0), frame.background));
    }
}

fn neighbourhood(centre: i32) -> Neighbourhood {
    let color = tile_colors[centre];
    let depth = tile_depths[centre];
    var around = Neighbourhood(color, color, depth, depth, vec2i(0));
    for (var index = 0; index < 9; index++) {
        let offset = vec2i(index % 3, index / 3) - 1;
        let slot = centre + offset.y * i32(APRON_SIDE) + offset.x;
        around.low = min(around.low, tile_colors[slot]);
        around.high = max(around.high, tile_colors[slot]);
        around.farthest = min(around.farthest, tile_depths[slot]);
        if tile_depths[slot] > around.closest {
            around.closest = tile_depths[slot];
            around.to_closest = offset;
        }
    }
    return around;
}

// Keys's weights for the texels at -1, 0, 1 and 2, for a point at `t`.
fn cubic(t: f32) -> vec4f {
    let s = 1.0 - t;
    let near = vec2f(t, s);
    let inner = 1.0 + near * near * ((2.0 - SHARPNESS) * near - (3.0 - SHARPNESS));
    return vec4f(-SHARPNESS * t * s * s, inner, -SHARPNESS * s * t * t);
}

fn history_at(pixel: vec2i) -> vec4f {
    return textureLoad(history, on_screen(pixel), 0);
}

// Bicubic, less the four corners, which weigh under 1% each.
fn resample(base: vec2i, fraction: vec2f) -> vec4f {
    let x = cubic(fraction.x);
    let y = cubic(fraction.y);
    var sum = vec4f(0.0);
    for (var inner = 0; inner < 2; inner++) {
        let row = history_at(base + vec2i(-1, inner)) * x.x + history_at(base + vec2i(0, inner)) * x.y
            + history_at(base + vec2i(1, inner)) * x.z + history_at(base + vec2i(2, inner)) * x.w;
        let ends = history_at(base + vec2i(inner, -1)) * y.x + history_at(base + vec2i(inner, 2)) * y.w;
        sum += row * select(y.y, y.z, inner == 1) + ends * select(x.y, x.z, inner == 1);
    }
    return sum / (1.0 - (x.x + x.w) * (y.x + y.w));
}

// The samples in the history at `pixel`, or 0 if it showed another surface.
fn age_at(pixel: vec2i, around: Neighbourhood) -> u32 {
    let trail = textureLoad(trails, on_screen(pixel), 0).r;
    let depth = bitcast<f32>(trail & ~AGE_MASK);
    let slack = around.closest - around.farthest + DEPTH_SLACK * around.closest;
    let same = depth <= around.closest + slack && depth >= around.farthest - slack;
    return select(0u, trail & AGE_MASK, same && all(on_screen(pixel) == pixel));
}

// From 0 for a history within the neighbourhood's colours to 1 for one as far outside as they span.
fn doubt(outside: vec4f, around: Neighbourhood) -> f32 {
    let span = peak_channel((around.high - around.low + COLOR_SLACK * around.high).rgb);
    return min(max(peak_channel(outside.rgb) / max(span, 1e-18), outside.a), 1.0);
}

@compute @workgroup_size(POST_TILE, POST_TILE)
fn reproject(
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_id) local: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let corner = vec2i(tile.xy * POST_TILE);
    for (var slot = lane; slot < APRON_SIDE * APRON_SIDE; slot += POST_TILE * POST_TILE) {
        let source = on_screen(corner + vec2i(vec2u(slot % APRON_SIDE, slot / APRON_SIDE)) - 1);
        tile_colors[slot] = developed_at(source);
        tile_depths[slot] = depth_at(source);
    }
    workgroupBarrier();
    let pixel = corner + vec2i(local.xy);
    if any(on_screen(pixel) != pixel) {
        return;
    }
    let centre = i32((local.y + 1u) * APRON_SIDE + local.x + 1u);
    let around = neighbourhood(centre);
    let motion = textureLoad(motions, on_screen(pixel + around.to_closest), 0).xy;
    // As bits, NaN is larger than any number.
    let usable = all((bitcast<vec2u>(motion) & vec2u(0x7fffffffu)) < bitcast<vec2u>(vec2f(65536.0)));
    var color = tile_colors[centre];
    var age = 0u;
    if usable {
        let base = pixel + vec2i(floor(motion));
        let fraction = motion - floor(motion);
        age = age_at(base + vec2i(fraction >= vec2f(0.5)), around);
        let past = resample(base, fraction);
        let clipped = clamp(past, around.low, around.high);
        let blur = dot(fraction, 1.0 - fraction);
        let weight = max(1.0 / f32(age + 1u) + REFRESH * blur, doubt(abs(past - clipped), around));
        color = blend(clipped, color, select(weight, 1.0, age == 0u));
    }
    keep(pixel, color, around.closest, age + 1u);
}

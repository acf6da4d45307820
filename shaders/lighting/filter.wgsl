// Filters a panorama into cube maps. Twin: driftengine-lighting, filter.rs.

const FILTER_GROUP: u32 = 64u;
const ROOTS: u32 = 384u;
const RESAMPLE_RADIUS: f32 = 4.6;
const OPENING: f32 = 6.0;

struct FilterStep {
    size: u32,
    leaf_size: u32,
    alpha: f32,
}

struct Patch {
    power: vec3f,
    solid_angle: f32,
    centre: vec3f,
    pull: f32,
}

@group(0) @binding(0) var<uniform> stage: FilterStep;
@group(0) @binding(1) var<storage, read> source: array<vec4f>;
@group(0) @binding(2) var<storage, read_write> growing_tree: array<Patch>;
@group(0) @binding(3) var<storage, read> tree: array<Patch>;
@group(0) @binding(4) var faces: texture_storage_2d_array<rgba16float, write>;

fn first_patch(size: u32) -> u32 {
    return 2u * size * size - ROOTS / 3u;
}

// Column, row and face. Each face is in Morton order.
fn cube_texel(index: u32, size: u32) -> vec3u {
    let within = index % (size * size);
    var bits = vec2u(within, within >> 1u) & vec2u(0x5555u);
    bits = (bits | (bits >> vec2u(1u))) & vec2u(0x3333u);
    bits = (bits | (bits >> vec2u(2u))) & vec2u(0x0f0fu);
    bits = (bits | (bits >> vec2u(4u))) & vec2u(0x00ffu);
    return vec3u(bits, index / (size * size));
}

// The texel's centre on the cube from -1 to 1.
fn cube_point(texel: vec3u, size: u32) -> vec3f {
    let at = (vec2f(texel.xy) + 0.5) * (2.0 / f32(size)) - 1.0;
    let side = select(1.0, -1.0, texel.z % 2u == 1u);
    switch texel.z / 2u {
        case 0u: { return vec3f(side, -at.y, -at.x * side); }
        case 1u: { return vec3f(at.x, side, at.y * side); }
        default: { return vec3f(at.x * side, -at.y, side); }
    }
}

// A smooth, round kernel of one size everywhere, so each source texel is shared out in full.
fn resampled(direction: vec3f, size: u32) -> vec3f {
    let rows = i32(2u * size);
    let pitch = PI / f32(rows);
    let radius = RESAMPLE_RADIUS / f32(size);
    let across = length(direction.xz);
    let row = atan2(across, direction.y) / pitch;
    let column = atan2(direction.z, direction.x) / pitch + f32(rows);
    var reach = rows;
    if across > 1.01 * radius {
        reach = i32(asin(radius / across) / pitch) + 2;
    }
    var sum = vec4f(0.0);
    for (var y = max(i32(row - radius / pitch), 0); y < min(i32(row + radius / pitch) + 1, rows); y++) {
        let middle = (f32(y) + 0.5) * pitch;
        let area = sin(middle);
        // A texel's centre of area, which near a pole is off its middle.
        let polar = middle + pitch * pitch / 12.0 * cos(middle) / area;
        let ring = vec2f(sin(polar), cos(polar));
        for (var x = i32(column) - reach; x < i32(column) + reach; x++) {
            let wrapped = (x + 2 * rows) & (2 * rows - 1);
            let longitude = (f32(wrapped - rows) + 0.5) * pitch;
            let offset = vec3f(ring.x * cos(longitude), ring.y, ring.x * sin(longitude)) - direction;
            let closeness = max(1.0 - dot(offset, offset) / (radius * radius), 0.0);
            sum += vec4f(source[y * 2 * rows + wrapped].rgb, 1.0) * (closeness * closeness * closeness * closeness * area);
        }
    }
    return sum.rgb / sum.a;
}

@compute @workgroup_size(FILTER_GROUP)
fn resample(@builtin(global_invocation_id) id: vec3u) {
    let texel = cube_texel(id.x, stage.size);
    let point = cube_point(texel, stage.size);
    let shrink = inverseSqrt(dot(point, point));
    let radiance = resampled(point * shrink, stage.size);
    textureStore(faces, texel.xy, texel.z, vec4f(radiance, 1.0));
    let solid_angle = 4.0 * shrink * shrink * shrink / f32(stage.size * stage.size);
    let pull = (radiance.r + radiance.g + radiance.b + 1e-9) * solid_angle;
    growing_tree[first_patch(stage.size) + id.x] = Patch(radiance * solid_angle, solid_angle, point * shrink, pull);
}

@compute @workgroup_size(FILTER_GROUP)
fn merge(@builtin(global_invocation_id) id: vec3u) {
    let parent = first_patch(stage.size) + id.x;
    var sum = Patch();
    for (var quarter = 0u; quarter < 4u; quarter++) {
        let child = growing_tree[4u * parent + ROOTS + quarter];
        sum.power += child.power;
        sum.solid_angle += child.solid_angle;
        sum.centre += child.centre * child.pull;
        sum.pull += child.pull;
    }
    sum.centre = normalize(sum.centre / sum.pull);
    growing_tree[parent] = sum;
}

// Sums every patch under GGX, opening those over which the lobe is far from flat.
fn convolved(direction: vec3f) -> vec3f {
    // The leaves are already blurred, so the lobe's squared width, 4 alpha², gives up that much.
    let radius = RESAMPLE_RADIUS / f32(stage.leaf_size);
    let squared = stage.alpha * stage.alpha - radius * radius / 24.0;
    let leaves = first_patch(stage.leaf_size);
    var sum = vec4f(0.0);
    for (var root = 0u; root < ROOTS; root++) {
        var at = root;
        loop {
            let here = tree[at];
            let offset = here.centre - direction;
            let chord = dot(offset, offset);
            let spread = chord * (1.0 - squared) + 4.0 * squared;
            if at < leaves && here.solid_angle * OPENING > spread {
                at = 4u * at + ROOTS;
            } else {
                sum += vec4f(here.power, here.solid_angle) * (max(1.0 - 0.5 * chord, 0.0) / (spread * spread));
                while at >= ROOTS && at % 4u == 3u {
                    at = (at - ROOTS) / 4u;
                }
                if at < ROOTS {
                    break;
                }
                at++;
            }
        }
    }
    return sum.rgb / sum.a;
}

@compute @workgroup_size(FILTER_GROUP)
fn convolve(@builtin(global_invocation_id) id: vec3u) {
    let texel = cube_texel(id.x, stage.size);
    let radiance = convolved(normalize(cube_point(texel, stage.size)));
    textureStore(faces, texel.xy, texel.z, vec4f(radiance, 1.0));
}

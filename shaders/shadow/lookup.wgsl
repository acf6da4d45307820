// How much of a light reaches a point. Twin: driftengine-shadow, lookup.rs.
//
// Whoever includes this supplies `fn shadow_map(index: u32) -> ShadowMap`.

const MAX_MAPS: u32 = 64u;
const CUBE_FACES: u32 = 6u;
const FILTER_REACH: f32 = 2.0;
const STEEPEST: f32 = 0.125;
const SHADOW_DEPTH_MARGIN: f32 = 1.000004;

struct ShadowMap {
    screen_from_relative: mat4x4f,
    origin: vec2u,
    side: f32,
    texel: f32,
    band: f32,
    lift: f32,
    pitch: u32,
}

struct Receiver {
    point: vec3f,
    // The triangle's own, on the side that is seen.
    normal: vec3f,
    // How far the triangle may be from the source surface.
    error: f32,
    // How far above the triangle its smooth normals put the surface.
    bulge: f32,
}

@group(0) @binding(18) var<storage, read> shadow_depths: array<f32>;

// The depth of the receiver's plane, from texel to texel.
fn depth_slopes(map: ShadowMap, screen: vec3f, normal: vec3f, to_light: vec3f) -> vec2f {
    // A plane that is nearly edge on is tilted to the light, or its slopes would have no bound.
    let tilted = normal + to_light * max(STEEPEST - dot(normal, to_light), 0.0);
    let across = cross(tilted, select(vec3f(1.0, 0.0, 0.0), vec3f(0.0, 1.0, 0.0), abs(tilted.x) > 0.6));
    let u = map.screen_from_relative * vec4f(across, 0.0);
    let v = map.screen_from_relative * vec4f(cross(tilted, across), 0.0);
    let plane = cross(u.xyz - screen * u.w, v.xyz - screen * v.w);
    return -plane.xy / plane.z;
}

// A tent over 4x4 texels, each compared with the nearer of the point and the receiver's plane,
// which is `hover` texels below it.
fn filtered_shadow(map: ShadowMap, screen: vec3f, slopes: vec2f, hover: f32) -> f32 {
    let center = clamp(screen.xy, vec2f(1.0), vec2f(map.side - 2.001));
    let corner = floor(center) - 1.0;
    let first = map.origin + vec2u(corner);
    let xs = corner.x + vec4f(0.0, 1.0, 2.0, 3.0) - center.x;
    let row_weights = FILTER_REACH - abs(xs);
    var lit = 0.0;
    for (var row = 0u; row < 4u; row++) {
        let y = corner.y + f32(row) - center.y;
        let at = (first.y + row) * map.pitch + first.x;
        let casters = vec4f(shadow_depths[at], shadow_depths[at + 1u], shadow_depths[at + 2u], shadow_depths[at + 3u]);
        let nearer = max(xs * slopes.x + (y * slopes.y - hover * length(slopes)), vec4f(0.0));
        let plane = max(screen.z * SHADOW_DEPTH_MARGIN + nearer, vec4f(0.0));
        lit += dot(select(vec4f(0.0), row_weights, casters <= plane), vec4f(FILTER_REACH - abs(y)));
    }
    return lit / 16.0;
}

fn cube_face(direction: vec3f) -> u32 {
    let size = abs(direction);
    if size.x >= max(size.y, size.z) {
        return u32(direction.x < 0.0);
    }
    return select(4u + u32(direction.z < 0.0), 2u + u32(direction.y < 0.0), size.y >= size.z);
}

fn shadow(light: PunctualLight, to_light: vec3f, receiver: Receiver) -> f32 {
    if light.shadow_view == NO_SHADOW_VIEW {
        return 1.0;
    }
    var first = light.shadow_view & 0xffu;
    var count = light.shadow_view >> 8u;
    if light.kind != LIGHT_DIRECTIONAL && count == CUBE_FACES {
        first += cube_face(-to_light);
        count = 1u;
    }
    // Without the bulge, the edge of the light on a smooth surface would show its facets.
    let above = receiver.error + receiver.bulge * saturate(1.0 - 2.0 * dot(receiver.normal, to_light));
    // In low light the filter rises clear of the plane, which would lead it under casters.
    let hover = FILTER_REACH * saturate(1.0 - dot(receiver.normal, to_light));
    var lit = 0.0;
    var unanswered = 1.0;
    for (var index = first; index < first + count && unanswered > 0.0; index++) {
        let map = shadow_map(index);
        let texel = map.texel * (map.screen_from_relative * vec4f(receiver.point, 1.0)).w;
        let point = receiver.point + receiver.normal * (above + texel * (map.lift + hover));
        let homogeneous = map.screen_from_relative * vec4f(point, 1.0);
        let screen = homogeneous.xyz / homogeneous.w;
        // A cascade hands over to the next across a band at its edge.
        var weight = 1.0;
        if map.band > 0.0 {
            let inside = min(min(screen.x, screen.y), map.side - 1.0 - max(screen.x, screen.y));
            weight = saturate(min((inside - FILTER_REACH) / map.band, screen.z * 1e30));
        }
        if weight > 0.0 {
            let slopes = depth_slopes(map, screen, receiver.normal, to_light);
            lit += unanswered * weight * filtered_shadow(map, screen, slopes, hover);
            unanswered *= 1.0 - weight;
        }
    }
    return lit + unanswered;
}

// A triangle's barycentric weights across the screen. Twin: driftengine-raster, interpolate.rs.

// The corners' weights before they are made to sum to 1, which are linear on the screen. The
// columns are their change with x, their change with y, and their values at `pixel`.
fn corner_areas(points: mat3x3f, pixel: vec2f) -> mat3x3f {
    let a = off_sight(points[0], pixel);
    let b = off_sight(points[1], pixel);
    let c = off_sight(points[2], pixel);
    return transpose(mat3x3f(cross(b, c), cross(c, a), cross(a, b)));
}

// A point on the screen, homogeneous, from `pixel`.
fn off_sight(point: vec3f, pixel: vec2f) -> vec3f {
    let screen = to_screen(view.screen_from_relative, point);
    return vec3f(fma(pixel, vec2f(-screen.w), screen.xy), screen.w);
}

// The weights `offset` pixels away, with columns as in `corner_areas`.
fn corner_weights(areas: mat3x3f, offset: vec2f) -> mat3x3f {
    let here = areas * vec3f(offset, 1.0);
    let sum = here.x + here.y + here.z;
    let side = select(-1.0, 1.0, sum > 0.0);
    // Snapping can give a triangle a pixel that is just outside it.
    let inside = max(here * side, vec3f(1e-30));
    let scale = 1.0 / (inside.x + inside.y + inside.z);
    let weights = inside * scale;
    return mat3x3f(
        (areas[0] - weights * dot(areas[0], vec3f(1.0))) * (side * scale),
        (areas[1] - weights * dot(areas[1], vec3f(1.0))) * (side * scale),
        weights,
    );
}

fn triangle_points(placed: Placed, stance: Stance, cluster: ClusterRef, corners: vec3u) -> mat3x3f {
    // Each turn shifts a corner in, so that the posing is compiled once.
    var points = mat3x3f();
    for (var corner = 0u; corner < 3u; corner++) {
        points = mat3x3f(points[1], points[2], placed_point(placed, stanced_position(cluster, corners[corner], stance)));
    }
    return points;
}

// From a pixel of the visibility buffer to the surface there. Twin: driftengine-shade, surface.rs.

struct Surface {
    normal: vec3f,
    to_eye: vec3f,
    reflectance: Reflectance,
    emissive: vec3f,
}

fn cross2(u: vec2f, v: vec2f) -> f32 {
    return u.x * v.y - u.y * v.x;
}

// A point across the line of sight through `pixel`: zero on it, and linear in the point.
fn off_sight(point: vec3f, pixel: vec2f) -> vec2f {
    let screen = to_screen(view.screen_from_relative, point);
    return fma(pixel, vec2f(-screen.w), screen.xy);
}

fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let squared = dot(vector, vector);
    return select(otherwise, vector * inverseSqrt(squared), squared > 1e-36);
}

fn surface_at(pixel: vec2f, placed: Placed, cluster: ClusterRef, triangle: u32) -> Surface {
    let corners = cluster_triangle(cluster, triangle);
    let points = mat3x3f(
        placed_point(placed, cluster_position(cluster, corners.x)),
        placed_point(placed, cluster_position(cluster, corners.y)),
        placed_point(placed, cluster_position(cluster, corners.z)),
    );
    let a = off_sight(points[0], pixel);
    let b = off_sight(points[1], pixel);
    let c = off_sight(points[2], pixel);
    let areas = vec3f(cross2(b, c), cross2(c, a), cross2(a, b));
    let clockwise = areas.x + areas.y + areas.z > 0.0;
    // Snapping can give a triangle a pixel that is just outside it.
    let inside = max(select(-areas, areas, clockwise), vec3f(1e-30));
    let weights = inside / (inside.x + inside.y + inside.z);

    let material_word = placed_material(placed, cluster.header);
    let material = load_material(material_word & MATERIAL_ADDRESS);
    let to_eye = unit_or(view.eye.xyz - points * weights * view.eye.w, vec3f(0.0, 0.0, 1.0));
    let normals = mat3x3f(
        cluster_normal(cluster, corners.x),
        cluster_normal(cluster, corners.y),
        cluster_normal(cluster, corners.z),
    );
    let back = material_word >= TWO_SIDED && clockwise != (placed.mirrored != (view.mirrored != 0u));
    let outward = placed_cofactors(placed, placed_scale(placed)) * (normals * weights);
    let normal = unit_or(select(outward, -outward, back), to_eye);

    var color = material.base_color.rgb;
    if (cluster.header.format & HAS_COLORS) != 0u {
        color *= cluster_color(cluster, corners.x).rgb * weights.x
            + cluster_color(cluster, corners.y).rgb * weights.y
            + cluster_color(cluster, corners.z).rgb * weights.z;
    }
    let reflectance = plain_reflectance(color, material.metalness, material.roughness);
    return Surface(normal, to_eye, reflectance, material.emissive);
}

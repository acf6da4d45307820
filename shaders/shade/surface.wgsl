// From a pixel of the visibility buffer to the surface there. Twin: driftengine-shade, surface.rs.

// The cosine within which a vertex normal counts as smoothing its triangle.
const SMOOTH_COSINE: f32 = 0.8;
// Bits of a cluster's format: see driftengine-cluster, layout.rs.
const TURNS_NORMALS: u32 = 2097152u;
const FLAT_NORMALS: u32 = 4194304u;

struct Surface {
    material: MaterialSurface,
    receiver: Receiver,
    // The smooth normal, on the side that is seen.
    unbumped: vec3f,
    to_eye: vec3f,
    sun_share: f32,
}

// The height above a point of a triangle of the curved surface that its normals imply.
fn bulge(local: mat3x3f, normals: mat3x3f, weights: vec3f, face: vec3f) -> f32 {
    let point = local * weights;
    let heights = vec3f(dot(local[0] - point, normals[0]), dot(local[1] - point, normals[1]), dot(local[2] - point, normals[2]));
    return select(0.0, dot(heights, weights), all(face * normals > vec3f(SMOOTH_COSINE)));
}

// A normal keeps its angle to the face, and leans the same way among the edges.
fn turned_normal(normal: vec3f, rest: mat2x3f, posed: mat2x3f, face: vec3f) -> vec3f {
    let rest_face = posed_direction(cross(rest[0], rest[1]), normal);
    let lean = cross(rest_face, normal);
    let along = posed * vec2f(dot(lean, rest[1]), -dot(lean, rest[0]));
    return face * dot(normal, rest_face) + posed_direction(along, vec3f(0.0)) * length(lean);
}

// The `normals` of a triangle with TURNS_NORMALS, whose posed `edges` span `face`.
fn turned_normals(cluster: ClusterRef, corners: vec3u, pose: u32, normals: mat3x3f, edges: mat2x3f, face: vec3f) -> mat3x3f {
    let header = load_pose_header(pose);
    let first = cluster_position(cluster, corners.x);
    let rest = mat2x3f(cluster_position(cluster, corners.y) - first, cluster_position(cluster, corners.z) - first);
    var turned = normals;
    for (var corner = 0u; corner < 3u; corner++) {
        let vertex = corners[corner];
        let given = header.is_dynamic != 0u && (pool_block(header.tables + cluster_row(cluster, vertex)).w & NORMAL_GIVEN) != 0u;
        var normal = select(face, turned[0], given);
        if !given && !cluster_has(cluster, FLAT_NORMALS) {
            normal = turned_normal(cluster_normal(cluster, vertex), rest, edges, face);
        }
        turned = mat3x3f(turned[1], turned[2], normal);
    }
    return turned;
}

fn surface_at(pixel: vec2f, id: u32) -> Surface {
    let label = labels[id >> CORNER_BITS];
    let placed = place(label.instance);
    let cluster = load_cluster(label.cluster);
    let corners = cluster_triangle(cluster, id % MAX_TRIANGLES);
    let stance = present_stance(label.instance);
    let a = stanced_vertex(cluster, corners.x, stance);
    let b = stanced_vertex(cluster, corners.y, stance);
    let c = stanced_vertex(cluster, corners.z, stance);
    let local = mat3x3f(a.position, b.position, c.position);
    var normals = mat3x3f(a.normal, b.normal, c.normal);
    let points = mat3x3f(placed_point(placed, local[0]), placed_point(placed, local[1]), placed_point(placed, local[2]));
    let weights = corner_weights(corner_areas(points, pixel), vec2f(0.0));
    let position = points * weights[2];
    let to_eye = direction_or(view.eye.xyz - position * view.eye.w, vec3f(0.0, 0.0, 1.0));
    let scale = placed_scale(placed);
    let cofactors = placed_cofactors(placed, scale);
    let edges = mat2x3f(local[1] - local[0], local[2] - local[0]);
    let local_face = direction_or(cross(edges[0], edges[1]), normals[0]);
    if DEFORMS && cluster_has(cluster, TURNS_NORMALS) {
        normals = turned_normals(cluster, corners, stance.pose, normals, edges, local_face);
    }
    let face = direction_or(cofactors * local_face, to_eye);
    let material = placed_material(placed, cluster.header);

    var point = SurfacePoint();
    point.back = material >= TWO_SIDED && dot(face, to_eye) < 0.0;
    point.normal = direction_or(cofactors * (normals * weights[2]), face);
    point.tint = look_tint(instance_looks[label.instance]);
    // From edges, since the corners themselves may be large and nearly equal.
    point.position_dx = placed.axes * (edges * weights[0].yz);
    point.position_dy = placed.axes * (edges * weights[1].yz);
    point.color = vec4f(1.0);
    if (cluster.header.format & HAS_COLORS) != 0u {
        point.color = mat3x4f(cluster_color(cluster, corners.x), cluster_color(cluster, corners.y), cluster_color(cluster, corners.z)) * weights[2];
    }
    if TEXTURED {
        let uvs = mat3x4f(cluster_uvs(cluster, corners.x), cluster_uvs(cluster, corners.y), cluster_uvs(cluster, corners.z));
        let uv_edges = mat2x4f(uvs[1] - uvs[0], uvs[2] - uvs[0]);
        point.uv = uvs[0] + uv_edges * weights[2].yz;
        point.uv_dx = uv_edges * weights[0].yz;
        point.uv_dy = uv_edges * weights[1].yz;
        let tangent = mat3x4f(a.tangent, b.tangent, c.tangent) * weights[2];
        let handedness = select(1.0, -1.0, (tangent.w < 0.0) != placed.mirrored);
        point.tangent = vec4f(direction_or(placed.axes * tangent.xyz, vec3f(0.0)), handedness);
    }
    var details = VertexDetails(NO_GLOW, NO_FINISH, NO_CHANNELS.xyz);
    if PATTERNED {
        // Patterns follow the rest pose, so that they stay on a surface that deforms.
        let rest = mat3x3f(cluster_position(cluster, corners.x), cluster_position(cluster, corners.y), cluster_position(cluster, corners.z));
        let rest_edges = mat2x3f(rest[1] - rest[0], rest[2] - rest[0]);
        point.local = rest * weights[2];
        point.local_dx = rest_edges * weights[0].yz;
        point.local_dy = rest_edges * weights[1].yz;
        details = VertexDetails();
        for (var corner = 0u; corner < 3u; corner++) {
            let own = cluster_details(cluster, corners[corner]);
            details.glow += own.glow * weights[2][corner];
            details.finish += own.finish * weights[2][corner];
            details.channels += own.channels * weights[2][corner];
        }
    }
    point.emissive_color = details.glow.rgb;
    point.emissive = details.glow.a;
    point.specular = details.finish.x;
    point.roughness = details.finish.y;
    point.grain = details.finish.z;
    point.relief = details.finish.w;
    point.color.a *= details.channels.z;

    let side = select(1.0, -1.0, point.back);
    let lifted = max(side * bulge(local, normals, weights[2], local_face), 0.0);
    let receiver = Receiver(position, face * side, own_error(placed, cluster.header) * scale, lifted * scale);
    return Surface(material_surface(material & MATERIAL_ADDRESS, point), receiver, point.normal * side, to_eye, details.channels.y);
}

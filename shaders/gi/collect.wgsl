// From the clusters in a cascade to its triangles. Twin: driftengine-gi, build/collect.rs.

// Triangles grow by at least this many voxels, so that no ray slips between two.
const SEAL: f32 = 0.001953125;
// A mesh's last levels save little, so it keeps up to this many triangles for each square of its radius.
const SPARE_TRIANGLES: f32 = 16.0;
// An instance with a radius under this share of a speck is left out, unless it glows.
const LEAST_RADIUS: f32 = 0.0625;
const OPACITY_SAMPLES: u32 = 9u;

@group(0) @binding(5) var<storage, read> entries: array<Entry>;
@group(0) @binding(7) var<storage, read> plan: array<Batch, BATCHES>;

// A cluster, or a finer one that stands for the same surface. Walls thus keep their two sides.
fn affordable_cluster(shape: Shape, address: u32, radius_scale: f32) -> ClusterRef {
    var cluster = load_cluster(address);
    while cluster.header.finer_group != NO_GROUP {
        let group = load_group(shape.groups + cluster.header.finer_group * GROUP_BLOCKS);
        if group_clusters(group) != 1u {
            break;
        }
        let finer = load_cluster(group.clusters);
        let radius = finer.header.radius * radius_scale;
        if f32(cluster_triangles(finer.header)) > SPARE_TRIANGLES * radius * radius {
            break;
        }
        cluster = finer;
    }
    return cluster;
}

// The share of light that a triangle stops.
fn mean_opacity(address: u32, uvs: mat3x4f, alpha: f32) -> f32 {
    let cutout = material_cutout(address);
    let first = cutout.uv_set == 0u;
    let corner = select(uvs[0].zw, uvs[0].xy, first);
    let edges = mat2x2f(select(uvs[1].zw, uvs[1].xy, first) - corner, select(uvs[2].zw, uvs[2].xy, first) - corner);
    var sum = 0.0;
    for (var index = 1u; index <= OPACITY_SAMPLES; index++) {
        let uv = corner + edges * triangle_weights(fractions(EVEN_STEPS * index));
        let sampled = alpha * cutout_alpha(cutout, uv, edges[0] / 8.0, edges[1] / 8.0);
        sum += select(select(1.0, sampled, cutout.blends), 0.0, sampled < cutout.cutoff);
    }
    return sum / f32(OPACITY_SAMPLES) * (1.0 - cutout.transmission);
}

// A triangle's mean albedo, glow and flags, with no corners.
fn mean_look(instance: u32, material: u32, cluster: ClusterRef, corners: vec3u) -> FieldTriangle {
    var point = SurfacePoint();
    var uvs = mat3x4f();
    var details = VertexDetails();
    for (var corner = 0u; corner < 3u; corner++) {
        uvs = mat3x4f(uvs[1], uvs[2], cluster_uvs(cluster, corners[corner]));
        point.color += cluster_color(cluster, corners[corner]) / 3.0;
        let own = cluster_details(cluster, corners[corner]);
        details.glow += own.glow / 3.0;
        details.channels += own.channels / 3.0;
    }
    point.tint = look_tint(instance_looks[instance]);
    point.uv = uvs * vec3f(1.0 / 3.0);
    point.uv_dx = (uvs[1] - uvs[0]) * 0.7;
    point.uv_dy = (uvs[2] - uvs[0]) * 0.7;
    point.normal = vec3f(0.0, 0.0, 1.0);
    point.tangent = vec4f(1.0, 0.0, 0.0, 1.0);
    point.emissive_color = details.glow.rgb;
    point.emissive = details.glow.a;
    point.specular = -1.0;
    point.roughness = -1.0;
    let surface = material_surface(material & MATERIAL_ADDRESS, point);

    var opacity = 1.0;
    if (material & (MASKED | BLENDED)) != 0u {
        opacity = mean_opacity(material & MATERIAL_ADDRESS, uvs, point.color.a * point.tint.a * details.channels.z);
    }
    var look = FieldTriangle();
    look.flags = u32(saturate(opacity) * f32(TRIANGLE_OPACITY) + 0.5) | select(0u, TRIANGLE_TWO_SIDED, material >= TWO_SIDED);
    // Everything bounces light as if it were matt.
    look.albedo = pack_albedo(mix(surface.base_color, vec3f(1.0), surface.f0 * (1.0 - surface.metalness)));
    look.glow = pack_radiance(select(surface.emissive, vec3f(0.0), surface.unlit));
    return look;
}

// Moves the edges out by `margin`, as far as that takes no corner much farther.
fn grown(triangle: FieldTriangle, margin: f32) -> FieldTriangle {
    let sides = vec3f(length(triangle.second_edge - triangle.first_edge), length(triangle.second_edge), length(triangle.first_edge));
    let perimeter = sides.x + sides.y + sides.z;
    let inradius = length(triangle_normal(triangle)) / perimeter;
    let growth = min(margin / max(inradius, perimeter / 16.0), 0.25);
    var larger = triangle;
    larger.corner -= (triangle.first_edge * sides.y + triangle.second_edge * sides.z) * (growth / perimeter);
    larger.first_edge *= 1.0 + growth;
    larger.second_edge *= 1.0 + growth;
    larger.glow = pack_radiance(unpack_radiance(triangle.glow) / ((1.0 + growth) * (1.0 + growth)));
    return larger;
}

fn add_triangle(unlisted: FieldTriangle) {
    let near = facing(unlisted);
    if any(near.low > near.high) {
        return;
    }
    if longest_side(unlisted) < building.speck && (unlisted.glow == 0u || atomicLoad(&scratch.counters.emitters) >= FIELD_EMITTERS) {
        atomicAdd(&scratch.counters.specks, 1u);
        let columns = near.high.xy - near.low.xy + 1;
        for (var column = 0; column < columns.x * columns.y; column++) {
            touch_column(unlisted, FIELD_TRIANGLES, near, near.low.xy + vec2i(column % columns.x, column / columns.x));
        }
        return;
    }
    let index = atomicAdd(&scratch.counters.triangles, 1u);
    if index >= FIELD_TRIANGLES {
        return;
    }
    var triangle = unlisted;
    if triangle.glow != 0u {
        let emitter = atomicAdd(&scratch.counters.emitters, 1u);
        if emitter < FIELD_EMITTERS {
            field[building.slot].emitters[emitter] = Emitter(index, emitter_power(triangle));
            triangle.flags |= TRIANGLE_SAMPLED;
        }
    }
    field_triangles[building.slot * FIELD_TRIANGLES + index] = triangle;
    let tiles = vec2u(near.high.xy - near.low.xy) / TILE_COLUMNS + 1u;
    let first = atomicAdd(&scratch.counters.tiles, tiles.x * tiles.y);
    for (var tile = 0u; tile < tiles.x * tiles.y && first + tile < FIELD_TILES; tile++) {
        scratch.tiles[first + tile] = index | (near.axis << 22u) | ((tile % tiles.x) << 24u) | ((tile / tiles.x) << 28u);
    }
}

// Adds every `lanes`th triangle of an entry's cluster, from number `lane`.
fn collect_cluster(entry: Entry, lane: u32, lanes: u32) {
    let placed = place(entry.instance);
    let shape = load_shape(placed.shape);
    let scale = placed_scale(placed) / building.voxel;
    let cluster = affordable_cluster(shape, entry.address, scale);
    let material = placed_material(placed, cluster.header);
    let glows = any(load_material(material & MATERIAL_ADDRESS).emissive > vec3f(0.0)) || cluster_has(cluster, HAS_DETAILS);
    if length(shape.half_extent) * scale < LEAST_RADIUS * building.speck && !glows {
        return;
    }
    let error = own_error(placed, cluster.header) * scale;
    for (var number = lane; number < cluster_triangles(cluster.header); number += lanes) {
        let listed = cluster_triangle(cluster, number);
        let corners = select(listed, listed.xzy, placed.mirrored);
        let points = triangle_points(placed, present_stance(entry.instance), cluster, corners) * (1.0 / building.voxel);
        var triangle = mean_look(entry.instance, material, cluster, corners);
        triangle.corner = points[0] + f32(FIELD_SIDE / 2u);
        triangle.first_edge = points[1] - points[0];
        triangle.second_edge = points[2] - points[0];
        let span = length(triangle_normal(triangle));
        if span > 1e-12 && span < 1e18 && (triangle.flags & TRIANGLE_OPACITY) != 0u {
            triangle.flags |= select(0u, TRIANGLE_SIMPLIFIED, error > 0.0);
            let origin = bitcast<vec3u>(cluster.header.origin.xyz);
            triangle.flags |= scramble(scramble(entry.instance) + scramble(scramble(scramble(number + origin.x) + origin.y) + origin.z)) << TRIANGLE_NAME_SHIFT;
            // Simplifying may have parted one wall from the next.
            add_triangle(grown(triangle, max(select(0.0, error, span > 2.0), SEAL)));
        }
    }
}

@compute @workgroup_size(BUILD_GROUP)
fn collect(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    // The solid clusters' size classes, and then those that light passes through.
    for (var queue = 0u; queue <= SIZE_CLASSES; queue++) {
        let batch = 3u * (queue / SIZE_CLASSES);
        let size_class = queue % SIZE_CLASSES;
        let lanes = MAX_TRIANGLES >> size_class;
        for (var index = id.x / lanes; index < plan[batch].count[size_class]; index += groups.x * BUILD_GROUP / lanes) {
            collect_cluster(entries[plan[batch].first[size_class] + index], id.x % lanes, lanes);
        }
    }
}

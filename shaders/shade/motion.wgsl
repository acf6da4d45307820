// Each pixel's depth, and where it was in the last frame. Twin: driftengine-shade, motion.rs.

// Far enough to be off any screen.
const LONGEST_MOTION: f32 = 65536.0;

@group(0) @binding(13) var depth_picture: texture_storage_2d<r32float, write>;
@group(0) @binding(14) var motion_picture: texture_storage_2d<rg32float, write>;

// A pixel's point on the last frame's screen, and on this one's.
fn screen_points(screen: vec4f, id: u32) -> mat2x4f {
    if screen.z > 0.0 {
        let label = labels[id >> CORNER_BITS];
        let instance = label.x - 1u;
        var changed = instance_looks[instance].moved_at > shading.previous_upload;
        if DEFORMS {
            let shape = load_shape(place(instance).shape);
            changed |= shape.posed_at > shading.previous_upload || shape.sways != 0u;
        }
        if changed {
            let cluster = load_cluster(label.y);
            let corners = cluster_triangle(cluster, id % MAX_TRIANGLES);
            let now = triangle_points(place(instance), present_stance(instance), cluster, corners);
            let weights = corner_weights(corner_areas(now, screen.xy), vec2f(0.0))[2];
            // Its place is the earlier one's, but its shape is the one that was drawn.
            var earlier = previous_instance(instance, shading.previous_upload);
            earlier.shape = instances[instance].shape;
            let before = triangle_points(place_record(earlier), stance_of(earlier, shading.previous_upload), cluster, corners);
            return mat2x4f(
                to_screen(shading.previous_screen_from_relative, before * weights),
                to_screen(view.screen_from_relative, now * weights),
            );
        }
    }
    return mat2x4f(shading.previous_screen_from_screen * screen, screen);
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn motion(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let seen = visibility[id.y * view.size.x + id.x];
    let screen = vec4f(vec2f(id.xy), bitcast<f32>(seen.y), 1.0);
    let points = screen_points(screen, seen.x);
    let before = points[0];
    var moved = vec2f(LONGEST_MOTION);
    if before.w > 0.0 {
        moved = clamp(before.xy / before.w - points[1].xy / points[1].w, -moved, moved);
    }
    textureStore(depth_picture, id.xy, vec4f(screen.z));
    textureStore(motion_picture, id.xy, vec4f(moved, 0.0, 0.0));
}

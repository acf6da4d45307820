// Each pixel's depth, and where it was in the last frame. Twin: driftengine-shade, motion.rs.

// Far enough to be off any screen.
const LONGEST_MOTION: f32 = 65536.0;

@group(0) @binding(13) var depth_picture: texture_storage_2d<r32float, write>;
@group(0) @binding(14) var motion_picture: texture_storage_2d<rg32float, write>;

fn previous_screen(screen: vec4f, id: u32) -> vec4f {
    if screen.z > 0.0 {
        let instance = labels[id >> CORNER_BITS].x - 1u;
        if instance_looks[instance].moved_at > shading.previous_upload {
            let now = place(instance);
            let scale = placed_scale(now);
            let cofactors = placed_cofactors(now, scale);
            let determinant = abs(dot(now.axes[0], cofactors[0]));
            let point = shading.relative_from_screen * screen;
            // A flattened instance has no inverse, and keeps the camera's motion.
            if determinant > 1e-6 * scale {
                let local = (point.xyz / point.w - now.translation) * cofactors / determinant;
                let before = place_record(previous_instance(instance, shading.previous_upload));
                return to_screen(shading.previous_screen_from_relative, placed_point(before, local));
            }
        }
    }
    return shading.previous_screen_from_screen * screen;
}

@compute @workgroup_size(SHADE_TILE, SHADE_TILE)
fn motion(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let seen = visibility[id.y * view.size.x + id.x];
    let screen = vec4f(vec2f(id.xy), bitcast<f32>(seen.y), 1.0);
    let before = previous_screen(screen, seen.x);
    var moved = vec2f(LONGEST_MOTION);
    if before.w > 0.0 {
        moved = clamp(before.xy / before.w - screen.xy, -moved, moved);
    }
    textureStore(depth_picture, id.xy, vec4f(screen.z));
    textureStore(motion_picture, id.xy, vec4f(moved, 0.0, 0.0));
}

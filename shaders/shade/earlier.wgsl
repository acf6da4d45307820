// Where a pixel's point was in the last frame. Twin: driftengine-shade, motion.rs.

fn has_changed(id: u32) -> bool {
    let instance = labels[id >> CORNER_BITS].instance;
    var changed = instance_looks[instance].moved_at > shading.previous_upload;
    if DEFORMS {
        let shape = load_shape(place(instance).shape);
        changed |= shape.posed_at > shading.previous_upload || shape.sways != 0u;
    }
    return changed;
}

// The point then and now, both from this frame's camera.
fn then_and_now(pixel: vec2f, id: u32) -> mat2x3f {
    let label = labels[id >> CORNER_BITS];
    let instance = label.instance;
    let cluster = load_cluster(label.cluster);
    let corners = cluster_triangle(cluster, id % MAX_TRIANGLES);
    let now = triangle_points(place(instance), present_stance(instance), cluster, corners);
    let weights = corner_weights(corner_areas(now, pixel), vec2f(0.0))[2];
    // Its place is the earlier one's, but its shape is the one that was drawn.
    var earlier = previous_instance(instance, shading.previous_upload);
    earlier.shape = instances[instance].shape;
    let before = triangle_points(place_record(earlier), stance_of(earlier, shading.previous_upload), cluster, corners);
    return mat2x3f(before * weights, now * weights);
}

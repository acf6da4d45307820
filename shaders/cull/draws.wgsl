// Indexed indirect draws for someone else's renderer. Twin: driftengine-cull, draws/select.rs.

const DRAW_WORKGROUP: u32 = 256u;

struct DrawRange {
    indices: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

struct Object {
    x_axis: vec4f,
    y_axis: vec4f,
    z_axis: vec4f,
    cell: vec4i,
    center: vec4f,
    half_extent: vec4f,
    range: DrawRange,
}

struct DrawJob {
    phase: u32,
    compact: u32,
    objects: u32,
    padding: u32,
}

@group(0) @binding(1) var<uniform> job: DrawJob;
@group(0) @binding(3) var<storage, read> objects: array<Object>;
// 1 for each object that the early phase left for the late one.
@group(0) @binding(4) var<storage, read_write> hidden: array<u32>;
@group(0) @binding(5) var<storage, read_write> arguments: array<IndexedDrawArguments>;
@group(0) @binding(6) var<storage, read_write> count: atomic<u32>;

var<workgroup> requested: atomic<u32>;
var<workgroup> granted: u32;

fn test_object(object: Object) -> u32 {
    if object.range.indices == 0u {
        return OUTSIDE;
    }
    let axes = mat3x3f(object.x_axis.xyz, object.y_axis.xyz, object.z_axis.xyz);
    let offset = vec3f(object.x_axis.w, object.y_axis.w, object.z_axis.w);
    let translation = relative_position(object.cell.xyz, offset);
    let bounds = oriented_box(axes, translation, object.center.xyz, object.half_extent.xyz);
    return test_box(bounds, job.phase);
}

fn is_drawn(slot: u32) -> bool {
    if job.phase == LATE && hidden[slot] == 0u {
        return false;
    }
    let seen = test_object(objects[slot]);
    if job.phase == EARLY {
        hidden[slot] = u32(seen == HIDDEN);
    }
    return seen == VISIBLE;
}

// A place in the compacted list. Every invocation of the workgroup calls this together.
fn reserve(lane: u32, drawn: bool) -> u32 {
    if lane == 0u {
        atomicStore(&requested, 0u);
    }
    workgroupBarrier();
    var index = 0u;
    if drawn {
        index = atomicAdd(&requested, 1u);
    }
    workgroupBarrier();
    if lane == 0u {
        granted = atomicAdd(&count, atomicLoad(&requested));
    }
    return workgroupUniformLoad(&granted) + index;
}

@compute @workgroup_size(1)
fn clear_count() {
    atomicStore(&count, 0u);
}

@compute @workgroup_size(DRAW_WORKGROUP)
fn select_draws(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_number(group, groups) * DRAW_WORKGROUP + lane;
    let exists = slot < job.objects;
    var drawn = false;
    if exists {
        drawn = is_drawn(slot);
    }
    let place = reserve(lane, drawn);
    let compact = job.compact != 0u;
    if select(exists, drawn, compact) {
        let range = objects[slot].range;
        arguments[select(slot, place, compact)] = IndexedDrawArguments(
            range.indices,
            u32(drawn),
            range.first_index,
            range.base_vertex,
            range.first_instance,
        );
    }
}

// The caller's depth is known only through the pyramid.
fn depths_hide(low: vec2u, high: vec2u, nearest: f32) -> bool {
    return pyramid_hides(low, high, nearest);
}

// Indirect arguments. Twin: driftengine-pass, indirect.rs.

const MAX_GROUPS: u32 = 65535u;

struct DispatchArguments {
    x: u32,
    y: u32,
    z: u32,
}

struct IndexedDrawArguments {
    indices: u32,
    instances: u32,
    first_index: u32,
    base_vertex: i32,
    first_instance: u32,
}

fn div_ceil(items: u32, size: u32) -> u32 {
    return items / size + u32(items % size != 0u);
}

// Groups past the limit of one dimension spill into the second.
fn dispatch_arguments(groups: u32) -> DispatchArguments {
    let rows = max(div_ceil(groups, MAX_GROUPS), 1u);
    return DispatchArguments(div_ceil(groups, rows), rows, 1u);
}

// A group's number in such a dispatch. The last row may run past the end.
fn group_number(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}

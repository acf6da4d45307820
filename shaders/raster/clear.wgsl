// Empties the visibility buffer and the queues of large triangles.

const CLEAR_WORKGROUP: u32 = 256u;
const CLEAR_BLOCKS: u32 = 4u;

@group(0) @binding(9) var<storage, read_write> visibility: array<vec4u>;
@group(0) @binding(10) var<storage, read_write> large: array<LargeCounters, 2>;

@compute @workgroup_size(CLEAR_WORKGROUP)
fn clear(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let number = group_number(group, groups);
    for (var block = 0u; block < CLEAR_BLOCKS; block++) {
        let index = (number * CLEAR_BLOCKS + block) * CLEAR_WORKGROUP + lane;
        if index < arrayLength(&visibility) {
            visibility[index] = vec4u(0u);
        }
    }
    if number == 0u && lane < 2u {
        large[lane] = LargeCounters(IndexedDrawArguments(CLUSTER_INDICES, 0u, 0u, 0, 0u), 0u, 0u, 0u);
    }
}

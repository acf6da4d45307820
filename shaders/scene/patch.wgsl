// Putting gathered changes in their places. Twin: driftengine-scene, patch.rs.

const PATCH_WORKGROUP: u32 = 64u;

// Records are moved as words: a float's load and store need not keep its bits.
alias InstanceWords = array<vec4u, 4>;

// Distinct, and bound with exactly its length.
@group(0) @binding(0) var<storage, read> places: array<u32>;
@group(0) @binding(1) var<storage, read> new_blocks: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> pool: array<vec4u>;
@group(0) @binding(3) var<storage, read> new_instances: array<InstanceWords>;
@group(0) @binding(4) var<storage, read> new_looks: array<InstanceLook>;
@group(0) @binding(5) var<storage, read_write> instances: array<InstanceWords>;
@group(0) @binding(6) var<storage, read_write> looks: array<InstanceLook>;
@group(0) @binding(7) var<storage, read_write> previous: array<InstanceWords>;

@compute @workgroup_size(PATCH_WORKGROUP)
fn patch_pool(@builtin(global_invocation_id) id: vec3u) {
    if id.x < arrayLength(&places) {
        pool[places[id.x]] = new_blocks[id.x];
    }
}

@compute @workgroup_size(PATCH_WORKGROUP)
fn patch_instances(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&places) {
        return;
    }
    let slot = places[id.x];
    let look = new_looks[id.x];
    if look.moved_at > looks[slot].moved_at {
        previous[slot] = instances[slot];
    }
    instances[slot] = new_instances[id.x];
    looks[slot] = look;
}

// What only shading reads of an instance. Twin: driftengine-scene, records.rs.

@group(0) @binding(11) var<storage, read> instance_looks: array<InstanceLook>;
@group(0) @binding(15) var<storage, read> previous_instances: array<Instance>;

fn look_tint(look: InstanceLook) -> vec4f {
    return vec4f(unpack2x16float(look.tint.x), unpack2x16float(look.tint.y));
}

// An instance's record for a viewport that last drew the upload numbered `drawn`.
fn previous_instance(index: u32, drawn: u32) -> Instance {
    if instance_looks[index].moved_at > drawn {
        return previous_instances[index];
    }
    return instances[index];
}

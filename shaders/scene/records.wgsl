// Materials, and what only shading reads of an instance. Twin: driftengine-scene, records.rs.

struct MaterialRecord {
    base_color: vec4f,
    emissive: vec3f,
    roughness: f32,
    metalness: f32,
}

@group(0) @binding(11) var<storage, read> instance_ids: array<u32>;

fn load_material(address: u32) -> MaterialRecord {
    let glow = bitcast<vec4f>(pool[address + 1u]);
    let metalness = bitcast<f32>(pool[address + 2u].x);
    return MaterialRecord(bitcast<vec4f>(pool[address]), glow.xyz, glow.w, metalness);
}

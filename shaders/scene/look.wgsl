// An instance's id and tint, and when it last moved. Twin: driftengine-scene, records.rs.

struct InstanceLook {
    id: u32,
    moved_at: u32,
    tint: vec2u,
}

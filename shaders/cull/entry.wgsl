// What culling hands to the rasteriser. Twin: driftengine-cull, layout.rs.

const SIZE_CLASSES: u32 = 4u;
const WORKGROUP_CLUSTERS: u32 = 2u;
const MOST_TOGETHER: u32 = 16u;
const VIEW_SHIFT: u32 = 8u;
const BATCHES: u32 = 9u;
const NO_LABEL: u32 = 0xffffffffu;

struct Entry {
    instance: u32,
    address: u32,
    count: u32,
    link: u32,
}

struct Batch {
    arguments: DispatchArguments,
    together: u32,
    first: vec4u,
    count: vec4u,
    workgroup_ends: vec4u,
}

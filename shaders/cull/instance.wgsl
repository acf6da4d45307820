// Instances and what they draw. Twin: driftengine-cull, instance.rs.

const MIRRORED: u32 = 0x80000000u;
const NO_SHAPE: u32 = 0x7fffffffu;
const SHAPE_BLOCKS: u32 = 5u;
const TWO_SIDED: u32 = 0x80000000u;
const BLENDED: u32 = 0x40000000u;
const MASKED: u32 = 0x20000000u;
const MATERIAL_ADDRESS: u32 = 0x1fffffffu;

struct Instance {
    x_axis: vec4f,
    y_axis: vec4f,
    z_axis: vec4f,
    cell: vec3i,
    shape: u32,
}

struct Shape {
    box_center: vec3f,
    groups: u32,
    half_extent: vec3f,
    group_count: u32,
    center: vec3f,
    radius: f32,
    reach: f32,
    error_scale: f32,
    pose: u32,
    sways: u32,
    wind: u32,
    previous_pose: u32,
    posed_at: u32,
}

// What a pixel's label stands for.
struct Label {
    instance: u32,
    cluster: u32,
}

// An instance as the camera sees it.
struct Placed {
    axes: mat3x3f,
    translation: vec3f,
    shape: u32,
    mirrored: bool,
}

@group(0) @binding(4) var<storage, read> instances: array<Instance>;

fn place(index: u32) -> Placed {
    return place_record(instances[index]);
}

fn place_record(instance: Instance) -> Placed {
    let axes = mat3x3f(instance.x_axis.xyz, instance.y_axis.xyz, instance.z_axis.xyz);
    let offset = vec3f(instance.x_axis.w, instance.y_axis.w, instance.z_axis.w);
    let translation = relative_position(instance.cell, offset);
    return Placed(axes, translation, instance.shape & ~MIRRORED, instance.shape >= MIRRORED);
}

// A point of the mesh, from the camera.
fn placed_point(placed: Placed, point: vec3f) -> vec3f {
    let z = fma(placed.axes[2], vec3f(point.z), placed.translation);
    return fma(placed.axes[0], vec3f(point.x), fma(placed.axes[1], vec3f(point.y), z));
}

// At least the most that the instance lengthens anything, and exactly that unless it shears.
fn placed_scale(placed: Placed) -> f32 {
    let gram = transpose(placed.axes) * placed.axes;
    let sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
    return sqrt(max(max(sums.x, sums.y), max(sums.z, 1e-36)));
}

// Carries normals out of the mesh; its transpose is the inverse, times the determinant's size.
// Unlike the inverse it exists for a flattened instance.
fn placed_cofactors(placed: Placed, scale: f32) -> mat3x3f {
    let axes = placed.axes * (1.0 / scale);
    let cofactors =
        mat3x3f(cross(axes[1], axes[2]), cross(axes[2], axes[0]), cross(axes[0], axes[1]));
    return cofactors * select(1.0, -1.0, placed.mirrored);
}

// The address of a cluster's material, with TWO_SIDED, BLENDED and MASKED.
fn placed_material(placed: Placed, header: Cluster) -> u32 {
    return pool[(placed.shape + SHAPE_BLOCKS) * 4u + cluster_material_slot(header)];
}

// How far a cluster may be from the source surface, in mesh units.
fn own_error(placed: Placed, header: Cluster) -> f32 {
    if header.finer_group == NO_GROUP {
        return 0.0;
    }
    let shape = load_shape(placed.shape);
    return load_group(shape.groups + header.finer_group * GROUP_BLOCKS).error * shape.error_scale;
}

fn load_shape(address: u32) -> Shape {
    let a = pool_block(address);
    let b = pool_block(address + 1u);
    let sphere = bitcast<vec4f>(pool_block(address + 2u));
    let c = pool_block(address + 3u);
    let d = pool_block(address + 4u);
    return Shape(
        bitcast<vec3f>(a.xyz), a.w, bitcast<vec3f>(b.xyz), b.w, sphere.xyz, sphere.w,
        bitcast<f32>(c.x), bitcast<f32>(c.y), c.z, c.w, d.x, d.y, d.z,
    );
}

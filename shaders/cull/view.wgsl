// The camera. Twin: driftengine-cull, view.rs.

const CELL_SIZE: f32 = 16.0;

// Mesa's software driver may compile a kernel again whenever a uniform's first word changes.
struct View {
    mirrored: u32,
    occlusion: u32,
    size: vec2u,
    screen_from_relative: mat4x4f,
    previous_screen_from_relative: mat4x4f,
    eye: vec4f,
    rounding: vec4f,
    cell: vec3i,
    tolerance: f32,
    offset: vec3f,
    corner_tangent: f32,
    sample_reach: f32,
    pitch: u32,
    origin: vec2u,
    light: u32,
}

// A point of the world, from the camera.
fn relative_position(cell: vec3i, offset: vec3f) -> vec3f {
    return fma(vec3f(cell - view.cell), vec3f(CELL_SIZE), offset - view.offset);
}

// `matrix * (point, 1)`, spelled out so that every kernel rounds it alike.
fn to_screen(matrix: mat4x4f, point: vec3f) -> vec4f {
    let z = fma(matrix[2], vec4f(point.z), matrix[3]);
    return fma(matrix[0], vec4f(point.x), fma(matrix[1], vec4f(point.y), z));
}

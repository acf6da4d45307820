// What the shading kernels read. Twin: driftengine-shade, layout.rs.

const SHADE_TILE: u32 = 16u;

struct Shading {
    show: u32,
    lights: u32,
    shows_environment: u32,
    grey_distance: f32,
    relative_from_screen: mat4x4f,
    // From this frame's relative space to the last frame's screen, with this frame's jitter.
    previous_screen_from_relative: mat4x4f,
    previous_screen_from_screen: mat4x4f,
    background: vec4f,
    forward: vec3f,
    exposure: f32,
    backdrop: vec3f,
    previous_upload: u32,
    unlit_white: f32,
    gather_stride: u32,
    pixel_size: f32,
}

@group(0) @binding(8) var<storage, read> labels: array<Label>;
@group(0) @binding(9) var<storage, read> visibility: array<vec2u>;
@group(0) @binding(12) var<uniform> shading: Shading;

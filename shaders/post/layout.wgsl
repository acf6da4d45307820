// What metering and resolving share. Twin: driftengine-post, layout.rs.

const POST_TILE: u32 = 16u;

struct PostFrame {
    background: vec4f,
    exposure: f32,
    automatic: u32,
    adaptation: f32,
    earlier_samples: u32,
    fade: f32,
    lingering: f32,
}

struct Stops {
    chosen: f32,
    before: f32,
}

@group(0) @binding(0) var<uniform> frame: PostFrame;
@group(0) @binding(1) var colors: texture_2d<f32>;
@group(0) @binding(2) var depths: texture_2d<f32>;

// The reduction's source is a texture. Depth formats bind as unfilterable floats too.

@group(0) @binding(1) var source: texture_2d<f32>;

fn source_depth(pixel: vec2u) -> f32 {
    let depth = textureLoad(source, pixel, 0).x;
    return select(depth, 1.0 - depth, reduction.flip != 0u);
}

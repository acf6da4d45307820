// The reduction's source is a buffer of pixels, row by row.

@group(0) @binding(1) var<storage, read> source: array<f32>;

fn source_depth(pixel: vec2u) -> f32 {
    let index = pixel.y * reduction.size.x + pixel.x;
    return source[reduction.source_offset + index * reduction.source_stride];
}

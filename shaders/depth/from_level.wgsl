// The reduction's source is the last level that the dispatch before it made.

fn source_depth(pixel: vec2u) -> f32 {
    return pyramid.texels[reduction.source_offset + pixel.y * reduction.size.x + pixel.x];
}

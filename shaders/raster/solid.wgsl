// Every pixel of a triangle is drawn.

fn begin_triangle(entry: u32, triangle: u32, near: vec2i) {}

fn keeps(pixel: vec2i) -> bool {
    return true;
}

fn is_spared(pixel: vec2i, depth: f32) -> bool {
    return false;
}

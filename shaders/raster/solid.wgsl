// Every pixel of a triangle is drawn.

fn begin_triangle(entry: u32, triangle: u32, near: vec2i) {}

fn keeps(pixel: vec2i) -> bool {
    return true;
}

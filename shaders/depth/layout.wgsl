// The pyramid's buffer. Twin: driftengine-depth, layout.rs.

const PYRAMID_MAX_LEVELS: u32 = 21u;

struct PyramidHeader {
    // The size of the source, which is level 0 and is not stored.
    width: u32,
    height: u32,
    levels: u32,
    // Where in `texels` each level starts, level 1 first.
    offsets: array<u32, PYRAMID_MAX_LEVELS>,
}

struct Pyramid {
    header: PyramidHeader,
    texels: array<f32>,
}

fn pyramid_level_size(size: vec2u, level: u32) -> vec2u {
    return max(size >> vec2u(level), vec2u(1u));
}

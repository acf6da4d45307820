// A pixel's blended surfaces, from the nearest. Twin: driftengine-shade, shade.rs.

// Off, there are none.
override BLENDS: bool = true;

// Nearer than any surface.
const BEFORE_ALL = vec2u(0xffffffffu);

@group(0) @binding(19) var<storage, read> fragments: array<u32>;

// Surfaces are an id and a depth's bits, as in the visibility buffer.
fn is_nearer(surface: vec2u, other: vec2u) -> bool {
    return surface.y > other.y || (surface.y == other.y && surface.x > other.x);
}

// The nearest blended surface behind `last`, or zero.
fn next_layer(pixel: u32, last: vec2u) -> vec2u {
    var next = vec2u(0u);
    if BLENDS {
        for (var word = fragments[FRAGMENT_HEADS + pixel]; word != 0u; word = fragments[word + 2u]) {
            let surface = vec2u(fragments[word], fragments[word + 1u]);
            next = select(next, surface, is_nearer(last, surface) && is_nearer(surface, next));
        }
    }
    return next;
}

// The farthest blended surface, of a pixel that has `known`.
fn farthest_layer(pixel: u32, known: vec2u) -> vec2u {
    var farthest = known;
    if BLENDS {
        for (var word = fragments[FRAGMENT_HEADS + pixel]; word != 0u; word = fragments[word + 2u]) {
            let surface = vec2u(fragments[word], fragments[word + 1u]);
            farthest = select(farthest, surface, is_nearer(farthest, surface));
        }
    }
    return farthest;
}

fn nearest_surface(pixel: u32) -> vec2u {
    let blended = next_layer(pixel, BEFORE_ALL);
    return select(blended, visibility[pixel], blended.y == 0u);
}

// The bits of the farthest and nearest depths at a pixel, or an empty range.
fn depth_range(pixel: u32, solid: u32) -> vec2u {
    var range = vec2u(select(solid, 0xffffffffu, solid == 0u), solid);
    if BLENDS {
        for (var word = fragments[FRAGMENT_HEADS + pixel]; word != 0u; word = fragments[word + 2u]) {
            range = vec2u(min(range.x, fragments[word + 1u]), max(range.y, fragments[word + 1u]));
        }
    }
    return range;
}

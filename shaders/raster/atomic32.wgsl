// The visibility buffer with 32-bit atomics. Twin: driftengine-raster, visibility.rs.
//
// One pipeline runs for the depths and again for the ids, so that both compute the same depth.

struct Pixel {
    id: atomic<u32>,
    depth: atomic<u32>,
}

@group(0) @binding(9) var<storage, read_write> visibility: array<Pixel>;

fn write_pixel(pixel: u32, depth: f32, id: u32) {
    if sweep.writes == DEPTHS {
        atomicMax(&visibility[pixel].depth, bitcast<u32>(depth));
    } else if sweep.writes == COUNTS {
        atomicAdd(&visibility[pixel].id, 1u);
    } else if atomicLoad(&visibility[pixel].depth) == bitcast<u32>(depth) {
        atomicMax(&visibility[pixel].id, id);
    }
}

fn is_behind(pixel: u32, depth: f32) -> bool {
    return sweep.writes != COUNTS && bitcast<u32>(depth) < atomicLoad(&visibility[pixel].depth);
}

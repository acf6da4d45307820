// The visibility buffer with 64-bit atomics. Twin: driftengine-raster, visibility.rs.

@group(0) @binding(9) var<storage, read_write> visibility: array<atomic<u64>>;
// The same buffer, as Metal cannot load a 64-bit atomic. A stale depth is only a farther one.
@group(0) @binding(13) var<storage, read_write> visibility_words: array<u32>;

fn is_behind(pixel: u32, depth: f32) -> bool {
    return bitcast<u32>(depth) < visibility_words[2u * pixel + 1u];
}

fn write_pixel(pixel: u32, depth: f32, id: u32) {
    atomicMax(&visibility[pixel], (u64(bitcast<u32>(depth)) << 32u) | u64(id));
}

// The visibility buffer with 64-bit atomics. Twin: driftengine-raster, visibility.rs.

@group(0) @binding(9) var<storage, read_write> visibility: array<atomic<u64>>;

fn write_pixel(pixel: u32, depth: f32, id: u32) {
    atomicMax(&visibility[pixel], (u64(bitcast<u32>(depth)) << 32u) | u64(id));
}

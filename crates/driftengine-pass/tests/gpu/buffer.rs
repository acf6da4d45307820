use driftengine_pass::buffer::{self, GrowingBuffer, TooLarge};
use driftengine_testkit::{Gpu, Tier, gpu, gpu_with, read};

#[test]
fn growing_keeps_writes_from_before_and_after() {
    let gpu = gpu(Tier::Portable);
    let mut growing = GrowingBuffer::new(&gpu.device, "numbers");
    let mut replacements = 0;
    for number in 0..4000u32 {
        let (before, offset) = (growing.buffer().clone(), u64::from(number) * 4);
        growing.reserve(&gpu.device, &gpu.queue, offset + 4).unwrap();
        replacements += u32::from(*growing.buffer() != before);
        gpu.queue.write_buffer(growing.buffer(), offset, &number.to_ne_bytes());
    }
    gpu.queue.write_buffer(growing.buffer(), 0, &7u32.to_ne_bytes());
    let expected: Vec<u32> = [7].into_iter().chain(1..4000).collect();
    assert_eq!(read::<u32>(&gpu, growing.buffer())[..4000], expected);
    assert!((1..16).contains(&replacements), "{replacements} copies is not geometric growth");
}

#[test]
fn buffers_reach_the_binding_limit_and_no_further() {
    let limit = 4 << 20;
    let limits = wgpu::Limits { max_storage_buffer_binding_size: limit, ..Default::default() };
    let Gpu { device, queue } = gpu_with(Tier::Portable, limits);
    let mut growing = GrowingBuffer::new(&device, "pool");
    for bytes in [limit - 16, limit] {
        growing.reserve(&device, &queue, bytes).unwrap();
        assert!((bytes..=limit).contains(&growing.buffer().size()));
    }
    let too_large = TooLarge { name: "pool", bytes: limit + 16, limit };
    assert_eq!(growing.reserve(&device, &queue, limit + 16), Err(too_large.clone()));
    assert_eq!(growing.buffer().size(), limit);
    assert_eq!(buffer::storage(&device, "pool", limit + 16), Err(too_large));
}

use driftengine_pass::{
    Kernel, Shader, buffer,
    indirect::{DispatchArguments, MAX_GROUPS},
};
use driftengine_shaders::INDIRECT;
use driftengine_testkit::{Parity, Tier, compute, gpu, read};

/// Takes items from `x` and a group size from `y`.
const COVER: &str = "
    @group(0) @binding(0) var<storage, read_write> blocks: array<DispatchArguments>;
    @compute @workgroup_size(1)
    fn cover(@builtin(workgroup_id) id: vec3u) {
        blocks[id.x] = dispatch_arguments(div_ceil(blocks[id.x].x, blocks[id.x].y));
    }";

#[test]
fn dispatch_arguments() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut items = vec![0, 1, 64, 65, MAX_GROUPS * MAX_GROUPS, u32::MAX];
    items.extend([1, 2, 64].iter().flat_map(|rows| [rows * MAX_GROUPS, rows * MAX_GROUPS + 1]));
    items.extend((0..500).map(|_| random.u32(..) >> random.u32(..32)));

    for tier in Tier::ALL {
        let gpu = gpu(tier);
        let shader = Shader::from_wgsl(&gpu.device, "cover", [INDIRECT, COVER].concat());
        let kernel = Kernel::new(&shader, "cover");
        let mut check = Parity::new(&["dispatch_arguments"], tier, 0.0);
        for size in [1, 3, 64, 256] {
            let asked: Vec<_> = items.iter().map(|&items| [items, size, 0]).collect();
            let blocks = buffer::storage_from(&gpu.device, "blocks", &asked);
            let bound = kernel.bind(&[("blocks", blocks.as_entire_binding())]);
            compute(&gpu, |pass| bound.dispatch(pass, items.len() as u32));
            let expected: Vec<_> =
                items.iter().map(|&items| DispatchArguments::covering(items, size)).collect();
            check.equal(&format!("groups of {size}"), &read(&gpu, &blocks), &expected);
        }
        check.finish();
    }
}

//! Parity checks notice a broken kernel.

use driftengine_depth::{Pyramid, layout::Reduction};
use driftengine_pass::{Kernel, Shader, buffer};
use driftengine_shaders::depth::PYRAMID_FROM_BUFFER;
use driftengine_testkit::{Parity, Tier, compute, gpu, read};
use glam::uvec2;

fn verdict_on(wgsl: String) -> Result<(), String> {
    // One dispatch makes all the levels of this size.
    let size = uvec2(45, 27);
    let depth = crate::random_depth(size, &mut fastrand::Rng::with_seed(4));
    let twin = Pyramid::build(&depth, size);

    let gpu = gpu(Tier::Portable);
    let mut blank = twin.to_words();
    blank[size_of_val(twin.header()) / 4..].fill(0);
    let pyramid = buffer::storage_from(&gpu.device, "pyramid", &blank);
    let source = buffer::storage_from(&gpu.device, "source", &depth);
    let reduction = buffer::uniform(&gpu.device, "reduction", &Reduction::new(twin.header(), 0));
    let bound = Kernel::new(&Shader::from_wgsl(&gpu.device, "reduce", wgsl), "reduce").bind(&[
        ("reduction", reduction.as_entire_binding()),
        ("source", source.as_entire_binding()),
        ("pyramid", pyramid.as_entire_binding()),
    ]);
    compute(&gpu, |pass| bound.dispatch(pass, 1));

    let mut check = Parity::new(&["pyramid_from_buffer/reduce"], Tier::Portable, 0.0);
    check.equal("odd size", &read(&gpu, &pyramid), &twin.to_words());
    check.verdict()
}

#[test]
fn a_planted_fault_is_caught() {
    let wgsl = PYRAMID_FROM_BUFFER.source();
    assert_eq!(verdict_on(wgsl.clone()), Ok(()));

    // The classic mistake: the leftover column of an odd size is forgotten.
    let report = verdict_on(wgsl.replace("leftover.x", "0u")).unwrap_err();
    assert!(report.contains("odd size: off by"), "{report}");
    let (_, evidence) = report.split_once("both sides are in ").unwrap();
    let side = |file| std::fs::read(std::path::Path::new(evidence).join(file)).unwrap();
    assert!(side("gpu.txt") != side("cpu.txt"));
    std::fs::remove_dir_all(evidence).unwrap();
}

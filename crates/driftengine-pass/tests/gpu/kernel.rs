use driftengine_pass::{
    GpuFailure, Kernel, Shader, Watch, buffer,
    indirect::{DispatchArguments, MAX_GROUPS},
    rehearse,
};
use driftengine_shaders::INDIRECT;
use driftengine_testkit::{Gpu, Tier, compute, gpu, read};

const VISIT: &str = "
    @group(0) @binding(7) var<uniform> step: u32;
    @group(0) @binding(3) var<storage, read_write> visits: array<atomic<u32>>;
    @compute @workgroup_size(1)
    fn visit(@builtin(workgroup_id) group: vec3u, @builtin(num_workgroups) groups: vec3u) {
        let number = group_number(group, groups);
        if number < arrayLength(&visits) { atomicAdd(&visits[number], step); }
    }";

fn visit(gpu: &Gpu) -> Kernel {
    Kernel::new(&Shader::from_wgsl(&gpu.device, "visit", [INDIRECT, VISIT].concat()), "visit")
}

#[test]
fn every_group_runs_once_past_the_limit_of_one_dimension() {
    let gpu = gpu(Tier::Portable);
    let kernel = visit(&gpu);
    for groups in [1, MAX_GROUPS, MAX_GROUPS + 1, 200_001] {
        let visits = buffer::storage(&gpu.device, "visits", u64::from(groups) * 4).unwrap();
        let step = buffer::uniform(&gpu.device, "step", &5u32);
        let bound = kernel
            .bind(&[("visits", visits.as_entire_binding()), ("step", step.as_entire_binding())]);
        let blocks = [0, groups].map(|groups| DispatchArguments::covering(groups, 1));
        let arguments = buffer::storage_from(&gpu.device, "arguments", &blocks);
        compute(&gpu, |pass| {
            bound.dispatch(pass, 0);
            bound.dispatch(pass, groups);
            bound.dispatch_indirect(pass, &arguments, 0);
            bound.dispatch_indirect(pass, &arguments, size_of::<DispatchArguments>() as u64);
        });
        assert!(read::<u32>(&gpu, &visits) == vec![10; groups as usize], "{groups} groups");
    }
}

#[test]
#[should_panic(expected = "visit has no `stride`")]
fn an_unknown_variable_is_named() {
    let gpu = gpu(Tier::Portable);
    let stride = buffer::uniform(&gpu.device, "stride", &5u32);
    visit(&gpu).bind(&[("stride", stride.as_entire_binding())]);
}

#[test]
fn an_error_of_compiling_reaches_the_scopes_of_the_first_dispatch_and_no_rehearsal() {
    let device = gpu(Tier::Portable).device;
    let bad_module = ("@compute @workgroup_size(1) fn main() { undeclared(); }", "undeclared");
    let bad_pipeline = ("@compute @workgroup_size(1024) fn main() {}", "1024");
    for (source, told) in [bad_module, bad_pipeline] {
        let bound =
            Kernel::new(&Shader::from_wgsl(&device, "bad", source.into()), "main").bind(&[]);
        let mut watch = Watch::default();
        let rehearsal = || rehearse(&device, |recorder| bound.dispatch(recorder.compute("bad"), 1));
        assert_eq!(watch.attempt(&device, rehearsal), Ok(()));
        let mut encoder = device.create_command_encoder(&Default::default());
        let dispatch = || bound.dispatch(&mut encoder.begin_compute_pass(&Default::default()), 1);
        let failure = watch.attempt(&device, dispatch).unwrap_err();
        assert!(matches!(&failure, GpuFailure::Rejected(why) if why.contains(told)), "{failure}");
    }
}

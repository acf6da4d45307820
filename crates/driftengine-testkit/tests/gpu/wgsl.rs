use driftengine_shaders::Program;
use driftengine_testkit::{Tier, assert_constants, assert_layout, wgsl::kernels};

#[repr(C)]
struct Ray {
    reach: f32,
    origin: [f32; 3],
}

#[test]
#[should_panic(expected = "the members of Ray")]
fn a_shifted_member_is_caught() {
    assert_layout!("struct Ray { reach: f32, origin: vec3f }", Ray { reach, origin });
}

#[test]
#[should_panic(expected = "the members of Ray")]
fn an_unlisted_member_is_caught() {
    assert_layout!("struct Ray { reach: f32, origin: array<f32, 3> }", Ray { reach });
}

#[test]
#[should_panic(expected = "the size of Ray")]
fn another_size_is_caught() {
    assert_layout!("struct Ray { reach: f32, origin: array<f32, 4> }", Ray { reach, origin });
}

#[test]
#[should_panic(expected = "STEPS, in WGSL")]
fn only_the_different_constant_is_caught() {
    const BIAS: i32 = -2;
    const LIFT: f32 = 0.1;
    const STEPS: u32 = 16;
    let wgsl = "const BIAS: i32 = -2; const LIFT: f32 = 0.1; const STEPS = 1u << 5u;";
    assert_constants!(wgsl, BIAS, LIFT, STEPS);
}

#[test]
fn each_tier_runs_its_own_variant_and_what_is_shared() {
    const CLEAR: &str = "@compute @workgroup_size(1) fn clear() {}";
    const DRAW: &str = "@compute @workgroup_size(1) fn draw() {}";
    const RESOLVE: &str = "@compute @workgroup_size(1) fn resolve() {}";
    const WIDE: &str = "var<private> wide: u64;";
    let programs: [&[_]; 3] = [&[CLEAR], &[DRAW, RESOLVE], &[DRAW, WIDE]];
    let programs = programs.map(|files| Program { name: "a", files });
    let names = |tier| Vec::from_iter(kernels(programs, tier));
    assert_eq!(names(Tier::Portable), ["a/clear", "a/draw", "a/resolve"]);
    assert_eq!(names(Tier::Native), ["a/clear", "a/draw"]);
}

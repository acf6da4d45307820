use driftengine_testkit::{Parity, Tier};

fn passes(tolerance: f64, cases: impl FnOnce(&mut Parity)) -> bool {
    let mut check = Parity::new(&["test/kernel"], Tier::Portable, tolerance);
    cases(&mut check);
    check.verdict().is_ok()
}

#[test]
fn differences_are_held_to_the_tolerance() {
    assert!(passes(0.5, |check| check.case("at", 0.5)));
    for over in [0.6, -0.6, f64::NAN] {
        let cases = [0.0, over, 0.0];
        assert!(!passes(0.5, |check| cases.iter().for_each(|&case| check.case("over", case))));
    }
}

#[test]
fn slices_are_compared_whole() {
    assert!(passes(1.0, |check| check.equal("one differs", &[1, 2, 3], &[1, 2, 4])));
    assert!(!passes(1.0, |check| check.equal("two differ", &[1, 2, 3], &[0, 2, 4])));
    assert!(!passes(1.0, |check| check.equal("short", &[1, 2], &[1, 2, 3])));
    assert!(passes(0.5, |check| check.close("near", &[f32::INFINITY, 1.0], &[f32::INFINITY, 1.5])));
    assert!(!passes(0.5, |check| check.close("NaN", &[f32::NAN, 1.0], &[f32::NAN, 1.5])));
    assert!(!passes(0.5, |check| check.close("long", &[1.0], &[])));
}

#[test]
fn no_case_is_a_failure() {
    assert!(!passes(0.0, |_| ()));
}

#[test]
#[should_panic(expected = "never finished")]
fn a_forgotten_check_is_a_failure() {
    Parity::new(&["test/kernel"], Tier::Portable, 0.0).case("ignored", 1.0);
}

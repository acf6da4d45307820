//! Queues grow within their limit, and the LOD error makes up for what cannot.

use driftengine_cull::capacity::{Coarsening, Lengths};
use proptest::{array::uniform4, prelude::*};

const ENTRY_BYTES: [u32; 4] = [16, 16, 4, 64];

/// Counts of every magnitude.
fn count() -> impl Strategy<Value = u32> {
    (any::<u32>(), 0..=32u32).prop_map(|(bits, shift)| bits.unbounded_shr(shift))
}

/// Runs frames whose load follows from their LOD error, and gives the error of each.
fn errors(
    coarsening: &mut Coarsening,
    asked: f32,
    frames: usize,
    load: impl Fn(f32) -> f32,
) -> Vec<f32> {
    let frame = |_| {
        let error = coarsening.lod_error(asked);
        coarsening.observe(error, load(error));
        error
    };
    (0..frames).map(frame).collect()
}

proptest! {
    #![proptest_config(driftengine_testkit::seeded(256))]

    #[test]
    fn lengths_stay_within_the_limit_and_settle(
        guess in uniform4(count()),
        demands in prop::collection::vec(uniform4(count()), 1..5),
        limit in (10..29u32, 1.0..2.0).prop_map(|(bits, factor)| (f64::from(1 << bits) * factor) as u64),
    ) {
        let mut lengths = Lengths([0; 4]);
        for demand in demands {
            let load = lengths.fit(guess, demand, ENTRY_BYTES, limit);
            let fits = Lengths(demand).bytes(ENTRY_BYTES) < limit;
            prop_assert!(lengths.bytes(ENTRY_BYTES) <= limit);
            prop_assert!(!fits || lengths.hold(&demand), "{:?}", lengths);
            prop_assert!(if fits { load <= 1.0 } else { load >= 1.0 }, "a load of {}", load);

            // Every change replaces the buffers. One more may use room that sharing out left.
            lengths.fit(guess, demand, ENTRY_BYTES, limit);
            prop_assert!(lengths.bytes(ENTRY_BYTES) <= limit && (!fits || lengths.hold(&demand)));
            let settled = lengths;
            lengths.fit(guess, demand, ENTRY_BYTES, limit);
            prop_assert_eq!(lengths, settled);
        }
    }

    #[test]
    fn coarsening_settles_under_a_load_and_lifts_after_it(
        asked in prop_oneof![Just(0.0f32), 0.1..4.0f32],
        load_at_one_pixel in (-4.0..16.0f32).prop_map(f32::exp2),
        power in 1.0..2.5f32,
    ) {
        let load = |error: f32| load_at_one_pixel / error.max(0.05).powf(power);
        let mut coarsening = Coarsening::default();
        let seen = errors(&mut coarsening, asked, 20_000, load);
        prop_assert!(seen[32..].iter().all(|&error| error >= asked));
        prop_assert!(load(seen[32]) < 1.0, "still overloaded at {}", seen[32]);
        prop_assert!(load(asked) >= 0.9 || seen.iter().all(|&error| error == asked));
        let changes = seen[10_000..].windows(2).filter(|pair| pair[0] != pair[1]).count();
        prop_assert!(changes <= 4, "{} late changes", changes);

        let after = errors(&mut coarsening, asked, 1 << 17, |_| 0.01);
        prop_assert_eq!(after.last(), Some(&asked));
    }
}

#[test]
fn a_load_with_a_cliff_is_tried_ever_more_rarely() {
    let load = |error: f32| if error < 2.0 { 1.5 } else { 0.1 };
    let seen = errors(&mut Coarsening::default(), 1.0, 100_000, load);
    let overloads = |errors: &[f32]| errors.iter().filter(|&&error| load(error) > 1.0).count();
    assert!(overloads(&seen) < 20 && overloads(&seen[50_000..]) <= 2, "{}", overloads(&seen));
}

//! Seeded damage, for fuzzing a reader.

use fastrand::Rng;

/// What a reader of text or of counts is likeliest to trip over.
const TOKENS: [&[u8]; 14] = [
    b"0",
    b"-1",
    b"9",
    b"e99",
    b"nan",
    b"4294967295",
    b" ",
    b"\n",
    b"/",
    b"\\",
    &[0; 4],
    &[0xff; 4],
    &[0xff, 0xff, 0xff, 0xff, 0x0f],
    &f32::MAX.to_le_bytes(),
];

/// Copies of `bytes`, each with a few seeded faults. There are `rounds` of them, times
/// `DRIFT_FUZZ_FACTOR` if that is set.
pub fn damaged(bytes: &[u8], rounds: u32) -> impl Iterator<Item = Vec<u8>> {
    let factor = std::env::var("DRIFT_FUZZ_FACTOR");
    let factor = factor.map_or(1, |text| text.parse().expect("a whole number"));
    let mut random = Rng::with_seed(1);
    (0..rounds * factor).map(move |_| {
        let mut copy = bytes.to_vec();
        for _ in 0..random.usize(1..4) {
            damage(&mut copy, &mut random);
        }
        copy
    })
}

fn damage(bytes: &mut Vec<u8>, random: &mut Rng) {
    let run = |random: &mut Rng| {
        let start = random.usize(..bytes.len().max(1));
        start..(start + random.usize(1..=32)).min(bytes.len())
    };
    let (here, elsewhere) = (run(random), run(random));
    let new = match random.u32(..6) {
        0 => vec![random.u8(..)],
        1 | 2 => {
            bytes[here.clone()].iter().take(1).map(|byte| byte ^ 1 << random.u8(..8)).collect()
        }
        3 | 4 => TOKENS[random.usize(..TOKENS.len())].to_vec(),
        _ => bytes[elsewhere].to_vec(),
    };
    // Most faults keep the length, as a binary reader gives up at once on the others.
    let end = match random.u32(..8) {
        0 => here.start,
        1 => here.end,
        _ => (here.start + new.len()).min(bytes.len()),
    };
    bytes.splice(here.start..end, new);
}

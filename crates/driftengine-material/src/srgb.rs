//! Tables between 8-bit sRGB and linear light.

use std::sync::LazyLock;

/// Five steps to the darkest code, so that every code survives the round trip.
const STEPS: usize = 1 << 14;

pub(crate) struct Srgb {
    linear: [f32; 256],
    codes: Vec<u8>,
}

pub(crate) static SRGB: LazyLock<Srgb> = LazyLock::new(|| {
    let light = |code: f32| match code / 255.0 {
        dark @ ..=0.04045 => dark / 12.92,
        bright => ((bright + 0.055) / 1.055).powf(2.4),
    };
    let boundaries: Vec<f32> = (0..255).map(|code| light(code as f32 + 0.5)).collect();
    let code = |step| boundaries.partition_point(|&at| at < step as f32 / STEPS as f32) as u8;
    Srgb {
        linear: std::array::from_fn(|code| light(code as f32)),
        codes: (0..=STEPS).map(code).collect(),
    }
});

impl Srgb {
    pub(crate) fn decode(&self, code: u8) -> f32 {
        self.linear[usize::from(code)]
    }

    pub(crate) fn encode(&self, linear: f32) -> u8 {
        self.codes[((linear * STEPS as f32 + 0.5) as usize).min(STEPS)]
    }
}

//! Automatic exposure. The twin of `post/exposure.wgsl`.
//!
//! A frame's *key* is the mean logarithm of its highlights: the drawn pixels from the 70th to the
//! 95th percentile, by their strongest channel, leaving out black ones. Levels here are in stops.
//!
//! A camera would scale every key to one level, and make black and white models equally grey.
//! Here a key between a floor and [`CEILING`] is left alone, and only one outside is brought in.
//! Radiance cannot tell a dark object from a dim room, so the framing does: the floor is higher
//! when surfaces fill the frame, and otherwise a well-lit background forbids brightening.

use glam::{FloatExt, UVec2, Vec4, Vec4Swizzles, uvec2};

use crate::{
    Sample,
    layout::Stops,
    tone::{MIN_COVERAGE, sane_color},
};

/// The side of the grid of pixels that is metered.
pub const METER_SIDE: u32 = 128;
/// The length of a histogram.
pub const BINS: u32 = 256;
/// A histogram's resolution.
pub const BINS_PER_STOP: u32 = 4;
/// Where the first bin starts. Anything darker is black.
pub const DARKEST_STOP: i32 = -28;

/// Where a key far out of range is put.
pub const AIM: f32 = -0.5;
/// The highest key that is left alone.
pub const CEILING: f32 = 0.6;
/// The lowest key that is left alone, for an object with space around it.
pub const OPEN_FLOOR: f32 = -7.0;
/// The lowest key that is left alone, when surfaces fill the frame.
pub const ENCLOSED_FLOOR: f32 = -4.0;
/// How far out of range a key must be to go all the way to [`AIM`].
pub const RAMP: f32 = 3.0;

/// The exposed level of a typical pixel, by which a fading picture's exposure is judged.
pub const TYPICAL_LEVEL: f32 = 0.25;

/// Each bin's count of drawn pixels in `x`, and of background in `y`.
pub type Histogram = [UVec2; BINS as usize];

fn bin_of(color: Vec4) -> i32 {
    let peak = color.xyz().max_element() / color.w.max(MIN_COVERAGE);
    let bits = if color.w > 0.0 { peak.to_bits() as i32 } else { 0 };
    ((bits >> 21) - (127 + DARKEST_STOP) * BINS_PER_STOP as i32).min(BINS as i32 - 1)
}

/// Counts a grid of the `samples`, which are rows of a picture of `size`.
pub fn meter(samples: &[Sample], size: UVec2) -> Histogram {
    let mut histogram = [UVec2::ZERO; _];
    for (x, y) in (0..METER_SIDE).flat_map(|y| (0..METER_SIDE).map(move |x| (x, y))) {
        let pixel = (uvec2(x, y) * METER_SIDE + uvec2(y, x)) * size / (METER_SIDE * METER_SIDE);
        let Some(sample) = samples.get((pixel.y * size.x + pixel.x) as usize) else { continue };
        if let Ok(bin) = usize::try_from(bin_of(sane_color(sample.color))) {
            histogram[bin] += if sample.depth > 0.0 { UVec2::X } else { UVec2::Y };
        }
    }
    histogram
}

fn correction(key: f32, lowest: f32) -> f32 {
    let nearest = key.clamp(lowest, CEILING);
    let outside = nearest - key;
    outside + (AIM - nearest) * (outside.abs() / RAMP).min(1.0)
}

fn wanted_stops(totals: UVec2, band_sum: UVec2) -> f32 {
    let mean_bins = band_sum.as_vec2() / (5 * totals).max(UVec2::ONE).as_vec2();
    let keys = (mean_bins + 0.5) / BINS_PER_STOP as f32 + DARKEST_STOP as f32;
    if totals.x == 0 {
        return if totals.y > 0 { correction(keys.y, OPEN_FLOOR) } else { 0.0 };
    }
    let enclosed = ((totals.x as f32 / METER_SIDE.pow(2) as f32 - 0.6) / 0.3).clamp(0.0, 1.0);
    let wanted = correction(keys.x, OPEN_FLOOR.lerp(ENCLOSED_FLOOR, enclosed));
    let headroom = if totals.y > 0 { correction(keys.y, ENCLOSED_FLOOR).max(0.0) } else { wanted };
    wanted.min(headroom).lerp(wanted, enclosed)
}

/// The stops that look like a fade with the share `lingering` still exposed as before. Pictures
/// are faded after tone mapping, for which `level / (1 + level)` stands in.
pub fn shown_stops(stops: Stops, lingering: f32) -> f32 {
    let before = TYPICAL_LEVEL * (stops.before - stops.chosen).exp2();
    let below_white = (1.0 + TYPICAL_LEVEL).recip().lerp((1.0 + before).recip(), lingering);
    stops.chosen + ((below_white.recip() - 1.0) / TYPICAL_LEVEL).log2()
}

/// Moves `stops` the share `adaptation` of the way to what a histogram from [`meter`] calls for.
pub fn adapt(histogram: &Histogram, stops: f32, adaptation: f32) -> f32 {
    let totals: UVec2 = histogram.iter().sum();
    let within_band = |count: UVec2| (20 * count).clamp(14 * totals, 19 * totals);
    let (mut through, mut band_sum) = (UVec2::ZERO, UVec2::ZERO);
    for (bin, &count) in (0u32..).zip(histogram) {
        through += count;
        band_sum += (within_band(through) - within_band(through - count)) * bin;
    }
    let wanted = wanted_stops(totals, band_sum);
    if adaptation == 1.0 { wanted } else { stops.lerp(wanted, adaptation) }
}

//! Where in its pixel each frame takes its sample.

use glam::{UVec2, Vec2};

/// The samples of a settled still. An odd number can include the centre and be symmetric about it.
pub const STILL_SAMPLES: u32 = 31;

/// No step gives a more even lattice, and this one also keeps any eight in succession far apart.
const STEP: UVec2 = UVec2::new(8, 11);

/// An offset from the pixel's centre, within half a pixel. Number 0 is the centre.
///
/// The offsets are a rank-1 lattice: any [`STILL_SAMPLES`] in succession fall once in the middle
/// of each of that many rows and columns.
pub fn jitter(number: u32) -> Vec2 {
    let half = STILL_SAMPLES / 2;
    let cell = (STEP * (number % STILL_SAMPLES) + half) % STILL_SAMPLES;
    (cell.as_vec2() - half as f32) / STILL_SAMPLES as f32
}

//! The split sum's scale and bias, integrated into a table.

use std::{f32::consts::TAU, sync::LazyLock};

use glam::{Vec2, Vec3, vec2, vec3};

use crate::{
    brdf::{LEAST_COS_VIEW, LEAST_ROUGHNESS, schlick_weight, smith_visibility},
    texel::{bilinear, to_half_precision},
};

/// The table's width and height.
pub const SPLIT_SUM_SIZE: u32 = 32;
/// A Fibonacci number, which makes the samples a lattice.
const SAMPLES: u16 = 610;

/// Scale and bias, row by row, rounded to 16-bit floats. The square root of the view's cosine goes
/// from 0 to 1 along a row, and roughness down the rows. It is integrated when first asked for.
pub fn split_sum_table() -> &'static [Vec2] {
    static TABLE: LazyLock<Vec<Vec2>> = LazyLock::new(|| {
        let samples: Vec<_> = (0..SAMPLES).map(sample).collect();
        let along = |texel: u32| texel as f32 / (SPLIT_SUM_SIZE - 1) as f32;
        let texel = |index| {
            let (column, row) = (along(index % SPLIT_SUM_SIZE), along(index / SPLIT_SUM_SIZE));
            integrate(column * column, row, &samples).map(to_half_precision)
        };
        (0..SPLIT_SUM_SIZE * SPLIT_SUM_SIZE).map(texel).collect()
    });
    &TABLE
}

/// The scale and bias, read from [`split_sum_table`] as the GPU reads them.
pub fn integrated_split_sum(cos_view: f32, roughness: f32) -> Vec2 {
    let (table, last) = (split_sum_table(), SPLIT_SUM_SIZE as i32 - 1);
    let texel = vec2(cos_view.clamp(0.0, 1.0).sqrt(), roughness.clamp(0.0, 1.0)) * last as f32;
    bilinear(texel, |at| table[(at.y.min(last) * (last + 1) + at.x.min(last)) as usize])
}

/// A point of the unit circle, and a number from 0 to 1.
fn sample(index: u16) -> (Vec2, f32) {
    let turns = (f32::from(index) * 377.0 + 0.25) % f32::from(SAMPLES) / f32::from(SAMPLES);
    (Vec2::from_angle(turns * TAU), (f32::from(index) + 0.5) / f32::from(SAMPLES))
}

/// Samples the facets in view: where alpha is stretched to 1, they reflect the view evenly over a
/// spherical cap (Dupuy and Benyoub 2023). Each then counts by its chance of being lit.
fn integrate(cos_view: f32, roughness: f32, samples: &[(Vec2, f32)]) -> Vec2 {
    let (cos_view, alpha) = (cos_view.max(LEAST_COS_VIEW), roughness.max(LEAST_ROUGHNESS).powi(2));
    let to_eye = vec3((1.0 - cos_view * cos_view).sqrt(), 0.0, cos_view);
    let stretch = vec3(alpha, alpha, 1.0);
    let stretched = (to_eye * stretch).normalize();
    let unmasked = smith_visibility(cos_view, 1.0, alpha);
    let reflect = |&(around, depth): &(Vec2, f32)| {
        let height = 1.0 - depth * (1.0 + stretched.z);
        let on_cap: Vec3 = (around * (1.0 - height * height).sqrt()).extend(height);
        let halfway = ((on_cap + stretched) * stretch).normalize();
        let cosine = to_eye.dot(halfway);
        let cos_light = (2.0 * cosine * halfway.z - cos_view).max(0.0);
        let lit = smith_visibility(cos_view, cos_light, alpha) * cos_light / unmasked;
        let schlick = schlick_weight(cosine);
        vec2(1.0 - schlick, schlick) * lit
    };
    samples.iter().map(reflect).sum::<Vec2>() / samples.len() as f32
}

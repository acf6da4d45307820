//! Spheres that still enclose their contents after rounding to `f32`.

use glam::{DVec3, Vec3};

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl Sphere {
    pub fn point(center: Vec3) -> Self {
        Self { center, radius: 0.0 }
    }

    /// The sphere about the centre of the box around `parts`, of which there is at least one.
    pub fn around(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let (min, max) = parts.clone().fold((DVec3::MAX, DVec3::MIN), |(min, max), part| {
            let (center, radius) = (part.center.as_dvec3(), f64::from(part.radius));
            (min.min(center - radius), max.max(center + radius))
        });
        Self::about(min.midpoint(max).as_vec3(), parts)
    }

    /// The sphere about `center` that holds `parts`.
    pub fn about(center: Vec3, parts: impl Iterator<Item = Self>) -> Self {
        let reach = |part: Self| {
            part.center.as_dvec3().distance(center.as_dvec3()) + f64::from(part.radius)
        };
        // The margin covers a reader who works out the same distance in `f32`.
        let radius = parts.map(reach).fold(0.0, f64::max) * (1.0 + 4.0 * f64::from(f32::EPSILON));
        Self { center, radius: radius as f32 }
    }
}

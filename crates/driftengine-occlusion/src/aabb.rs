//! Local bounds.

use glam::{BVec3, DMat4, DVec4, Vec3};

/// A box along the axes of its local space. It may be flat.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Aabb {
    /// The least corner.
    pub min: Vec3,
    /// The greatest corner.
    pub max: Vec3,
}

impl Aabb {
    /// The box from `min` to `max`.
    pub const fn new(min: Vec3, max: Vec3) -> Self {
        Self { min, max }
    }

    /// Whether it is finite and its corners are in order.
    pub(crate) fn is_valid(&self) -> bool {
        self.min.is_finite() && self.max.is_finite() && self.min.cmple(self.max).all()
    }

    /// The corners under `matrix`. Bits 0, 1 and 2 of the index choose `max` in x, y and z.
    pub(crate) fn corners(&self, matrix: &DMat4) -> [DVec4; 8] {
        std::array::from_fn(|index| {
            let high = BVec3::new(index & 1 != 0, index & 2 != 0, index & 4 != 0);
            *matrix * Vec3::select(high, self.max, self.min).as_dvec3().extend(1.0)
        })
    }
}

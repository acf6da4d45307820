//! Sums of squared distances to planes (Garland and Heckbert, 1997).

use std::ops::AddAssign;

use glam::{Mat3A, Vec3A};

/// `xᵀ a x + 2 b·x + c`, where `x` is measured from the point that owns the quadric. With a
/// shared origin, cancellation would leave nothing of an `f32`.
#[derive(Clone, Copy)]
pub(super) struct Quadric {
    a: Mat3A,
    b: Vec3A,
    c: f32,
}

impl Quadric {
    pub const ZERO: Self = Self { a: Mat3A::ZERO, b: Vec3A::ZERO, c: 0.0 };

    /// A plane through the origin.
    pub fn plane(unit_normal: Vec3A, weight: f32) -> Self {
        let row = unit_normal * weight;
        let a = Mat3A::from_cols(row * unit_normal.x, row * unit_normal.y, row * unit_normal.z);
        Self { a, ..Self::ZERO }
    }

    pub fn at(&self, x: Vec3A) -> f32 {
        x.dot(self.a * x + 2.0 * self.b) + self.c
    }

    /// The same function, measured from `origin`.
    pub fn about(&self, origin: Vec3A) -> Self {
        let slope = self.a * origin + self.b;
        Self { a: self.a, b: slope, c: origin.dot(slope + self.b) + self.c }
    }

    /// Where it is least, staying near the origin in directions that hardly matter.
    pub fn minimum(&self) -> Vec3A {
        const DAMPING: f32 = 3e-3;
        let trace = self.a.x_axis.x + self.a.y_axis.y + self.a.z_axis.z;
        let damped = self.a + Mat3A::IDENTITY * (DAMPING * trace + 1e-3);
        // Scaled by the trace, so that the determinant of a huge face cannot overflow.
        let scale = (trace + 1e-3).recip();
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = damped * scale;
        let adjugate = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
        let inverse = adjugate * (scale / x.dot(adjugate.x_axis));
        // A second step undoes most of the damping's pull away from a true corner.
        let first = inverse * -self.b;
        first - inverse * (self.a * first + self.b)
    }
}

impl AddAssign for Quadric {
    fn add_assign(&mut self, other: Self) {
        self.a += other.a;
        self.b += other.b;
        self.c += other.c;
    }
}

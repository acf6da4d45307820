//! Positions far from the origin, in a form that a GPU can subtract without losing precision.

use glam::{DVec3, IVec3, Vec3};

/// The side of a cell, in world units.
pub const CELL_SIZE: f32 = 16.0;

/// Cell numbers stay below this, so that the difference of any two fits an `i32`.
const CELL_LIMIT: f64 = (1 << 30) as f64;

/// A position as a whole number of cells and a remainder.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct GridPosition {
    /// The cell whose centre is nearest.
    pub cell: IVec3,
    /// From that centre: at most half of [`CELL_SIZE`] along each axis.
    pub offset: Vec3,
}

impl GridPosition {
    /// Splits `position`. `None` if it is not finite, or is 2³⁰ cells or more from the origin.
    #[inline]
    pub fn new(position: DVec3) -> Option<Self> {
        // The cast then rounds to the nearest. On x86-64 `round` would be a call for each axis.
        let cell = position / f64::from(CELL_SIZE) + DVec3::splat(0.5).copysign(position);
        cell.abs().cmplt(DVec3::splat(CELL_LIMIT)).all().then(|| {
            let cell = cell.as_ivec3();
            Self { cell, offset: (position - cell.as_dvec3() * f64::from(CELL_SIZE)).as_vec3() }
        })
    }

    /// The vector from `other` to here.
    pub fn relative_to(self, other: Self) -> Vec3 {
        (self.cell - other.cell).as_vec3() * CELL_SIZE + (self.offset - other.offset)
    }
}

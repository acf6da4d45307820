//! What the caller says about one draw.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, IVec4, Vec3, Vec4};

use crate::instance::Instance;

/// The farthest that a box may reach from its object's origin, so that projecting it stays finite.
const MAX_REACH: f64 = 1e18;

/// The arguments of an indexed draw, less the instance count, which culling sets to 0 or 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawRange {
    /// The number of indices. With none, the object is never drawn.
    pub indices: u32,
    /// Where in the index buffer to start.
    pub first_index: u32,
    /// Added to each index.
    pub base_vertex: i32,
    /// The vertex shader's `instance_index`. Any but 0 needs `INDIRECT_FIRST_INSTANCE`.
    pub first_instance: u32,
}

/// Why an [`Object`] cannot be culled.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum ObjectError {
    /// The corners are not finite or not in order, or reach over 10¹⁸ once transformed.
    #[error("the box from {0} to {1} is inside out, not finite, or out of range")]
    Bounds(Vec3, Vec3),
    /// The transform is not finite, scales by over 10¹⁵, or moves by over 1.7 × 10¹⁰.
    #[error("an object's transform is not finite, or is out of range")]
    Transform,
}

/// A draw and its place in the world. It does not change when the camera moves.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Object {
    /// The first column of the transform, then x of the offset within the cell.
    pub x_axis: Vec4,
    /// The second column, then y of the offset.
    pub y_axis: Vec4,
    /// The third column, then z of the offset.
    pub z_axis: Vec4,
    /// The cell of its origin, in x, y and z.
    pub cell: IVec4,
    /// The centre of its box, in x, y and z.
    pub center: Vec4,
    /// Half that box's size, in x, y and z.
    pub half_extent: Vec4,
    /// What it draws.
    pub range: DrawRange,
}

impl Object {
    /// A slot that draws nothing.
    pub const VACANT: Self = Self {
        x_axis: Vec4::ZERO,
        y_axis: Vec4::ZERO,
        z_axis: Vec4::ZERO,
        cell: IVec4::ZERO,
        center: Vec4::ZERO,
        half_extent: Vec4::ZERO,
        range: DrawRange { indices: 0, first_index: 0, base_vertex: 0, first_instance: 0 },
    };

    /// An object whose vertices lie from `min` to `max` before `transform` takes them to the world.
    pub fn new(
        min: Vec3,
        max: Vec3,
        transform: &DAffine3,
        range: DrawRange,
    ) -> Result<Self, ObjectError> {
        let Instance { x_axis, y_axis, z_axis, cell, .. } =
            Instance::new(transform, 0).ok_or(ObjectError::Transform)?;
        let corner = min.abs().max(max.abs()).as_dvec3();
        let reach = (transform.matrix3.abs() * corner).max(corner);
        if !min.cmple(max).all() || !corner.is_finite() || reach.max_element() > MAX_REACH {
            return Err(ObjectError::Bounds(min, max));
        }
        Ok(Self {
            x_axis,
            y_axis,
            z_axis,
            cell: cell.extend(0),
            center: min.midpoint(max).extend(0.0),
            half_extent: ((max - min) / 2.0).extend(0.0),
            range,
        })
    }
}

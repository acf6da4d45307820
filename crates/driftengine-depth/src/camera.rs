//! A pose and a lens.

use glam::{DMat4, DQuat, DVec3, DVec4};

use crate::{CameraError, Projection};

/// A point of view, anywhere in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// The eye.
    pub position: DVec3,
    /// From the camera's axes to the world's. The camera looks down its -Z, with +Y up.
    pub rotation: DQuat,
    /// The lens.
    pub projection: Projection,
}

impl Camera {
    /// A camera at `eye` that faces `target`, with the world's +Y up.
    ///
    /// Looking straight up or down, +X is to the right. If `target` gives no direction, the camera
    /// looks down -Z.
    pub fn looking_at(eye: DVec3, target: DVec3, projection: Projection) -> Self {
        let back = (eye - target).normalize_or(DVec3::Z);
        let right = DVec3::Y.cross(back).normalize_or(DVec3::X);
        let rotation = DQuat::from_rotation_axes(right, back.cross(right), back).normalize();
        Self { position: eye, rotation, projection }
    }

    /// The matrix to clip space from the world's axes centred on the camera, for a picture whose
    /// width over height is `aspect`.
    ///
    /// Subtract [`Camera::position`] from a point first: the matrix then keeps its precision as
    /// `f32`, however far out the camera is.
    pub fn clip_from_relative(&self, aspect: f64) -> Result<DMat4, CameraError> {
        if !self.position.is_finite() {
            return Err(CameraError::Position(self.position));
        }
        let unit = DVec4::from(self.rotation).try_normalize();
        let rotation = DQuat::from_vec4(unit.ok_or(CameraError::Rotation(self.rotation))?);
        Ok(self.projection.clip_from_view(aspect)? * DMat4::from_quat(rotation.conjugate()))
    }
}

//! Reversed-Z lenses.

use std::f64::consts::PI;

use glam::{DMat4, DQuat, DVec2, DVec3, dvec2, dvec4};

/// How view space, which looks down -Z with +Y up, maps to clip space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays meet at the eye.
    Perspective {
        /// The vertical field of view, in radians: between 0 and π.
        fov_y: f64,
        /// The distance to the near plane: above 0.
        near: f64,
        /// The distance to the far plane, which may be infinite.
        far: f64,
    },
    /// Rays are parallel.
    Orthographic {
        /// The whole height of the view.
        height: f64,
        /// The distance to the near plane, which may be negative.
        near: f64,
        /// The distance to the far plane.
        far: f64,
    },
    /// Any reversed-Z matrix to clip space from view space, used whatever the picture's shape.
    Custom(DMat4),
}

/// Why a camera cannot be used.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum CameraError {
    /// The position is not finite.
    #[error("the camera's position {0} is not finite")]
    Position(DVec3),
    /// The rotation is zero or not finite.
    #[error("the camera's rotation {0} is zero or not finite")]
    Rotation(DQuat),
    /// The aspect ratio is not positive and finite.
    #[error("the aspect ratio is {0}, and must be positive and finite")]
    Aspect(f64),
    /// The field of view is out of range.
    #[error("the field of view is {0} radians, and must be between 0 and pi")]
    FieldOfView(f64),
    /// The view has no area, or an infinite one.
    #[error("the view measures {0}, and both sides must be positive and finite")]
    Extent(DVec2),
    /// A perspective's planes are not `0 < near < far`.
    #[error("a perspective needs 0 < near < far, and has near {near} and far {far}")]
    PerspectivePlanes {
        /// The distance to the near plane.
        near: f64,
        /// The distance to the far plane.
        far: f64,
    },
    /// An orthographic view's planes are not finite and in order.
    #[error("an orthographic view needs finite near < far, and has near {near} and far {far}")]
    OrthographicPlanes {
        /// The distance to the near plane.
        near: f64,
        /// The distance to the far plane.
        far: f64,
    },
    /// As `f32`, the matrix is not finite or has no inverse.
    #[error("the projection matrix is singular, or not finite in 32-bit floats")]
    Degenerate,
    /// Depth does not fall with distance.
    #[error("the projection matrix is not reversed-Z; `convention::flip_matrix` converts one")]
    NotReversed,
}

impl Projection {
    /// A perspective with no far plane.
    pub fn perspective(fov_y: f64, near: f64) -> Self {
        Self::Perspective { fov_y, near, far: f64::INFINITY }
    }

    /// A perspective through the rectangle from `min` (left, bottom) to `max` (right, top) on the
    /// near plane. `far` may be infinite.
    pub fn perspective_off_centre(
        min: DVec2,
        max: DVec2,
        near: f64,
        far: f64,
    ) -> Result<Self, CameraError> {
        perspective(min, max, near, far).map(Self::Custom)
    }

    /// An orthographic view of the rectangle from `min` (left, bottom) to `max` (right, top).
    pub fn orthographic_off_centre(
        min: DVec2,
        max: DVec2,
        near: f64,
        far: f64,
    ) -> Result<Self, CameraError> {
        orthographic(min, max, near, far).map(Self::Custom)
    }

    /// The matrix, for a picture whose width over height is `aspect`.
    pub fn clip_from_view(&self, aspect: f64) -> Result<DMat4, CameraError> {
        if !(aspect > 0.0 && aspect.is_finite()) {
            return Err(CameraError::Aspect(aspect));
        }
        match *self {
            Self::Perspective { fov_y, near, far } => {
                if !(fov_y > 0.0 && fov_y < PI) {
                    return Err(CameraError::FieldOfView(fov_y));
                }
                let corner = dvec2(aspect, 1.0) * (fov_y / 2.0).tan() * near;
                perspective(-corner, corner, near, far)
            }
            Self::Orthographic { height, near, far } => {
                let corner = dvec2(aspect, 1.0) * height / 2.0;
                orthographic(-corner, corner, near, far)
            }
            Self::Custom(matrix) => checked(matrix),
        }
    }

    /// How far along the view axis a point of this `depth` is. With no far plane, 0 gives infinity.
    ///
    /// Under a custom matrix with a slanted near plane, this holds only on the axis itself.
    pub fn distance(&self, depth: f64) -> f64 {
        match *self {
            Self::Perspective { near, far, .. } => near / (depth + (1.0 - depth) * near / far),
            Self::Orthographic { near, far, .. } => depth * near + (1.0 - depth) * far,
            Self::Custom(DMat4 { z_axis, w_axis, .. }) => {
                (w_axis.z - depth * w_axis.w) / (z_axis.z - depth * z_axis.w)
            }
        }
    }
}

fn perspective(min: DVec2, max: DVec2, near: f64, far: f64) -> Result<DMat4, CameraError> {
    if !(near > 0.0 && far > near) {
        return Err(CameraError::PerspectivePlanes { near, far });
    }
    let extent = extent(min, max)?;
    let (scale, centre) = (2.0 * near / extent, (min + max) / extent);
    // In this form an infinite `far` needs no case of its own.
    let bias = near / (far - near);
    checked(DMat4::from_cols(
        dvec4(scale.x, 0.0, 0.0, 0.0),
        dvec4(0.0, scale.y, 0.0, 0.0),
        dvec4(centre.x, centre.y, bias, -1.0),
        dvec4(0.0, 0.0, near * (1.0 + bias), 0.0),
    ))
}

fn orthographic(min: DVec2, max: DVec2, near: f64, far: f64) -> Result<DMat4, CameraError> {
    let range = far - near;
    if !(range > 0.0 && range.is_finite()) {
        return Err(CameraError::OrthographicPlanes { near, far });
    }
    let extent = extent(min, max)?;
    let (scale, centre) = (2.0 / extent, (min + max) / extent);
    checked(DMat4::from_cols(
        dvec4(scale.x, 0.0, 0.0, 0.0),
        dvec4(0.0, scale.y, 0.0, 0.0),
        dvec4(0.0, 0.0, 1.0 / range, 0.0),
        dvec4(-centre.x, -centre.y, far / range, 1.0),
    ))
}

fn extent(min: DVec2, max: DVec2) -> Result<DVec2, CameraError> {
    let extent = max - min;
    let has_area = extent.is_finite() && extent.min_element() > 0.0;
    if has_area { Ok(extent) } else { Err(CameraError::Extent(extent)) }
}

fn checked(matrix: DMat4) -> Result<DMat4, CameraError> {
    let on_gpu = matrix.as_mat4().as_dmat4();
    if !on_gpu.is_finite() || on_gpu.determinant() == 0.0 {
        return Err(CameraError::Degenerate);
    }
    // The sign of the derivative of z / w along the view axis.
    let slope = matrix.w_axis.z * matrix.z_axis.w - matrix.z_axis.z * matrix.w_axis.w;
    if slope < 0.0 { Ok(matrix) } else { Err(CameraError::NotReversed) }
}

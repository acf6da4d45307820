//! Cameras as files describe them.

use glam::DAffine3;

/// A camera that looks down its node's -Z, with +Y up.
#[derive(Clone, Debug, PartialEq)]
pub struct Camera {
    /// Empty when the file gives none.
    pub name: String,
    /// How it sees.
    pub projection: Projection,
}

/// A camera's lens. The picture's own shape gives the width.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Projection {
    /// Rays meet at the eye.
    Perspective {
        /// The vertical field of view, in radians.
        fov_y: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane, if there is one.
        far: Option<f32>,
    },
    /// Rays are parallel.
    Orthographic {
        /// The whole height of the view.
        height: f32,
        /// The distance to the near plane.
        near: f32,
        /// The distance to the far plane.
        far: f32,
    },
}

/// A camera in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlacedCamera {
    /// The index of the node that holds it.
    pub node: usize,
    /// Its index in [`Model::cameras`](crate::Model::cameras).
    pub camera: usize,
    /// That camera's lens.
    pub projection: Projection,
    /// From the camera to the world. It includes the scale of the node and its ancestors.
    pub transform: DAffine3,
}

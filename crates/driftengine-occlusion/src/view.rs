//! The camera of a frame.
//!
//! *Screen* space is homogeneous. After dividing by w, x and y count texels from the top left, and
//! z is reversed depth.

use driftengine_depth::convention::flip_matrix;
use glam::{DMat4, DVec3, DVec4, Mat4, UVec2, Vec4, dvec3};

use crate::{Aabb, OcclusionError, footprint::LaneView};

/// How far from the world's origin an occluder may reach. Past it, even `f64` cannot say
/// accurately where a huge face passes the camera.
pub const MAX_COORDINATE: f64 = 1e9;

/// Inverting an affine matrix can leave its last row about this far from `(0, 0, 0, 1)`.
const AFFINE_TOLERANCE: f32 = 1e-5;

/// Which way a projection's depth runs. Either way it lies in 0..1, as in wgpu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DepthConvention {
    /// 1 at the near plane, 0 at the far plane or at infinity.
    Reversed,
    /// 0 at the near plane, 1 at the far plane or at infinity.
    Conventional,
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    pub screen_from_world: DMat4,
    pub lanes: LaneView,
    handedness: f64,
}

/// An occluder as the camera sees it.
pub(crate) struct Placement {
    pub screen_from_local: DMat4,
    /// The corners of its bounds, in screen space.
    pub corners: [DVec4; 8],
    /// The sign, in screen space, of the area of a triangle that shows its front.
    pub front: f64,
}

impl View {
    pub fn new(
        clip_from_world: Mat4,
        convention: DepthConvention,
        size: UVec2,
    ) -> Result<Self, OcclusionError> {
        let reversed = match convention {
            DepthConvention::Reversed => clip_from_world.as_dmat4(),
            DepthConvention::Conventional => flip_matrix(clip_from_world.as_dmat4()),
        };
        let determinant = reversed.determinant();
        if !determinant.is_normal() {
            return Err(OcclusionError::ViewProjection);
        }
        let half = size.as_dvec2() / 2.0;
        let screen_from_world = DMat4::from_translation(half.extend(0.0))
            * DMat4::from_scale(dvec3(half.x, -half.y, 1.0))
            * reversed;
        let lanes = LaneView::new(screen_from_world.as_mat4(), size);
        // Turning y downwards is a mirroring.
        Ok(Self { screen_from_world, lanes, handedness: -determinant.signum() })
    }

    /// Checks an occluder and places it. `None` if it is plainly outside the frustum.
    pub fn place(
        &self,
        model: Mat4,
        bounds: Aabb,
        size: UVec2,
    ) -> Result<Option<Placement>, OcclusionError> {
        if !(model.is_finite() && model.row(3).abs_diff_eq(Vec4::W, AFFINE_TOLERANCE)) {
            return Err(OcclusionError::Model);
        }
        if !bounds.is_valid() {
            return Err(OcclusionError::Bounds(bounds));
        }
        let model = model.as_dmat4();
        let extent = bounds.min.abs().max(bounds.max.abs()).as_dvec3().extend(1.0);
        if (model.abs() * extent).max_element() > MAX_COORDINATE {
            return Err(OcclusionError::TooFar);
        }

        let screen_from_local = self.screen_from_world * model;
        let corners = bounds.corners(&screen_from_local);
        let limit = size.as_dvec2().extend(1.0);
        let outside = corners.iter().fold(u32::MAX, |sides, corner| {
            let below = corner.truncate().cmplt(DVec3::ZERO).bitmask();
            let above = corner.truncate().cmpgt(limit * corner.w).bitmask();
            sides & (below | above << 3)
        });
        Ok((outside == 0).then(|| {
            let front = if model.determinant() < 0.0 { -self.handedness } else { self.handedness };
            Placement { screen_from_local, corners, front }
        }))
    }
}

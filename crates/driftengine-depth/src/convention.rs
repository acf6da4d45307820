//! Reversed Z: 1 at the near plane, 0 at the far plane or at infinity.
//!
//! Floats are densest near 0 and perspective crowds distant depths together, so this way round
//! the two cancel. A *conventional* map has 0 at the near plane.

use glam::DMat4;

/// The depth of the near plane.
pub const NEAR: f32 = 1.0;

/// The depth of the far plane, or of infinity.
pub const FAR: f32 = 0.0;

/// What a depth buffer is cleared to.
pub const CLEAR: f32 = FAR;

/// The depth test that keeps the nearer fragment. It is [`is_nearer`].
#[cfg(feature = "wgpu")]
pub const COMPARE: wgpu::CompareFunction = wgpu::CompareFunction::Greater;

/// Whether `depth` is strictly nearer than `other`.
pub fn is_nearer(depth: f32, other: f32) -> bool {
    depth > other
}

/// The nearer of two depths.
pub fn nearer(a: f32, b: f32) -> f32 {
    a.max(b)
}

/// The farther of two depths.
pub fn farther(a: f32, b: f32) -> f32 {
    a.min(b)
}

/// Turns a conventional depth into a reversed one, or back.
pub fn flip_depth(depth: f32) -> f32 {
    1.0 - depth
}

/// Turns a conventional projection or view-projection, with depth in 0..1, into a reversed one,
/// or back. Its depths are the [`flip_depth`] of the original's.
pub fn flip_matrix(clip_from_any: DMat4) -> DMat4 {
    let mut flipped = clip_from_any;
    for index in 0..4 {
        let column = flipped.col_mut(index);
        column.z = column.w - column.z;
    }
    flipped
}

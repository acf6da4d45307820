//! The maps, as the lookup reads them.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, UVec2};

/// The most maps, over all lights.
pub const MAX_MAPS: u32 = driftengine_cull::view::MAX_VIEWS;
/// A point light's maps look along +X, -X, +Y, -Y, +Z and -Z.
pub const CUBE_FACES: u32 = 6;

/// One square of the buffer of depths.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ShadowMap {
    /// From the camera's relative space to the map's texels and depth.
    pub screen_from_relative: Mat4,
    /// Its first texel in the buffer.
    pub origin: UVec2,
    /// Its width and height.
    pub side: f32,
    /// A texel's width in the world, for each unit of w.
    pub texel: f32,
    /// For a cascade, the texels at its edge over which the next one takes over. Otherwise 0.
    pub band: f32,
    /// The texels by which a receiver is lifted off its surface.
    pub lift: f32,
    /// The buffer's width.
    pub pitch: u32,
    /// Unused.
    pub padding: u32,
}

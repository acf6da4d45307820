//! What metering and resolving share. The twin of `post/layout.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec4};

/// The side of a workgroup, in pixels.
pub const POST_TILE: u32 = 16;

/// A [`Plan`](crate::Plan) as the kernels read it.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct PostFrame {
    /// Linear colour and straight opacity.
    pub background: Vec4,
    /// Multiplies radiance.
    pub exposure: f32,
    /// 1 if the metered stops apply as well.
    pub automatic: u32,
    /// How far the metered stops move towards this frame's, from 0 to 1.
    pub adaptation: f32,
    /// The samples that a still already has.
    pub earlier_samples: u32,
    /// How far the picture moves towards the mean of a still's samples, from 0 to 1.
    pub fade: f32,
    /// If this frame cuts a still short, the share of the last picture that predates the still.
    pub lingering: f32,
    /// Unused.
    pub padding: [u32; 2],
}

/// Automatic exposure's state, before compensation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Stops {
    /// What new samples are exposed by.
    pub chosen: f32,
    /// What the picture showed when that was chosen.
    pub before: f32,
}

/// One pixel of the three input textures, for the CPU twin.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// Radiance premultiplied by coverage.
    pub color: Vec4,
    /// Reversed Z, and 0 for nothing.
    pub depth: f32,
    /// Pixels from the point's unjittered place to where it was in the last frame.
    pub motion: Vec2,
}

//! Which instance is at a pixel. The twin of `shade/identify.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::UVec2;

use crate::CpuShade;

/// The nearest surface at a pixel, blended or not.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Picked {
    /// The pixel.
    pub pixel: UVec2,
    /// The instance's slot plus one, or 0 if nothing is there.
    pub owner: u32,
    /// The instance's id, or 0.
    pub id: u32,
    /// Reversed Z.
    pub depth: f32,
    /// Unused.
    pub padding: u32,
}

impl CpuShade<'_> {
    /// What is at each pixel.
    pub fn identify(&self) -> Vec<Picked> {
        self.each_pixel(|pixel, layers, solid| {
            let nothing = Picked { pixel: pixel.as_uvec2(), ..Picked::default() };
            let seen = layers.first().copied().unwrap_or(solid);
            if seen.depth == 0.0 {
                return nothing;
            }
            let instance = self.labels[seen.label() as usize].instance;
            Picked {
                owner: instance + 1,
                id: self.scene.looks[instance as usize].id,
                depth: seen.depth,
                ..nothing
            }
        })
    }
}

//! What only shading reads of an instance. The twin of `scene/records.wgsl`.

use bytemuck::{Pod, Zeroable};
use glam::Vec4;
use half::f16;

/// An instance's id and tint, and when it last moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct InstanceLook {
    /// The caller's number for it.
    pub id: u32,
    /// The number of the last upload that moved it, or 0. To a viewport that last drew an earlier
    /// upload, the instance was where its previous record says.
    pub moved_at: u32,
    /// The bits of four half floats.
    pub tint: [u16; 4],
}

impl InstanceLook {
    pub(crate) fn new(id: u32) -> Self {
        Self { id, moved_at: 0, tint: [f16::ONE.to_bits(); 4] }
    }

    /// What multiplies its base colour and alpha.
    pub fn tint(&self) -> Vec4 {
        Vec4::from(self.tint.map(|bits| f16::from_bits(bits).to_f32()))
    }

    pub(crate) fn set_tint(&mut self, tint: Vec4) {
        let tint = tint.clamp(Vec4::ZERO, Vec4::splat(f16::MAX.to_f32()).with_w(1.0));
        self.tint = tint.to_array().map(|channel| f16::from_f32(channel).to_bits());
    }
}

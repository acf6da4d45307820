//! Which objects a phase draws. The twin of `cull/draws.wgsl`.

use driftengine_depth::Pyramid;
use glam::{Mat3, Vec3};

use super::Object;
use crate::{
    Phase, View,
    bounds::{OrientedBox, Seen},
};

/// The slots of the objects that a phase draws or holds back, in rising order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DrawSelection {
    /// Those to draw.
    pub drawn: Vec<u32>,
    /// Those in the frustum that the pyramid hides.
    pub hidden: Vec<u32>,
}

impl DrawSelection {
    /// The early phase, given the last frame's pyramid. A view without occlusion never reads it.
    pub fn early(view: &View, objects: &[Object], pyramid: &Pyramid) -> Self {
        Self::of(0..objects.len() as u32, view, objects, pyramid, Phase::Early)
    }

    /// The late phase after this early one, given this frame's pyramid.
    #[must_use]
    pub fn late(&self, view: &View, objects: &[Object], pyramid: &Pyramid) -> Self {
        Self::of(self.hidden.iter().copied(), view, objects, pyramid, Phase::Late)
    }

    fn of(
        slots: impl Iterator<Item = u32>,
        view: &View,
        objects: &[Object],
        pyramid: &Pyramid,
        phase: Phase,
    ) -> Self {
        let mut selection = Self::default();
        for slot in slots {
            let object = objects.get(slot as usize).unwrap_or(&Object::VACANT);
            match test_object(view, object, pyramid, phase) {
                Seen::Visible => selection.drawn.push(slot),
                Seen::Hidden => selection.hidden.push(slot),
                Seen::Outside => {}
            }
        }
        selection
    }
}

fn test_object(view: &View, object: &Object, pyramid: &Pyramid, phase: Phase) -> Seen {
    let Object { x_axis, y_axis, z_axis, cell, center, half_extent, range } = *object;
    if range.indices == 0 {
        return Seen::Outside;
    }
    let axes = Mat3::from_cols(x_axis.truncate(), y_axis.truncate(), z_axis.truncate());
    let offset = Vec3::new(x_axis.w, y_axis.w, z_axis.w);
    let translation = view.relative_position(cell.truncate(), offset);
    let bounds = OrientedBox::new(axes, translation, center.truncate(), half_extent.truncate());
    bounds.test(view, pyramid, phase)
}

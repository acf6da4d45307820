//! The box around all instances, measured again only where they changed.

use std::sync::PoisonError;

use driftengine_cull::instance::{Instance, Shape};
use driftengine_depth::CELL_SIZE;
use driftengine_model::Bounds;
use glam::{DMat3, DVec3};

use crate::{Scene, arena::Key};

/// Slots to a block, and blocks to one of the level above.
const FAN: usize = 64;

#[derive(Clone, Copy, Debug, Default)]
struct Extent {
    bounds: Option<Bounds>,
    radii: f64,
    instances: u32,
}

impl Extent {
    fn of(instance: &Instance, shape: &Shape) -> Self {
        let [x, y, z] = [instance.x_axis, instance.y_axis, instance.z_axis].map(|of| of.as_dvec4());
        let origin = instance.cell.as_dvec3() * f64::from(CELL_SIZE) + DVec3::new(x.w, y.w, z.w);
        let axes = DMat3::from_cols(x.truncate(), y.truncate(), z.truncate());
        let center = origin + axes * shape.box_center.as_dvec3();
        let half = shape.half_extent.as_dvec3();
        let reach = axes.abs() * half;
        let scales = DVec3::new(axes.x_axis.length(), axes.y_axis.length(), axes.z_axis.length());
        let bounds = Some(Bounds { min: center - reach, max: center + reach });
        Self { bounds, radii: (scales * half).length(), instances: 1 }
    }

    fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.into_iter().chain(other.bounds).reduce(Bounds::union),
            radii: self.radii + other.radii,
            instances: self.instances + other.instances,
        }
    }
}

/// A tree over the slots, lowest level first. A block is `None` when a slot under it has changed.
#[derive(Debug, Default)]
pub(crate) struct Extents([Vec<Option<Extent>>; 4]);

impl Extents {
    #[inline]
    fn invalidate(&mut self, slot: u32) {
        let mut block = slot as usize;
        // Then so are all the blocks above it.
        if let Some(None) = self.0[0].get(block / FAN) {
            return;
        }
        for level in &mut self.0 {
            block /= FAN;
            level.resize(level.len().max(block + 1), None);
            level[block] = None;
        }
    }

    fn measure(&mut self, level: usize, block: usize, slot: &impl Fn(u32) -> Extent) -> Extent {
        let Some(&known) = self.0[level].get(block) else { return Extent::default() };
        let extent = known.unwrap_or_else(|| {
            let part = |part| match level {
                0 => slot(part as u32),
                _ => self.measure(level - 1, part, slot),
            };
            (block * FAN..(block + 1) * FAN).map(part).fold(Extent::default(), Extent::union)
        });
        *self.0[level][block].insert(extent)
    }
}

impl Scene {
    /// The world box around every shown instance's box, or `None` if nothing is drawn.
    pub fn bounds(&self) -> Option<Bounds> {
        self.extent().bounds
    }

    /// The mean over instances of half the diagonal of their boxes, or 0 if nothing is drawn.
    pub fn mean_instance_radius(&self) -> f32 {
        let Extent { radii, instances, .. } = self.extent();
        (radii / f64::from(instances.max(1))) as f32
    }

    /// Forgets the extents of all instances of `shapes`.
    pub(crate) fn invalidate_extents_of(&mut self, shapes: &[Key]) {
        let Some(last) = shapes.iter().map(|shape| shape.index).max() else { return };
        let mut listed = vec![false; last as usize + 1];
        shapes.iter().for_each(|shape| listed[shape.index as usize] = true);
        let extents = self.extents.get_mut().unwrap_or_else(PoisonError::into_inner);
        for (instance, shape) in self.instances.iter() {
            if listed.get(shape.index as usize) == Some(&true) {
                extents.invalidate(instance.index);
            }
        }
    }

    #[inline]
    pub(crate) fn invalidate_extent(&mut self, slot: u32) {
        self.extents.get_mut().unwrap_or_else(PoisonError::into_inner).invalidate(slot);
    }

    fn extent(&self) -> Extent {
        let slot = |slot: u32| {
            let shown = self.instances.at(slot).filter(|_| self.table.is_visible(slot));
            let shape = shown.and_then(|&key| self.shapes[key].shape.as_ref());
            let extent = shape.map(|shape| Extent::of(&self.table.records[slot as usize], shape));
            extent.unwrap_or_default()
        };
        let mut extents = self.extents.lock().unwrap_or_else(PoisonError::into_inner);
        let top = extents.0.len() - 1;
        extents.measure(top, 0, &slot)
    }
}

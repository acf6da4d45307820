//! A picture of the GI's distance field. The twin of `shade/field.wgsl`.

use driftengine_gi::{
    Field, FieldMarch, Outcome, cast::ENDLESS, layout::MAX_CASCADES, march::CASCADE_MARGIN,
};
use glam::{Vec2, Vec3, Vec4};

use crate::{CpuShade, inspect::heat_color};

/// The most steps from the camera.
pub const FIELD_VIEW_STEPS: u32 = 256;

impl CpuShade<'_> {
    pub(crate) fn field_color(&self, field: &Field<'_>, pixel: Vec2) -> Vec4 {
        let frame = field.frame;
        let near = frame.relative_from_pixels.project_point3(pixel.extend(1.0));
        let (heading, tolerance) = (-frame.eye_direction(near), frame.cascades[0].voxel / 16.0);
        let march = FieldMarch { steps: FIELD_VIEW_STEPS, reach: ENDLESS, cone: 0.0, tolerance };
        let hit = field.trace(near, Vec3::ZERO, heading, &march).ok();
        let Some(hit) = hit.filter(|hit| hit.outcome != Outcome::Escaped) else {
            return Vec4::W * self.shading.background.w;
        };
        if !self.format.for_display() {
            return Vec3::splat(self.shading.forward.dot(hit.position)).extend(1.0);
        }
        let index =
            field.cascade_at(hit.position, CASCADE_MARGIN).unwrap_or(frame.cascades().len() - 1);
        // The slope is taken over whole voxels, which hides their ripple.
        let voxel = frame.cascades[index].voxel;
        let ways = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
        let slope: Vec3 =
            ways.map(|way| way * field.distance(hit.position + (way - heading) * voxel)).sum();
        let normal = slope.normalize_or(-heading);
        let brightness = 0.45 + 0.3 * normal.y - 0.25 * normal.dot(heading);
        (heat_color(0.1 + index as f32 / MAX_CASCADES as f32).lerp(Vec3::ONE, 0.7) * brightness)
            .extend(1.0)
    }
}

//! An exact ray caster in `f64`, which shares nothing with the rasteriser.

use driftengine_occlusion::{DepthConvention, Sides};
use glam::{DMat4, DVec3};

use crate::scenes::Scene;

pub struct RayCaster {
    clip_from_world: DMat4,
    world_from_clip: DMat4,
    convention: DepthConvention,
    /// In world space, counter-clockwise from the front.
    triangles: Vec<([DVec3; 3], Sides)>,
}

impl RayCaster {
    pub fn new(scene: &Scene) -> Self {
        let mut triangles = Vec::new();
        for occluder in &scene.occluders {
            let model = occluder.model.as_dmat4();
            for triple in occluder.indices.as_chunks::<3>().0 {
                let mut corners = triple
                    .map(|i| model.transform_point3(occluder.positions[i as usize].as_dvec3()));
                if model.determinant() < 0.0 {
                    corners.reverse();
                }
                triangles.push((corners, occluder.sides));
            }
        }
        let clip_from_world = scene.camera.as_dmat4();
        let world_from_clip = clip_from_world.inverse();
        Self { clip_from_world, world_from_clip, convention: scene.convention, triangles }
    }

    /// Whether `point` is on the frame, and the ray to it from the near plane hits a surface first.
    pub fn hides(&self, point: DVec3) -> bool {
        let clip = self.clip_from_world * point.extend(1.0);
        let (near, is_beyond) = match self.convention {
            DepthConvention::Reversed => (1.0, clip.z < clip.w),
            DepthConvention::Conventional => (0.0, clip.z > 0.0),
        };
        let origin = self.world_from_clip.project_point3((clip.truncate() / clip.w).with_z(near));
        let is_on_frame = clip.x.abs() <= clip.w && clip.y.abs() <= clip.w;
        is_beyond && is_on_frame && self.triangles.iter().any(|it| blocks(it, origin, point))
    }
}

fn blocks(&([a, b, c], sides): &([DVec3; 3], Sides), origin: DVec3, end: DVec3) -> bool {
    let normal = (b - a).cross(c - a);
    let (before, after) = (normal.dot(origin - a), normal.dot(end - a));
    if before * after >= 0.0 || (sides == Sides::Front && before < 0.0) {
        return false;
    }
    // Swapping an edge's ends negates this exactly, so no ray slips between two triangles.
    let side = |from: DVec3, to: DVec3| (from - origin).cross(to - origin).dot(end - origin);
    [side(a, b), side(b, c), side(c, a)].iter().all(|side| side * before <= 0.0)
}

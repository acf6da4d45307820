//! From a pixel of the visibility buffer to the surface there. The twin of `shade/surface.wgsl`.

use driftengine_cluster::ClusterRef;
use driftengine_cull::{
    View,
    instance::{MATERIAL_ADDRESS, Placed, SceneData, TWO_SIDED},
    view::to_screen,
};
use driftengine_lighting::Reflectance;
use driftengine_scene::material::record::MaterialRecord;
use glam::{Mat3, Vec2, Vec3, Vec4Swizzles};

/// A point of a triangle, ready to be lit.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// In world space, on the side that is seen.
    pub normal: Vec3,
    /// The direction to the eye.
    pub to_eye: Vec3,
    /// How it reflects.
    pub reflectance: Reflectance,
    /// The radiance that it emits.
    pub emissive: Vec3,
}

/// A point across the line of sight through `pixel`: zero on it, and linear in the point.
fn off_sight(view: &View, point: Vec3, pixel: Vec2) -> Vec2 {
    let screen = to_screen(&view.screen_from_relative, point);
    pixel.mul_add(Vec2::splat(-screen.w), screen.xy())
}

impl Surface {
    /// The point of a cluster's `triangle` that is seen at `pixel`.
    pub fn at(
        view: &View,
        scene: SceneData<'_>,
        pixel: Vec2,
        placed: &Placed,
        cluster: &ClusterRef<'_>,
        triangle: u32,
    ) -> Self {
        let corners = cluster.triangle(triangle);
        let gather = |attribute: &dyn Fn(u32) -> Vec3| {
            let [a, b, c] = corners.map(attribute);
            Mat3::from_cols(a, b, c)
        };
        let points = gather(&|corner| placed.point(cluster.position(corner)));
        let [a, b, c] = [0, 1, 2].map(|corner| off_sight(view, points.col(corner), pixel));
        let areas = Vec3::new(b.perp_dot(c), c.perp_dot(a), a.perp_dot(b));
        let clockwise = areas.element_sum() > 0.0;
        // Snapping can give a triangle a pixel that is just outside it.
        let inside = if clockwise { areas } else { -areas }.max(Vec3::splat(1e-30));
        let weights = inside / inside.element_sum();

        let material_word = scene.material(placed, &cluster.header);
        let material: MaterialRecord = scene.load(material_word & MATERIAL_ADDRESS);
        let to_eye = (view.eye.xyz() - points * weights * view.eye.w).normalize_or(Vec3::Z);
        let normals = gather(&|corner| cluster.normal(corner));
        let back =
            material_word >= TWO_SIDED && clockwise != (placed.mirrored != (view.mirrored != 0));
        let outward = placed.cofactors(placed.scale()) * (normals * weights);
        let color = gather(&|corner| cluster.color(corner).xyz()) * weights;
        Self {
            normal: if back { -outward } else { outward }.normalize_or(to_eye),
            to_eye,
            reflectance: Reflectance::new(
                material.base_color * color,
                material.metalness,
                material.roughness,
            ),
            emissive: material.emissive,
        }
    }
}

//! From a pixel of the visibility buffer to the surface there. The twin of `shade/surface.wgsl`.

use std::ops::{Add, Mul};

use driftengine_cluster::{
    ClusterRef,
    layout::{FLAT_NORMALS, NORMAL_GIVEN, PoseHeader, TURNS_NORMALS},
    posed_direction,
};
use driftengine_cull::instance::{MATERIAL_ADDRESS, Shape, TWO_SIDED};
use driftengine_material::{MaterialSurface, SurfacePoint};
use driftengine_raster::{
    Pixel,
    interpolate::{corner_areas, corner_weights, triangle_points},
};
use driftengine_shadow::lookup::Receiver;
use glam::{Vec2, Vec3, Vec4Swizzles};

use crate::CpuShade;

/// The cosine within which a vertex normal counts as smoothing its triangle.
pub const SMOOTH_COSINE: f32 = 0.8;

/// A point of a triangle, ready to be lit.
#[derive(Clone, Copy, Debug)]
pub struct Surface {
    /// Its material there.
    pub material: MaterialSurface,
    /// Its place, for shadows.
    pub receiver: Receiver,
    /// The smooth normal, on the side that is seen.
    pub unbumped: Vec3,
    /// The direction to the eye.
    pub to_eye: Vec3,
    /// The share of sunlight that it receives.
    pub sun_share: f32,
}

fn mixed<T: Add<Output = T> + Mul<f32, Output = T>>([a, b, c]: [T; 3], weights: Vec3) -> T {
    a * weights.x + b * weights.y + c * weights.z
}

/// The height above a point of a triangle of the curved surface that its normals imply.
fn bulge(local: [Vec3; 3], normals: [Vec3; 3], weights: Vec3, face: Vec3) -> f32 {
    let point = mixed(local, weights);
    let heights = [0, 1, 2].map(|corner| (local[corner] - point).dot(normals[corner]));
    if normals.iter().all(|normal| normal.dot(face) > SMOOTH_COSINE) {
        mixed(heights, weights)
    } else {
        0.0
    }
}

/// A normal keeps its angle to the face, and leans the same way among the edges.
fn turned_normal(normal: Vec3, rest: [Vec3; 2], posed: [Vec3; 2], face: Vec3) -> Vec3 {
    let rest_face = posed_direction(rest[0].cross(rest[1]), normal);
    let lean = rest_face.cross(normal);
    let along = posed[0] * lean.dot(rest[1]) - posed[1] * lean.dot(rest[0]);
    face * normal.dot(rest_face) + posed_direction(along, Vec3::ZERO) * lean.length()
}

impl CpuShade<'_> {
    /// The `normals` of a triangle with [`TURNS_NORMALS`], whose posed `edges` span `face`.
    fn turned_normals(
        &self,
        cluster: &ClusterRef<'_>,
        corners: [u32; 3],
        pose: u32,
        normals: [Vec3; 3],
        edges: [Vec3; 2],
        face: Vec3,
    ) -> [Vec3; 3] {
        let header: PoseHeader = self.scene.data().load(pose);
        let first = cluster.position(corners[0]);
        let rest = [1, 2].map(|corner| cluster.position(corners[corner]) - first);
        let is_given =
            |row: u32| self.scene.pool[(header.tables + row) as usize][3] & NORMAL_GIVEN != 0;
        std::array::from_fn(|corner| {
            let vertex = corners[corner];
            if header.is_dynamic != 0 && cluster.row(vertex).is_some_and(is_given) {
                normals[corner]
            } else if cluster.header.format & FLAT_NORMALS != 0 {
                face
            } else {
                turned_normal(cluster.normal(vertex), rest, edges, face)
            }
        })
    }

    /// The point of the triangle `seen` that is at `pixel`.
    pub fn surface_at(&self, pixel: Vec2, seen: Pixel) -> Surface {
        let (view, scene, label) = (self.view, self.scene, self.labels[seen.label() as usize]);
        let placed = scene.data().place(view, label.instance);
        let cluster = ClusterRef::new(&scene.pool, label.cluster);
        let corners = cluster.triangle(seen.triangle());
        let stance = scene.data().present_stance(label.instance);
        let vertices = corners.map(|corner| stance.vertex(&cluster, corner));
        let (local, mut normals) = (vertices.map(|at| at.position), vertices.map(|at| at.normal));
        // Patterns follow the rest pose, so that they stay on a surface that deforms.
        let rest = corners.map(|corner| cluster.position(corner));
        let points = triangle_points(&placed, &stance, &cluster, corners);
        let all_weights = corner_weights(&corner_areas(view, &points, pixel), Vec2::ZERO);
        let (dx, dy, weights) = (all_weights.x_axis, all_weights.y_axis, all_weights.z_axis);
        let position = points * weights;
        let to_eye = (view.eye.xyz() - position * view.eye.w).normalize_or(Vec3::Z);
        let cofactors = placed.cofactors(placed.scale());
        // Changes come from edges, since the corners themselves may be large and nearly equal.
        let edges = local.map(|corner| corner - local[0]);
        let local_face = edges[1].cross(edges[2]).normalize_or(normals[0]);
        if cluster.header.format & TURNS_NORMALS != 0 {
            let Shape { pose, .. } = scene.data().load(placed.shape);
            let edges = [edges[1], edges[2]];
            normals = self.turned_normals(&cluster, corners, pose, normals, edges, local_face);
        }
        let face = (cofactors * local_face).normalize_or(to_eye);
        let material = scene.data().material(&placed, &cluster.header);

        let uvs = corners.map(|corner| cluster.uvs(corner));
        let uv_edges = uvs.map(|uv| uv - uvs[0]);
        let tangent = mixed(vertices.map(|at| at.tangent), weights);
        let handedness = if (tangent.w < 0.0) == placed.mirrored { 1.0 } else { -1.0 };
        let details = corners.map(|corner| cluster.details(corner));
        let glow = mixed(details.map(|own| own.glow), weights);
        let finish = mixed(details.map(|own| own.finish), weights);
        let channels = mixed(details.map(|own| own.channels), weights);
        let color = mixed(corners.map(|corner| cluster.color(corner)), weights);
        let point = SurfacePoint {
            uv: uvs[0] + mixed(uv_edges, weights),
            uv_dx: mixed(uv_edges, dx),
            uv_dy: mixed(uv_edges, dy),
            color: color.with_w(color.w * channels.z),
            tint: scene.looks[label.instance as usize].tint(),
            tangent: (placed.axes * tangent.xyz()).normalize_or_zero().extend(handedness),
            normal: (cofactors * mixed(normals, weights)).normalize_or(face),
            position_dx: placed.axes * mixed(edges, dx),
            position_dy: placed.axes * mixed(edges, dy),
            local: mixed(rest, weights),
            local_dx: mixed(rest.map(|corner| corner - rest[0]), dx),
            local_dy: mixed(rest.map(|corner| corner - rest[0]), dy),
            emissive_color: glow.xyz(),
            emissive: glow.w,
            specular: finish.x,
            roughness: finish.y,
            grain: finish.z,
            relief: finish.w,
            back: material >= TWO_SIDED && face.dot(to_eye) < 0.0,
        };

        let side = if point.back { -1.0 } else { 1.0 };
        Surface {
            material: scene.materials().material_surface(material & MATERIAL_ADDRESS, &point),
            receiver: Receiver {
                point: position,
                normal: face * side,
                error: scene.data().own_error(&placed, &cluster.header) * placed.scale(),
                bulge: (side * bulge(local, normals, weights, local_face)).max(0.0)
                    * placed.scale(),
            },
            unbumped: point.normal * side,
            to_eye,
            sun_share: channels.y,
        }
    }
}

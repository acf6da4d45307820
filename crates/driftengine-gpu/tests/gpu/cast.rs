//! A ray cast of a model's source triangles in `f64`, which shares no code with the renderer.

use std::f64::consts::FRAC_PI_4;

use driftengine_gpu::{Camera, Projection, model::Model};
use glam::{DVec2, DVec3, UVec2};

use crate::stage::{Picture, pixels};

/// Covers a vertex's snapping to 1/256 of a pixel, and its quantising by the baker.
pub const ROUNDING_PIXELS: f64 = 1.0 / 64.0;
/// A step in depth of this many pixel widths is a silhouette.
const SILHOUETTE_STEP: f64 = 6.0;

/// The triangles of a model as a camera sees them.
pub struct Caster {
    /// In the camera's axes.
    triangles: Vec<[DVec3; 3]>,
    camera: Camera,
    size: UVec2,
    /// A pixel's width: at unit distance, if the camera has perspective.
    pitch: f64,
    is_perspective: bool,
}

impl Caster {
    pub fn new(model: &Model, camera: &Camera, size: UVec2) -> Self {
        let mut triangles = Vec::new();
        for placement in model.instances() {
            let mesh = &model.meshes[placement.mesh].mesh;
            let seen = |at: u32| {
                let point =
                    placement.transform.transform_point3(mesh.positions[at as usize].into());
                camera.rotation.inverse() * (point - camera.position)
            };
            triangles.extend(mesh.indices.as_chunks().0.iter().map(|corners| corners.map(seen)));
        }
        let (height, is_perspective) = match camera.projection {
            Projection::Perspective { fov_y, .. } => (2.0 * (fov_y / 2.0).tan(), true),
            Projection::Orthographic { height, .. } => (height, false),
            Projection::Custom(_) => panic!("a custom lens has no rays of its own"),
        };
        Self { triangles, camera: *camera, size, pitch: height / f64::from(size.y), is_perspective }
    }

    /// The start and direction of the ray through a place on the screen.
    fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let across =
            (pixel + 0.5 - self.size.as_dvec2() / 2.0) * DVec2::new(self.pitch, -self.pitch);
        if self.is_perspective {
            (DVec3::ZERO, across.extend(-1.0))
        } else {
            (across.extend(0.0), DVec3::NEG_Z)
        }
    }

    fn pixel_width(&self, distance: f64) -> f64 {
        if self.is_perspective { self.pitch * distance } else { self.pitch }
    }

    /// The point of the world at a distance along the view axis, on a pixel's ray.
    pub fn point(&self, pixel: UVec2, distance: f64) -> DVec3 {
        self.point_at(pixel.as_dvec2(), distance)
    }

    /// The same, for any place on the screen.
    pub fn point_at(&self, place: DVec2, distance: f64) -> DVec3 {
        let (start, direction) = self.ray(place);
        self.camera.position + self.camera.rotation * (start + direction * distance)
    }

    /// Each pixel's distance along the view axis, `offset` from its centre. Infinite for a miss.
    pub fn distances(&self, offset: DVec2) -> Vec<f64> {
        let mut distances = vec![f64::INFINITY; self.size.element_product() as usize];
        for &corners in &self.triangles {
            let (low, size) = self.candidates(corners, offset);
            for pixel in pixels(size).map(|within| low + within) {
                let nearest = &mut distances[(pixel.y * self.size.x + pixel.x) as usize];
                *nearest = nearest.min(hit(corners, self.ray(pixel.as_dvec2() + offset)));
            }
        }
        distances
    }

    /// Whether a triangle lies between two points of the world.
    pub fn is_blocked(&self, from: DVec3, to: DVec3) -> bool {
        let to_view = self.camera.rotation.inverse();
        let ray = (to_view * (from - self.camera.position), to_view * (to - from));
        self.triangles.iter().any(|&corners| hit(corners, ray) < 1.0)
    }

    /// The first pixel and the size of a box of rays, outside which all miss.
    fn candidates(&self, corners: [DVec3; 3], offset: DVec2) -> (UVec2, UVec2) {
        if corners.iter().any(|corner| corner.z >= 0.0) {
            let is_behind = corners.iter().all(|corner| corner.z >= 0.0);
            return (UVec2::ZERO, if is_behind { UVec2::ZERO } else { self.size });
        }
        let middle = self.size.as_dvec2() / 2.0 - 0.5 - offset;
        let [a, b, c] =
            corners.map(|at| middle + DVec2::new(at.x, -at.y) / self.pixel_width(-at.z));
        let low = a.min(b).min(c).ceil().as_uvec2();
        let end = (a.max(b).max(c).floor() + 1.0).as_uvec2().min(self.size);
        (low, end.saturating_sub(low))
    }

    /// Asserts that each pixel of a depth picture could be the model, moved by `reach` pixels.
    ///
    /// So a pixel is empty only that near to a silhouette, and drawn only that near to a ray that
    /// hits. A crack fails too, for it shows what is farther than all the rays around it.
    #[track_caller]
    pub fn assert_within(&self, reach: f64, depth: &Picture, what: &str) {
        let casts: Vec<_> = disc(reach).map(|offset| self.distances(offset)).collect();
        let mut strays = Vec::new();
        for (index, pixel) in pixels(self.size).enumerate() {
            let drawn = depth.at(pixel);
            let distance = if drawn.w > 0.0 { drawn.x.into() } else { f64::INFINITY };
            let around = casts.iter().map(|cast| cast[index]);
            let (least, most) =
                (around.clone().fold(f64::INFINITY, f64::min), around.fold(0.0, f64::max));
            let width = if least.is_finite() { self.pixel_width(least) } else { 0.0 };
            // Two silhouettes that barely overlap may each move, and part to show what is behind.
            let is_silhouette = most - least > SILHOUETTE_STEP * width;
            if distance.is_nan()
                || distance < least - reach * width
                || (distance > most + reach * width && !is_silhouette)
            {
                strays.push(format!("{pixel} is at {distance}, outside {least} to {most}"));
            }
        }
        assert!(depth.covered() > 20, "{what}: only {} pixels are drawn", depth.covered());
        assert!(strays.is_empty(), "{what}: {} pixels stray; {}", strays.len(), strays[0]);
    }
}

/// Offsets spread over a disc.
pub fn disc(radius: f64) -> impl Iterator<Item = DVec2> {
    let ring =
        |radius: f64| (0..8).map(move |at| DVec2::from_angle(f64::from(at) * FRAC_PI_4) * radius);
    ring(radius).chain(ring(radius / 2.0)).chain([DVec2::ZERO])
}

/// Möller and Trumbore's test, on both sides.
fn hit([a, b, c]: [DVec3; 3], (start, direction): (DVec3, DVec3)) -> f64 {
    let (across, up) = (direction.cross(c - a), (start - a).cross(b - a));
    let found = DVec3::new((start - a).dot(across), direction.dot(up), (c - a).dot(up))
        / (b - a).dot(across);
    let inside = found.cmpge(DVec3::ZERO).all() && found.x + found.y <= 1.0;
    if inside { found.z } else { f64::INFINITY }
}

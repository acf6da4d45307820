//! A sun's maps: nested squares that keep their size and their texels as the camera moves.

use driftengine_depth::{Camera, CameraError, Projection};
use driftengine_model::Bounds;
use glam::{DVec2, DVec3};

use crate::{ShadowSettings, settings::MOST_CASCADES};

/// The share of a cascade's side, at each edge, over which the next takes over.
pub(crate) const BAND: f64 = 0.04;
/// The least ratio of one cascade's reach to that of the one before.
const LEAST_RATIO: f64 = 2.35;
/// A greater ratio calls for another cascade.
const WIDE_RATIO: f64 = 4.0;
/// The least share of the whole reach that the first cascade aims for. Finer texels would be lost
/// in the rounding of a triangle as large as the scene.
const LEAST_SHARE: f64 = 2.5e-4;

/// How large a scene is, and how large the things in it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Extent {
    /// The box around everything.
    pub bounds: Bounds,
    /// The radius of a typical instance.
    pub instance_radius: f64,
}

/// What a cascade must hold.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    center: DVec3,
    radius: f64,
}

/// Rounds up to one of `steps` values in each doubling, so that small changes change nothing.
pub(crate) fn stepped(value: f64, steps: f64) -> f64 {
    ((value.log2() * steps).ceil() / steps).exp2()
}

/// How far the first cascade should reach to suit what is near, however far the scene stretches.
fn near_reach(eye: DVec3, extent: &Extent) -> f64 {
    let Bounds { min, max } = extent.bounds;
    // The eye's height over a wide, flat scene tells its scale even if it is all one mesh.
    let height = (eye - min).abs().max((eye - max).abs()).min_element();
    (16.0 * extent.instance_radius).min(4.0 * stepped(height, 1.0))
}

/// Spheres around slices of the camera's frustum, nearest first. Their radii depend on where the
/// camera is, and that only in steps, never on which way it faces.
pub(crate) fn slices(
    settings: &ShadowSettings,
    camera: &Camera,
    aspect: f64,
    extent: &Extent,
) -> Result<Vec<Sphere>, CameraError> {
    let Bounds { min, max } = extent.bounds;
    let eye = camera.position;
    let radius = stepped((extent.bounds.size().length() / 2.0).max(1e-12), 8.0);
    let scene = Sphere { center: extent.bounds.center(), radius };
    let farthest = (eye - min).abs().max((eye - max).abs()).length().max(1e-12);
    let far = settings.distance.unwrap_or(stepped(farthest, 2.0));
    let nearest = stepped(eye.distance(eye.clamp(min, max)), 2.0) / 2_f64.sqrt();

    let mut count = settings.cascades as i32;
    // A distance that is set asks for an even spread out to it, and for a known cost.
    let (slack, most) = match settings.distance {
        Some(_) => (8.0, count),
        None => (1.0, (count + count / 2).min(MOST_CASCADES as i32)),
    };
    let first = (slack * near_reach(eye, extent)).max(far * LEAST_SHARE);
    let ratio_for = |count: i32| {
        let wanted = (far / first).powf(1.0 / f64::from((count - 1).max(1)));
        let useful = (far / nearest).powf(1.0 / f64::from(count));
        stepped(wanted.max(LEAST_RATIO), 4.0).min(useful).max(1.0)
    };
    while count < most && ratio_for(count) > WIDE_RATIO {
        count += 1;
    }
    let ratio = ratio_for(count);

    let view_from_clip = camera.projection.clip_from_view(aspect)?.inverse();
    let corners = [DVec2::ONE, -DVec2::ONE, DVec2::new(1.0, -1.0), DVec2::new(-1.0, 1.0)];
    // The middle of the frustum at a distance, and how far its corners are from that.
    let section = |distance: f64| {
        let points = corners.map(|corner| {
            let [a, b] =
                [1.0, 0.5].map(|depth| view_from_clip.project_point3(corner.extend(depth)));
            a.lerp(b, (-distance - a.z) / (b.z - a.z))
        });
        let middle = points.iter().sum::<DVec3>() / 4.0;
        (middle, points.iter().map(|point| point.distance(middle)).fold(0.0, f64::max))
    };

    // An orthographic camera may see behind itself.
    let (mut spheres, mut start) = (Vec::new(), camera.projection.distance(1.0).clamp(-far, 0.0));
    for cascade in 1..=count {
        let end = far / ratio.powi(count - cascade);
        let ((from, near_radius), (to, far_radius)) = (section(start), section(end));
        let length = from.distance(to).max(f64::MIN_POSITIVE);
        let along = (length + (far_radius.powi(2) - near_radius.powi(2)) / length) / 2.0;
        let along = along.clamp(0.0, length);
        let radius = along.hypot(near_radius).max((length - along).hypot(far_radius));
        if settings.distance.is_none() && radius > 0.7 * scene.radius {
            spheres.push(scene);
            break;
        }
        spheres
            .push(Sphere { center: eye + camera.rotation * from.lerp(to, along / length), radius });
        start = end;
    }
    Ok(spheres)
}

/// A sun's view of `sphere`, and of everything in the scene that could shade it.
pub(crate) fn cascade(sphere: Sphere, direction: DVec3, side: u32, bounds: &Bounds) -> Camera {
    let side = f64::from(side);
    // The band, the filter and the snap to a texel all lie outside the sphere.
    let height = 2.0 * sphere.radius / (1.0 - 2.0 * BAND - 8.0 / side);
    let unused = Projection::perspective(1.0, 1.0);
    let rotation = Camera::looking_at(DVec3::ZERO, direction, unused).rotation;
    let texel = height / side;
    let position = rotation * ((rotation.inverse() * sphere.center / texel).round() * texel);

    let middle = (bounds.center() - position).dot(direction);
    let reach = (bounds.size() / 2.0).dot(direction.abs());
    let near = -stepped((reach - middle).max(height), 2.0) * 1.01;
    let projection = Projection::Orthographic { height, near, far: height / 2.0 };
    Camera { position, rotation, projection }
}

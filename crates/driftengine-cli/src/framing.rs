//! The camera for a model and a command line.

use std::f64::consts::FRAC_PI_2;

use anyhow::{Context, Result, ensure};
use driftengine_gpu::{
    Camera, Projection,
    model::{self, Bounds, Model, PlacedCamera, Pose},
};
use glam::{BVec3, DMat3, DQuat, DVec3};

use crate::args::{Up, ViewArgs};

const DEFAULT_FOV: f64 = 45.0;
/// From the scene towards the default camera, with Y up.
const DEFAULT_SIDE: DVec3 = DVec3::new(0.5, 0.4, 1.0);
const MARGIN: f64 = 1.08;

/// A camera, and what it is about.
pub struct Shot {
    pub camera: Camera,
    pub target: DVec3,
    /// Turns Y to the axis that is up.
    pub upright: DQuat,
}

impl Shot {
    pub fn new(
        model: &Model,
        pose: &Pose,
        args: &ViewArgs,
        [width, height]: [u32; 2],
    ) -> Result<Self> {
        let bounds =
            model.bounds_of(pose).unwrap_or(Bounds { min: DVec3::NEG_ONE, max: DVec3::ONE });
        let upright = match args.up {
            Up::Y => DQuat::IDENTITY,
            Up::Z => DQuat::from_rotation_x(FRAC_PI_2),
        };
        if let Some(placed) = file_camera(&pose.cameras, args)? {
            let mut camera = from_file(&placed);
            let forward = camera.rotation * DVec3::NEG_Z;
            let depth = (bounds.center() - camera.position).dot(forward);
            let target = camera.position + forward * depth.max(bounds.size().length() / 8.0);
            if args.fov.is_some() || args.ortho.is_some() {
                camera.projection = lens(&camera, target, &bounds, args);
            }
            return Ok(Self { camera, target, upright });
        }

        let target = args.target.unwrap_or(bounds.center());
        let facing = |back: DVec3| {
            let unused = Projection::perspective(1.0, 1.0);
            let level = Camera::looking_at(upright.inverse() * back, DVec3::ZERO, unused);
            Camera { position: target + back, rotation: upright * level.rotation, ..level }
        };
        let mut camera = match args.eye {
            Some(eye) => {
                ensure!(eye != target, "--eye is at the target, so the camera has no direction");
                Camera { position: eye, ..facing(eye - target) }
            }
            None => {
                let back = (upright * DEFAULT_SIDE).normalize();
                let tangent = (args.fov.unwrap_or(DEFAULT_FOV).to_radians() / 2.0).tan() / MARGIN;
                let across = tangent * f64::from(width) / f64::from(height);
                let to_view = facing(back).rotation.inverse();
                let needed = corners(&bounds).map(|corner| {
                    let corner = to_view * (corner - target);
                    corner.z + (corner.x.abs() / across).max(corner.y.abs() / tangent)
                });
                let distance = needed.fold(0.0, f64::max);
                facing(back * if distance > 0.0 { distance } else { 1.0 })
            }
        };
        camera.projection = lens(&camera, target, &bounds, args);
        Ok(Self { camera, target, upright })
    }

    /// The camera after circling its target.
    pub fn orbited(&self, radians: f64) -> Camera {
        let turn = DQuat::from_axis_angle(self.upright * DVec3::Y, radians);
        let position = self.target + turn * (self.camera.position - self.target);
        Camera { position, rotation: turn * self.camera.rotation, ..self.camera }
    }
}

fn file_camera(cameras: &[PlacedCamera], args: &ViewArgs) -> Result<Option<PlacedCamera>> {
    let Some(number) = args.camera else {
        return Ok(cameras.first().copied().filter(|_| args.eye.or(args.target).is_none()));
    };
    let missing = || format!("there is no camera {number}: the file has {}", cameras.len());
    cameras.get(number).copied().map(Some).with_context(missing)
}

fn from_file(placed: &PlacedCamera) -> Camera {
    // A node's scale and shear do not apply to its camera.
    let axes = placed.transform.matrix3;
    let back = axes.z_axis.normalize_or(DVec3::Z);
    let right = axes.y_axis.cross(back).normalize_or(back.any_orthonormal_vector());
    let projection = match placed.projection {
        model::Projection::Perspective { fov_y, near, far } => Projection::Perspective {
            fov_y: fov_y.into(),
            near: near.into(),
            far: far.map_or(f64::INFINITY, f64::from),
        },
        model::Projection::Orthographic { height, near, far } => {
            Projection::Orthographic { height: height.into(), near: near.into(), far: far.into() }
        }
    };
    let rotation = DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back));
    Camera { position: placed.transform.translation, rotation, projection }
}

fn corners(bounds: &Bounds) -> impl Iterator<Item = DVec3> {
    let upper = |corner: u32| BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
    (0..8).map(move |corner| DVec3::select(upper(corner), bounds.max, bounds.min))
}

/// The lens that was asked for, with planes that cut nothing in front of the camera.
fn lens(camera: &Camera, target: DVec3, bounds: &Bounds, args: &ViewArgs) -> Projection {
    let to_target = camera.position.distance(target);
    let radius = (bounds.size().length() / 2.0).max(to_target * 1e-6);
    match args.ortho {
        Some(height) => {
            let depth = (bounds.center() - camera.position).dot(camera.rotation * DVec3::NEG_Z);
            let near = (depth - radius * MARGIN).max(0.0);
            Projection::Orthographic { height, near, far: depth.max(0.0) + radius * MARGIN }
        }
        // Reversed depth loses no precision to a close near plane.
        None => Projection::perspective(
            args.fov.unwrap_or(DEFAULT_FOV).to_radians(),
            (radius * 1e-6).min(to_target * 1e-4),
        ),
    }
}

#[cfg(test)]
mod tests {
    use driftengine_gpu::model::{Material, shapes};
    use glam::{DAffine3, Vec3};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Default::default() })]

        #[test]
        fn the_default_view_holds_the_whole_scene(
            powers in [-3.0..4.0_f32, -3.0..4.0, -3.0..4.0],
            place in [-1e6..1e6_f64, -1e6..1e6, -1e6..1e6],
            size in [1..4000_u32, 1..4000],
            fov in 5.0..150.0,
        ) {
            let sides = Vec3::from(powers.map(|power| 10_f32.powf(power)));
            let mut model = Model::from_mesh("box", shapes::cuboid(sides), Material::default());
            model.nodes[0].transform = DAffine3::from_translation(place.into());
            let args = ViewArgs { eye: None, target: None, camera: None, fov: Some(fov), ortho: None, up: Up::Y };
            let camera = Shot::new(&model, &model.pose(None), &args, size).unwrap().camera;
            let clip = camera.clip_from_relative(f64::from(size[0]) / f64::from(size[1])).unwrap();
            for corner in corners(&model.bounds().unwrap()) {
                let seen = clip.project_point3(corner - camera.position);
                prop_assert!(seen.abs().max_element() <= 1.0 && seen.z > 0.0, "{seen}");
            }
        }
    }
}

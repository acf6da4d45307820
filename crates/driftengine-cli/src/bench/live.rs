//! Runs whose scenes change while they are drawn.

use std::time::Instant;

use anyhow::Result;
use driftengine_gpu::{
    Camera, Detail, InstanceId, Scene, SceneError, UnbakedMesh,
    model::{Mesh, Pose, shapes},
};
use glam::{DAffine3, DVec3};
use serde_json::{Value, json};

use super::{
    ballast::Ballast,
    scenes,
    timing::{draw, rounded},
};
use crate::{animation::Cast, stage::Stage};

/// What a run does to its scene.
#[derive(Default)]
pub struct Live<'a> {
    /// Edited in every frame, so that shadows are drawn again even where the camera leaves them.
    pub touched: Option<InstanceId>,
    /// What is posed anew every frame.
    pub cast: Option<Cast<'a>>,
    /// The instances that move every frame, and where each rests.
    pub moving: Vec<(InstanceId, DAffine3)>,
    /// Whether a mesh is added after the timed frames.
    pub loading: bool,
}

impl Live<'_> {
    /// Evaluates the animation, which is the application's work and is not timed.
    pub fn poses(&self, frame: u32) -> Vec<Pose> {
        self.cast.as_ref().map(|cast| cast.poses(frame)).unwrap_or_default()
    }

    /// Takes each moving instance to its place for `frame`, on a small circle, and sets `poses`.
    pub fn step(&self, scene: &mut Scene, frame: u32, poses: &[Pose]) -> Result<(), SceneError> {
        self.touched.map(|instance| scene.set_id(instance, 1)).transpose()?;
        let (sin, cos) = (0.1 * f64::from(frame)).sin_cos();
        let offset = DVec3::new(cos, 0.0, sin) * 0.05;
        for &(instance, rest) in &self.moving {
            let translation = rest.translation + offset;
            scene.set_transform(instance, DAffine3 { translation, ..rest })?;
        }
        self.cast.iter().try_for_each(|cast| cast.set_poses(scene, poses))
    }

    /// Adds a mesh of about `triangles` above the grid, and draws until it is ready.
    pub fn load(
        &self,
        stage: &mut Stage,
        camera: &Camera,
        triangles: u32,
        ballast: Option<&Ballast>,
    ) -> Result<Value> {
        // An application makes and checks a mesh on its loader's thread, so that is not timed.
        let mut unbaked = Some(UnbakedMesh::new(knot(triangles))?);
        let material = stage.renderer.scene_mut().add_material(&scenes::material())?;
        let (started, mut added) = (Instant::now(), None);
        let (mut frames, mut worst) = (0, [0.0_f64; 2]);
        while !added.map_or(Ok(false), |mesh| stage.renderer.scene().is_ready(mesh))? {
            let poses = self.poses(frames);
            ballast.into_iter().for_each(Ballast::submit);
            let times = draw(stage, camera, Detail::Stages, |scene| {
                if let Some(unbaked) = unbaked.take() {
                    let mesh = *added.insert(scene.add_unbaked(unbaked));
                    scene.add_instance(mesh, &[material], DAffine3::from_translation(DVec3::Y))?;
                }
                self.step(scene, frames, &poses)
            })?;
            for (worst, name) in worst.iter_mut().zip(["cpu", "gpu"]) {
                *worst = worst.max(times.get(name).copied().unwrap_or(0.0));
            }
            frames += 1;
        }
        Ok(json!({
            "worst_ms": { "cpu": rounded(worst[0]), "gpu": rounded(worst[1]) },
            "loading_frames": frames,
            "loading_s": rounded(started.elapsed().as_secs_f64()),
        }))
    }
}

fn knot(triangles: u32) -> Mesh {
    let sides = (triangles / 20).isqrt().max(3);
    shapes::torus_knot(triangles.div_ceil(2 * sides).max(3), sides)
}

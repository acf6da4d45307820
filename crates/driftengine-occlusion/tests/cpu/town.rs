//! A generated town of 1,000 buildings and 100,000 objects. The benchmark shares it.

use driftengine_occlusion::{Aabb, DepthConvention, OcclusionBuffer};
use fastrand::Rng;
use glam::{
    Mat4, Quat, UVec2, Vec3,
    camera::rh::{proj::directx, view::look_at_mat4},
    uvec2, vec3,
};

pub const SIZE: UVec2 = uvec2(480, 270);

/// Names, eyes and targets. The last two have most of the town in view.
pub const VIEWS: [(&str, Vec3, Vec3); 3] = [
    ("street", vec3(0.0, 1.7, 12.0), vec3(100.0, 1.7, 45.0)),
    ("outskirts", vec3(-540.0, 1.7, -340.0), vec3(0.0, 1.7, 0.0)),
    ("rooftops", vec3(-500.0, 40.0, -320.0), vec3(0.0, 0.0, 0.0)),
];

pub fn camera(eye: Vec3, target: Vec3) -> Mat4 {
    directx::perspective_infinite_reverse(1.0, 16.0 / 9.0, 0.1) * look_at_mat4(eye, target, Vec3::Y)
}

pub struct Town {
    pub buildings: Vec<(Mat4, Aabb)>,
    pub models: Vec<Mat4>,
    pub bounds: Vec<Aabb>,
}

impl Town {
    /// Buildings stand on 40 by 25 plots of 24 m. Objects stand in the open between them.
    pub fn generate() -> Self {
        let mut rng = Rng::with_seed(1);
        let mut between = |low: f32, high: f32| low + (high - low) * rng.f32();
        let plot =
            |index: usize| vec3((index % 40) as f32 - 19.5, 0.0, (index / 40) as f32 - 12.0) * 24.0;
        let standing =
            |size: Vec3| Aabb::new(size * vec3(-0.5, 0.0, -0.5), size * vec3(0.5, 1.0, 0.5));
        let pose = |turn, at| Mat4::from_rotation_translation(Quat::from_rotation_y(turn), at);

        let mut town = Self { buildings: Vec::new(), models: Vec::new(), bounds: Vec::new() };
        for index in 0..1000 {
            let size = vec3(between(10.0, 18.0), between(6.0, 25.0), between(10.0, 18.0));
            town.buildings.push((pose(between(-0.1, 0.1), plot(index)), standing(size)));
        }
        while town.models.len() < 100_000 {
            let index = (between(0.0, 1000.0) as usize).min(999);
            let at = plot(index) + vec3(between(-12.0, 12.0), 0.0, between(-12.0, 12.0));
            let (model, walls) = town.buildings[index];
            if model.inverse().transform_point3(at).abs().cmpgt(walls.max).any() {
                let size = vec3(between(0.3, 3.0), between(0.3, 3.0), between(0.3, 3.0));
                town.models.push(pose(between(0.0, 6.3), at));
                town.bounds.push(standing(size));
            }
        }
        town
    }

    pub fn draw(&self, buffer: &mut OcclusionBuffer, camera: Mat4) {
        let mut frame = buffer.begin(camera, DepthConvention::Reversed).unwrap();
        for &(model, bounds) in &self.buildings {
            frame.add_box(model, bounds).unwrap();
        }
        frame.finish();
    }
}

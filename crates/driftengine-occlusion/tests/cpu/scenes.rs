//! Seeded random scenes.

use driftengine_occlusion::{Aabb, DepthConvention, OccluderMesh, OcclusionBuffer, Sides};
use fastrand::Rng;
use glam::{Mat4, Quat, UVec2, Vec3, camera::rh::proj::directx, uvec2, vec3};

use crate::scalar::corner;

pub const CUBE: [u32; 36] = [
    0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5,
    7, 4, 7, 6,
];

pub const LENSES: usize = 6;

pub struct Occluder {
    pub model: Mat4,
    /// Set if it is drawn as a box. The triangles then describe the same box.
    pub bounds: Option<Aabb>,
    pub positions: Vec<Vec3>,
    pub indices: Vec<u32>,
    pub sides: Sides,
}

pub struct Scene {
    pub size: UVec2,
    pub lens: usize,
    pub camera: Mat4,
    pub convention: DepthConvention,
    pub occluders: Vec<Occluder>,
    world_from_view: Mat4,
    near: f32,
    /// Whether everything is on a grid and square to the camera, so that edges and depths tie.
    is_square: bool,
}

pub fn signed(rng: &mut Rng) -> Vec3 {
    vec3(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

pub fn logarithmic(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low * (high / low).powf(rng.f32())
}

fn rotation(rng: &mut Rng) -> Quat {
    Quat::from_scaled_axis(signed(rng) * 3.0)
}

/// A square from -1 to 1 that faces +z, of `cells` by `cells` quads.
pub fn sheet(cells: u32, mut height: impl FnMut() -> f32) -> (Vec<Vec3>, Vec<u32>) {
    let side = cells + 1;
    let at = |step: u32| step as f32 / cells as f32 * 2.0 - 1.0;
    let positions = (0..side * side).map(|i| vec3(at(i % side), at(i / side), height())).collect();
    let quads = (0..cells * cells).map(|cell| cell / cells * side + cell % cells);
    (positions, quads.flat_map(|i| [i, i + 1, i + side + 1, i, i + side + 1, i + side]).collect())
}

impl Scene {
    pub fn random(rng: &mut Rng) -> Self {
        let awkward = [uvec2(1, 1), uvec2(3, 2), uvec2(1, 257), uvec2(4097, 3), uvec2(64, 32)];
        let size = awkward.get(rng.usize(..30)).copied();
        let size = size.unwrap_or(uvec2(rng.u32(5..160), rng.u32(5..100)));

        let (lens, is_square) = (rng.usize(..LENSES), rng.u8(..6) == 0);
        let (fov, aspect) = (0.3 + 2.0 * rng.f32(), logarithmic(rng, 0.5, 2.0));
        let (near, far) = (logarithmic(rng, 0.01, 3.0), logarithmic(rng, 30.0, 1e4));
        let projection = match lens {
            0 => directx::perspective(fov, aspect, near, far),
            1 => directx::perspective(fov, aspect, far, near),
            2 => directx::perspective_infinite(fov, aspect, near),
            3 => directx::perspective_infinite_reverse(fov, aspect, near),
            4 => directx::orthographic(-8.0, 8.0, -4.0, 4.0, near, far),
            _ => directx::orthographic(-8.0, 8.0, -4.0, 4.0, far, near),
        };
        let convention = [DepthConvention::Conventional, DepthConvention::Reversed][lens % 2];

        let (mut world_from_view, mut skew) = (Mat4::IDENTITY, Mat4::IDENTITY);
        if !is_square {
            let eye = signed(rng) * logarithmic(rng, 0.1, 5e3);
            world_from_view = Mat4::from_rotation_translation(rotation(rng), eye);
            // Off-centre, and sometimes upside down.
            skew = Mat4::from_translation(signed(rng).with_z(0.0) * 0.3)
                * Mat4::from_scale(vec3(1.0, if rng.bool() { 1.0 } else { -1.0 }, 1.0));
        }
        let camera = skew * projection * world_from_view.inverse();
        let occluders = Vec::new();
        let mut scene =
            Self { size, lens, camera, convention, occluders, world_from_view, near, is_square };
        scene.occluders = (0..rng.u32(1..6)).map(|_| scene.occluder(rng)).collect();
        scene
    }

    /// A matrix that turns, shears and mirrors, to a place roughly in view and at most `reach` away.
    pub fn pose(&self, rng: &mut Rng, reach: f32, scale: f32) -> Mat4 {
        let distance = if rng.u8(..5) == 0 { self.near } else { reach * rng.f32() };
        let spread = if self.lens < 4 { Vec3::splat(distance * 0.7) } else { vec3(8.0, 4.0, 0.0) };
        let place = (signed(rng) * spread).with_z(-distance);
        let scale = signed(rng).signum() * scale;
        if self.is_square {
            return Mat4::from_scale_rotation_translation(scale, Quat::IDENTITY, place.round());
        }
        let mut shear = Mat4::IDENTITY;
        if rng.bool() {
            shear.y_axis.x = signed(rng).x * 2.0;
            shear.z_axis.y = signed(rng).y * 2.0;
        }
        self.world_from_view
            * Mat4::from_scale_rotation_translation(scale, rotation(rng), place)
            * shear
    }

    fn occluder(&self, rng: &mut Rng) -> Occluder {
        let scale = if self.is_square { 2.0 } else { logarithmic(rng, 0.5, 8.0) };
        let mut model = self.pose(rng, 20.0, scale);
        let mut bounds = Aabb::new(-signed(rng).abs(), signed(rng).abs());
        if self.is_square {
            bounds = Aabb::new(bounds.min.round(), bounds.max.ceil());
        }
        let axis = rng.usize(..3);
        match rng.u8(..12) {
            0 => bounds.max[axis] = bounds.min[axis],
            1 => bounds.max[axis] = bounds.min[axis] + 1e-6,
            2 => *model.col_mut(axis) *= 0.0,
            3 => bounds.max[axis] *= 1e5,
            _ => {}
        }
        let positions = (0..8).map(|index| corner(bounds, index)).collect();
        let (indices, sides) = (CUBE.to_vec(), Sides::Front);
        let cube = Occluder { model, bounds: Some(bounds), positions, indices, sides };
        if rng.bool() {
            return cube;
        }

        let roughness = logarithmic(rng, 0.01, 2.0);
        let (positions, mut indices) = match rng.bool() {
            true => (cube.positions, cube.indices),
            false => sheet(rng.u32(1..6), || signed(rng).z * roughness),
        };
        // Holes, flipped triangles, repeats and strays.
        for _ in 0..rng.u8(..3) {
            let first = rng.usize(..indices.len() / 3) * 3;
            match rng.u8(..4) {
                0 => indices[first] = indices[first + 1],
                1 => indices.swap(first, first + 1),
                2 => indices.extend_from_within(first..first + 3),
                _ => indices.extend([(); 3].map(|()| rng.u32(..positions.len() as u32))),
            }
        }
        let sides = if rng.bool() { Sides::Front } else { Sides::Both };
        Occluder { model, bounds: None, positions, indices, sides }
    }

    pub fn draw(&self, buffer: &mut OcclusionBuffer) {
        buffer.resize(self.size).unwrap();
        let mut frame = buffer.begin(self.camera, self.convention).unwrap();
        for Occluder { model, bounds, positions, indices, sides } in &self.occluders {
            match *bounds {
                Some(bounds) => frame.add_box(*model, bounds),
                None => {
                    frame.add_mesh(*model, &OccluderMesh::new(positions, indices, *sides).unwrap())
                }
            }
            .unwrap();
        }
        frame.finish();
    }
}

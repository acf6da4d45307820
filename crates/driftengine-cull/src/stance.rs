//! How an instance is deformed. The twin of `cull/stance.wgsl`.

use std::f32::consts::TAU;

use bytemuck::{Pod, Zeroable};
use driftengine_cluster::{ClusterRef, PosedVertex};
use driftengine_depth::CELL_SIZE;
use glam::{IVec3, Mat3, Vec2, Vec3};

use crate::instance::{Instance, MIRRORED, SceneData, Shape};

/// The blocks that a [`WindRecord`] takes.
pub const WIND_BLOCKS: u32 = 2;
/// Gusts repeat after this many cells, which keeps their phase precise anywhere.
pub const WIND_CELLS: i32 = 256;

/// The wind at one moment. In the pool it is followed by the wind before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct WindRecord {
    /// The way that it blows, of unit length.
    pub direction: Vec3,
    /// The farthest that it takes a vertex whose sway is 1, in mesh units.
    pub strength: f32,
    /// The time, in gusts.
    pub phase: f32,
    /// Gusts in each unit of the world.
    pub wavenumber: f32,
    /// The number of the upload that set it.
    pub set_at: u32,
    /// Unused.
    pub padding: u32,
}

impl WindRecord {
    /// Where it takes a vertex of `instance` whose sway is 1, in mesh space.
    pub fn gust(&self, instance: &Instance) -> Vec3 {
        let Instance { x_axis, y_axis, z_axis, cell, .. } = *instance;
        let wrapped = ((cell + WIND_CELLS / 2) & IVec3::splat(WIND_CELLS - 1)) - WIND_CELLS / 2;
        let position = wrapped.as_vec3() * CELL_SIZE + Vec3::new(x_axis.w, y_axis.w, z_axis.w);
        let across = Vec3::new(self.direction.z, 0.0, -self.direction.x);
        let along = Vec2::new(position.dot(self.direction), position.dot(across));
        let turns = (self.phase - along * self.wavenumber) * Vec2::new(1.0, 2.0);
        let waves = ((turns.fract_gl() - 0.5) * TAU).map(f32::sin);
        let world = self.direction * (0.55 + 0.4 * waves.x) + across * (0.2 * waves.y);
        let axes = Mat3::from_cols(x_axis.truncate(), y_axis.truncate(), z_axis.truncate());
        (axes.transpose() * world).normalize_or_zero() * (world.length() * self.strength)
    }
}

/// An instance's pose, and the wind on it.
#[derive(Clone, Copy, Debug)]
pub struct Stance {
    gust: Vec3,
    pose: u32,
}

impl SceneData<'_> {
    /// The stance of `instance` as of the upload numbered `drawn`.
    pub fn stance_of(&self, instance: &Instance, drawn: u32) -> Stance {
        let shape: Shape = self.load(instance.shape & !MIRRORED);
        let wind = || {
            let now: WindRecord = self.load(shape.wind);
            if now.set_at > drawn { self.load(shape.wind + WIND_BLOCKS) } else { now }
        };
        Stance {
            gust: if shape.sways == 0 { Vec3::ZERO } else { wind().gust(instance) },
            pose: if shape.posed_at > drawn { shape.previous_pose } else { shape.pose },
        }
    }

    /// The stance of the instance in a slot, now.
    pub fn present_stance(&self, instance: u32) -> Stance {
        self.stance_of(&self.instances[instance as usize], u32::MAX)
    }
}

impl Stance {
    /// A vertex's position in mesh space.
    pub fn position(&self, cluster: &ClusterRef<'_>, vertex: u32) -> Vec3 {
        self.gust
            .mul_add(Vec3::splat(cluster.sway(vertex)), cluster.posed_position(vertex, self.pose))
    }

    /// That, with its normal and tangent.
    pub fn vertex(&self, cluster: &ClusterRef<'_>, vertex: u32) -> PosedVertex {
        PosedVertex {
            position: self.position(cluster, vertex),
            ..cluster.posed_vertex(vertex, self.pose)
        }
    }
}

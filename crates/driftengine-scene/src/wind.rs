//! The wind that sways vertices.

use std::ops::Range;

use driftengine_cluster::{Pool, PoolFull};
use driftengine_cull::stance::{WIND_BLOCKS, WindRecord};
use glam::Vec3;

use crate::{Scene, SceneError, arena::Key};

/// The strongest wind, and one over the shortest wavelength.
const LIMIT: f32 = 1e6;

/// Gusts that travel over the world. A vertex moves by its sway, the `x` of its
/// [`channels`](driftengine_model::Mesh::channels), times the gust at its instance's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Wind {
    /// The way that it blows in the world, of any length but zero.
    pub direction: Vec3,
    /// The farthest that it takes a vertex whose sway is 1, in mesh units: from 0 to a million.
    pub strength: f32,
    /// Gusts in each second.
    pub frequency: f32,
    /// The distance between gusts in the world, which is at least a millionth.
    pub wavelength: f32,
    /// In seconds.
    pub time: f64,
}

impl Default for Wind {
    /// Calm.
    fn default() -> Self {
        Self { direction: Vec3::X, strength: 0.0, frequency: 0.5, wavelength: 20.0, time: 0.0 }
    }
}

impl Wind {
    fn record(&self, set_at: u32) -> Option<WindRecord> {
        let (strength, wavenumber) = (self.strength, self.wavelength.recip());
        let phase = (self.time * f64::from(self.frequency)).rem_euclid(1.0) as f32;
        let direction = self.direction.try_normalize()?;
        let in_range = [strength, wavenumber].iter().all(|value| (0.0..=LIMIT).contains(value));
        let record = WindRecord { direction, strength, phase, wavenumber, set_at, padding: 0 };
        (in_range && phase.is_finite()).then_some(record)
    }
}

/// The wind now and before, which is in the pool while any mesh sways.
#[derive(Debug, Default)]
pub(crate) struct Weather {
    records: [WindRecord; 2],
    blocks: Range<u32>,
    swaying_meshes: u32,
}

impl Weather {
    pub(crate) fn address(&self) -> u32 {
        self.blocks.start
    }

    pub(crate) fn strength(&self) -> f32 {
        self.records[0].strength
    }

    /// Counts a mesh that sways.
    pub(crate) fn hold(&mut self, pool: &mut Pool) -> Result<(), PoolFull> {
        if self.swaying_meshes == 0 {
            self.blocks = pool.reserve(2 * WIND_BLOCKS as usize)?;
            self.write(pool);
        }
        self.swaying_meshes += 1;
        Ok(())
    }

    pub(crate) fn release(&mut self, pool: &mut Pool) {
        self.swaying_meshes -= 1;
        if self.swaying_meshes == 0 {
            pool.remove(std::mem::take(&mut self.blocks));
        }
    }

    fn write(&self, pool: &mut Pool) {
        pool.write(self.address(), bytemuck::cast_slice(&self.records));
    }
}

impl Scene {
    /// Sets the wind, which is calm at first. Only a new strength costs more than one small record.
    pub fn set_wind(&mut self, wind: Wind) -> Result<(), SceneError> {
        let [old, _] = self.weather.records;
        let mut new = wind.record(old.set_at).ok_or(SceneError::Wind)?;
        if new == old {
            return Ok(());
        }
        self.version += 1;
        if self.weather.swaying_meshes == 0 {
            self.weather.records = [new; 2];
            return Ok(());
        }
        if old.set_at <= self.table.upload {
            (self.weather.records[1], new.set_at) = (old, self.table.note_motion());
        }
        self.weather.records[0] = new;
        self.weather.write(&mut self.pool);
        if new.strength != old.strength {
            let swaying = (self.meshes.iter().map(|(_, mesh)| mesh))
                .filter(|mesh| mesh.deforming.as_ref().is_some_and(|of| of.sways()));
            let shapes: Vec<Key> = swaying.flat_map(|mesh| mesh.shapes.values().copied()).collect();
            self.resize_shapes(&shapes);
        }
        Ok(())
    }
}

//! Lighting against physics, and its WGSL against its Rust.

mod environments;
mod harness;
mod parity;
mod physics;
mod punctual;
mod vectors;

use glam::Vec3;

/// The unit vector at `height` above the XY plane, `turns` of the way round Z.
fn direction(height: f32, turns: f32) -> Vec3 {
    let (sin, cos) = (turns * std::f32::consts::TAU).sin_cos();
    (Vec3::new(cos, sin, 0.0) * (1.0 - height * height).sqrt()).with_z(height)
}

/// Unit vectors spread evenly, on a golden spiral.
fn sphere(count: u32) -> Vec<Vec3> {
    let point = |index: f64| {
        let height = 1.0 - (2.0 * index + 1.0) / f64::from(count);
        direction(height as f32, (index * (5f64.sqrt() - 1.0) / 2.0).fract() as f32)
    };
    (0..count).map(f64::from).map(point).collect()
}

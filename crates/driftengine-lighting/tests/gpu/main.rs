//! The BRDF against physics, and its WGSL against its Rust.

mod parity;
mod physics;

use glam::Vec3;

/// The unit vector at `height` above the XY plane, `turns` of the way round Z.
fn direction(height: f32, turns: f32) -> Vec3 {
    let (sin, cos) = (turns * std::f32::consts::TAU).sin_cos();
    (Vec3::new(cos, sin, 0.0) * (1.0 - height * height).sqrt()).with_z(height)
}

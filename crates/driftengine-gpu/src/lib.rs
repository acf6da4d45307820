//! DriftEngine's renderer: billions of triangles on your own wgpu device.
//!
//! A [`Renderer`] holds a [`Scene`], and records frames of it into your encoder. Each camera has a
//! [`Viewport`], with its [`Settings`] and what it remembers from frame to frame.
//!
//! ```
//! use driftengine_gpu::{
//!     Camera, Gpu, Projection, Renderer, Tier, Viewport,
//!     glam::DVec3,
//!     model::{Material, Model, shapes},
//!     readback, texture, wgpu,
//! };
//!
//! // Any device will do; this opens one for a program that has none.
//! let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Native, None))?;
//! let mut renderer = Renderer::new(&device, &queue)?;
//! let model = Model::from_mesh("ball", shapes::sphere(4), Material::default());
//! renderer.scene_mut().add_model(&model)?;
//!
//! let usage = wgpu::TextureUsages::STORAGE_BINDING | wgpu::TextureUsages::COPY_SRC;
//! let target = texture(&device, "target", [64, 64], wgpu::TextureFormat::Rgba8Unorm, usage);
//! let lens = Projection::perspective(45_f64.to_radians(), 0.01);
//! let camera = Camera::looking_at(DVec3::new(2.0, 2.0, 3.0), DVec3::ZERO, lens);
//! let mut viewport = Viewport::default();
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! renderer.render(&mut encoder, &mut viewport, &camera, &target)?;
//! queue.submit([encoder.finish()]);
//!
//! let pixels = readback::read_texture::<[u8; 4]>(&device, &queue, &target)?;
//! assert!(pixels[32 * 64 + 32][0] > pixels[63 * 64][0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod error;
mod frame;
mod outputs;
mod pick;
mod refusals;
mod renderer;
mod settings;
mod state;
mod viewport;

pub use driftengine_camera::{Framing, FramingError, Shot, Up};
pub use driftengine_cluster::{BakeError, ClusterMesh};
pub use driftengine_depth::{Camera, Projection};
pub use driftengine_file as file;
pub use driftengine_gi::{self as gi, GiSettings};
pub use driftengine_lighting::{EnvironmentSettings, Panorama};
pub use driftengine_model as model;
pub use driftengine_pass::{
    Detail, DeviceError, Gpu, GpuFailure, PassTime, Requirements, Tier, readback, texture, wgpu,
};
pub use driftengine_post::{Exposure, STILL_SAMPLES};
pub use driftengine_raster::{DEPTH_FORMAT, FrameStats, LargeTriangles};
pub use driftengine_scene::{
    AddedModel, Found, Hit, ImageId, InstanceId, LightId, MaterialId, MeshId, Scene, SceneError,
    SceneLight, Sun, UnbakedMesh, UploadError, Uploaded, Wind,
};
pub use driftengine_shade::{OwnLight, Show};
pub use driftengine_shadow::ShadowSettings;
pub use error::RenderError;
pub use glam;
pub use outputs::Outputs;
pub use pick::Pick;
pub use renderer::Renderer;
pub use settings::{Background, Settings};
pub use viewport::Viewport;

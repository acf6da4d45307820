//! Meshes, materials, instances and lights on the GPU, uploaded only when they change.
//!
//! A [`Scene`] is edited on the CPU and remembers what changed. `GpuScene` copies those changes
//! to the GPU, and [`CpuScene`] to plain arrays for the CPU twins.
//!
//! ```
//! use driftengine_cluster::ClusterMesh;
//! use driftengine_model::{Material, shapes};
//! use driftengine_scene::Scene;
//! use glam::{DAffine3, DVec3};
//!
//! let mut scene = Scene::new(128 << 20);
//! let mesh = scene.add_mesh(ClusterMesh::bake(&shapes::sphere(3))?)?;
//! let material = scene.add_material(&Material::default())?;
//! let ball = scene.add_instance(mesh, &[material], DAffine3::IDENTITY)?;
//! scene.set_transform(ball, DAffine3::from_translation(DVec3::Y))?;
//! scene.remove_instance(ball)?;
//! assert!(scene.remove_instance(ball).is_err());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod arena;
mod baking;
mod cpu;
mod deforming;
mod error;
mod extent;
#[cfg(feature = "wgpu")]
mod gpu;
mod instances;
mod lights;
mod materials;
mod meshes;
mod model;
mod names;
mod patch;
#[cfg(feature = "wgpu")]
mod patch_pass;
mod posing;
pub mod records;
mod scene;
mod shapes;
mod streaming;
mod upload;
mod wind;

pub use baking::UnbakedMesh;
pub use cpu::CpuScene;
pub use driftengine_cluster::PoseError;
pub use driftengine_material::{self as material, ImageId, MaterialError};
pub use error::SceneError;
#[cfg(feature = "wgpu")]
pub use gpu::{GpuScene, SceneBuffers, UploadError};
pub use lights::{LightId, SceneLight, Sun};
pub use materials::{MaterialId, SceneFeatures};
pub use meshes::MeshId;
pub use model::AddedModel;
pub use names::{Found, Hit};
pub use scene::{InstanceId, Scene};
#[cfg(feature = "wgpu")]
pub use streaming::Wishing;
pub use streaming::{Outlook, Watcher, WishAnswer};
pub use upload::{DEFAULT_UPLOAD_BUDGET, LEAST_UPLOAD_BUDGET, Uploaded};
pub use wind::Wind;

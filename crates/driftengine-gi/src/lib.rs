//! Traced global illumination for wgpu, without ray-tracing hardware.
//!
//! Cascades of voxels follow the camera and list the scene's own coarse triangles. Rays through
//! them light a cache of surface patches, which holds every bounce, and a gather at the picture's
//! surfaces reads it. Nothing is precomputed.
//!
//! | to | use |
//! |---|---|
//! | light another renderer's picture | `Illuminator` |
//! | trace rays in your own shader | `wgsl`, with `Gi::all_bindings` |
//! | trace rays on the CPU | [`CpuGi`], [`Field`], [`ScreenImage`] and [`World`] |
//!
//! ```
//! # #[cfg(feature = "wgpu")] {
//! use driftengine_gi::{Camera, Illuminator, Projection, Surfaces, model::*};
//! use driftengine_gi::pass::wgpu::{TextureFormat as Format, TextureUsages as Usage};
//! use driftengine_gi::pass::{Gpu, Tier, readback::read_texture, texture};
//! use driftengine_gi::glam::{DVec3, Vec2, Vec3, Vec4};
//!
//! let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Portable, None))?;
//! let mut illuminator = Illuminator::new(&device, &queue)?;
//! let glowing = Material { emissive: Vec3::ONE, two_sided: true, ..Material::default() };
//! let room = Model::from_mesh("room", shapes::cuboid(Vec3::splat(4.0)), glowing);
//! illuminator.scene.add_model(&room)?;
//!
//! // Your renderer draws these. Here one pixel sees the wall that is 2 m ahead.
//! let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, Projection::perspective(1.0, 0.1));
//! let [depth, normal] = [Vec4::splat(0.1 / 2.0), Vec4::new(0.0, 0.0, 1.0, 1.0)].map(|texel| {
//!     let usage = Usage::TEXTURE_BINDING | Usage::COPY_DST;
//!     let given = texture(&device, "given", [1, 1], Format::Rgba32Float, usage);
//!     let bytes = bytemuck::bytes_of(&texel);
//!     queue.write_texture(given.as_image_copy(), bytes, Default::default(), given.size());
//!     given
//! });
//!
//! // Each frame:
//! let surfaces =
//!     Surfaces { camera: &camera, jitter: Vec2::ZERO, depth: &depth, normal: &normal, last_frame: None };
//! let mut encoder = device.create_command_encoder(&Default::default());
//! let light = illuminator.record(&mut encoder, &surfaces)?;
//! queue.submit([encoder.finish()]);
//! assert!(read_texture::<Vec4>(&device, &queue, &light.diffuse)?[0].x > 0.0);
//! # }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#[cfg(all(test, feature = "wgpu"))]
mod agreement;
mod bounce;
mod build;
pub mod cascades;
pub mod cast;
mod chain;
mod claim;
mod cpu;
mod emitters;
mod error;
mod gather;
#[cfg(feature = "wgpu")]
mod gpu;
pub mod guide;
pub mod layout;
pub mod march;
pub mod pace;
pub mod packing;
pub mod plan;
mod probes;
pub mod records;
mod sampling;
mod screen;
mod settings;
pub mod smooth;
pub mod standalone;
pub mod upsample;
mod visit;
mod volume;

/// The traces, to put before your own WGSL. Positions are from the frame's camera.
#[cfg(feature = "wgpu")]
pub mod wgsl {
    pub use driftengine_shaders::{
        gi::{CHAIN, FIELD, SCREEN},
        lighting::ENVIRONMENT,
    };

    /// The variables that `trace_chain` reads. `trace_field` and `cast_ray` read the first three,
    /// `field_distance` the first two, and `trace_screen` the first and the fourth.
    pub const CHAIN_BINDINGS: &str = "gi field field_triangles screen_depth screen_color cache \
        probe_volume environment environment_sampler environment_specular_map \
        environment_diffuse_map";
}

pub use cast::{Cast, Field, Outcome, Ray};
pub use chain::{Answer, Chain, Source, World};
pub use cpu::{CpuGi, LastPicture};
pub use driftengine_depth::{Camera, Projection};
pub use driftengine_model as model;
#[cfg(feature = "wgpu")]
pub use driftengine_pass::{self as pass, wgpu};
pub use driftengine_scene::{CpuScene, Scene};
pub use error::GiError;
pub use glam;
#[cfg(feature = "wgpu")]
pub use gpu::{Gi, GiInputs, GiPass, Illuminator, IndirectTextures, Screen, Surfaces};
pub use march::{FieldHit, FieldMarch, NoDirection};
pub use plan::Subject;
pub use screen::{ScreenHit, ScreenImage, ScreenMarch};
pub use settings::GiSettings;
pub use visit::{Bounce, Visit};
pub use volume::{ProbeRow, ProbeVolume};

//! GPU culling: frustum, LOD cut, normal cones, two-phase occlusion, indirect arguments.
//!
//! A frame has two phases. The early one draws what the last frame's depth pyramid does not hide.
//! The pyramid is then rebuilt from those depths, and the late phase draws what it shows the early
//! one was wrong to leave out. So a wrong guess costs time, and never changes the picture.
//!
//! `CullPass` selects the clusters of baked meshes. [`draws`] serves any other renderer: from
//! boxes, index ranges and its own depth texture, it writes ordinary indexed indirect draws.
//!
//! ```
//! use driftengine_cull::Phase;
//! use driftengine_cull::draws::{DrawOptions, DrawPass, DrawRange, Object, Objects};
//! use driftengine_cull::depth::{Camera, Projection, PyramidSource};
//! use driftengine_cull::pass::{Gpu, Tier, readback::read_buffer, texture, wgpu};
//! use driftengine_cull::glam::{DAffine3, DVec3, Vec3, uvec2};
//!
//! let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Portable, None))?;
//! let size = uvec2(640, 360);
//! let usage = wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::TEXTURE_BINDING;
//! let depth = texture(&device, "depth", size.into(), wgpu::TextureFormat::Depth32Float, usage);
//!
//! // One cube in front of the camera, and one behind it.
//! let range = DrawRange { indices: 36, ..DrawRange::default() };
//! let cube = |at| Object::new(-Vec3::ONE, Vec3::ONE, &DAffine3::from_translation(at), range);
//! let objects = Objects::new(&device, 2)?;
//! objects.write(&queue, 0, &[cube(DVec3::ZERO)?, cube(DVec3::Z * 20.0)?])?;
//! let options = DrawOptions { depth: Some(PyramidSource::Texture(&depth)), ..Default::default() };
//! let mut draws = DrawPass::new(&device).prepare(&objects, options)?;
//!
//! // Each frame:
//! let camera = Camera::looking_at(DVec3::Z * 10.0, DVec3::ZERO, Projection::perspective(1.0, 0.1));
//! draws.update(&queue, &camera, size)?;
//! let mut encoder = device.create_command_encoder(&Default::default());
//! for phase in [Phase::Early, Phase::Late] {
//!     draws.record(&mut encoder.begin_compute_pass(&Default::default()), phase);
//!     // Your render pass goes here. It clears `depth` only when early, and for each slot calls
//!     // `draw_indexed_indirect(draws.arguments(phase), Draws::offset(slot))`.
//! }
//! queue.submit([encoder.finish()]);
//!
//! let early = read_buffer::<[u32; 5]>(&device, &queue, draws.arguments(Phase::Early))?;
//! assert_eq!(early, [[36, 1, 0, 0, 0], [36, 0, 0, 0, 0]]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod bounds;
pub mod capacity;
pub mod draws;
#[cfg(feature = "wgpu")]
mod gpu;
pub mod instance;
#[doc(hidden)]
pub mod label;
pub mod layout;
#[doc(hidden)]
pub mod lod;
#[cfg(feature = "wgpu")]
mod plan;
pub mod select;
pub mod stance;
pub mod view;
pub mod wish;

pub use bounds::Phase;
pub use driftengine_depth as depth;
#[cfg(feature = "wgpu")]
pub use driftengine_pass::{self as pass, wgpu};
pub use glam;
#[cfg(feature = "wgpu")]
pub use gpu::{Cull, CullInputs, CullPass};
pub use view::{View, ViewError};

//! wgpu plumbing for DriftEngine passes: tiers, kernels, buffers, readback, timing.
//!
//! ```
//! use driftengine_pass::{Gpu, Kernel, Shader, Tier, buffer, readback};
//!
//! let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Portable, None))?;
//! let source = "
//!     @group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
//!     @compute @workgroup_size(4)
//!     fn double(@builtin(local_invocation_index) lane: u32) { numbers[lane] *= 2u; }";
//! let kernel = Kernel::new(&Shader::from_wgsl(&device, "example", source.into()), "double");
//! let numbers = buffer::storage_from(&device, "numbers", &[1u32, 2, 3, 4]);
//! let bound = kernel.bind(&[("numbers", numbers.as_entire_binding())]);
//!
//! let mut encoder = device.create_command_encoder(&Default::default());
//! bound.dispatch(&mut encoder.begin_compute_pass(&Default::default()), 1);
//! queue.submit([encoder.finish()]);
//! assert_eq!(readback::read_buffer::<u32>(&device, &queue, &numbers)?, [2, 4, 6, 8]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod background;
pub mod buffer;
mod cover;
mod device;
mod enquiry;
pub mod indirect;
mod kernel;
pub mod readback;
mod recorder;
mod shader;
mod submissions;
mod texture;
mod timer;
mod watch;

pub use cover::Cover;
pub use device::{DeviceError, Gpu, Requirements, Tier};
pub use enquiry::Enquiry;
pub use kernel::{BoundKernel, Kernel, rehearse};
pub use recorder::Recorder;
pub use shader::{Binding, Shader, pick};
pub use submissions::{Past, RecordedTwice, Submissions};
pub use texture::texture;
pub use timer::{Detail, PassTime, Timer};
pub use watch::{GpuFailure, Watch};
pub use wgpu;

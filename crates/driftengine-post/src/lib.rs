//! Temporal anti-aliasing, automatic exposure and tone mapping in compute.
//!
//! Each frame, ask the view for a [`Plan`], draw with its jitter, and record it. One dispatch
//! anti-aliases, tone-maps and writes the target; automatic exposure adds two short ones.
//!
//! Samples are averaged as the target will show them: after tone mapping for a display, so that
//! very bright edges are smooth, and as radiance for a float target, which is therefore unbiased.
//!
//! ```
//! # #[cfg(feature = "wgpu")] {
//! use driftengine_pass::wgpu::{TextureFormat as Format, TextureUsages as Usage};
//! use driftengine_pass::{Gpu, Recorder, Tier, Timer, texture};
//! use driftengine_post::{PostInputs, PostPass, Settings};
//!
//! let Gpu { device, queue } = pollster::block_on(Gpu::open(Tier::Portable, None)).unwrap();
//! let [color, depth, motion] = [Format::Rgba32Float, Format::R32Float, Format::Rg32Float]
//!     .map(|format| texture(&device, "input", [64, 64], format, Usage::TEXTURE_BINDING));
//! let target = texture(&device, "target", [64, 64], Format::Bgra8Unorm, Usage::RENDER_ATTACHMENT);
//!
//! let pass = PostPass::new(&device);
//! let (mut view, mut timer) = (pass.prepare(), Timer::default());
//! while !view.is_settled() {
//!     let plan = view.plan(&Settings::default(), &target, false).unwrap();
//!     // Draw the inputs here, shifted by this many pixels.
//!     assert!(plan.jitter().abs().max_element() < 0.5);
//!     let inputs = PostInputs { color: &color, depth: Some(&depth), motion: Some(&motion) };
//!     let mut encoder = device.create_command_encoder(&Default::default());
//!     let mut recorder = Recorder::new(&mut encoder, &mut timer);
//!     pass.record(&queue, &mut recorder, &mut view, &plan, inputs, &target).unwrap();
//!     drop(recorder);
//!     queue.submit([encoder.finish()]);
//! }
//! # }
//! ```

#[cfg(all(test, feature = "wgpu"))]
mod agreement;
mod cpu;
pub mod exposure;
mod jitter;
pub mod layout;
#[cfg(feature = "wgpu")]
mod output;
#[cfg(feature = "wgpu")]
mod pass;
mod plan;
pub mod present;
mod resolve;
mod settings;
#[cfg(feature = "wgpu")]
mod textures;
pub mod tone;

pub use cpu::CpuPost;
pub use jitter::{STILL_SAMPLES, jitter};
pub use layout::Sample;
#[cfg(feature = "wgpu")]
pub use output::{Output, Picture, TargetError};
#[cfg(feature = "wgpu")]
pub use pass::{Post, PostError, PostPass};
pub use plan::{Plan, Step};
pub use present::PictureFormat;
pub use settings::{Exposure, Settings, SettingsError};
#[cfg(feature = "wgpu")]
pub use textures::PostInputs;

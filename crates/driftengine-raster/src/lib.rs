//! Rasterises clusters to a visibility buffer, in compute and in hardware.
//!
//! One kernel transforms each cluster, draws its small triangles and queues the rest. Those are
//! drawn as tiles in compute or by one hardware draw. Vertices snap to 1/256 of a pixel and edges
//! follow the top-left rule, so a closed mesh has no gaps however its triangles are shared out.
//!
//! Alpha-tested and blended surfaces have rasterisers of their own, which a scene without them never
//! runs. `Drawing` runs culling and all of these in order, for a camera or for many lights.
//!
//! The same rasteriser runs on the CPU:
//!
//! ```
//! use driftengine_cull::View;
//! use driftengine_depth::{Camera, Projection};
//! use driftengine_raster::{Visibility, Writes, vertex::screen_vertex};
//! use glam::{DVec3, UVec2, vec3};
//!
//! let camera = Camera::looking_at(DVec3::ZERO, DVec3::NEG_Z, Projection::perspective(1.0, 0.1));
//! let view = View::new(&camera, UVec2::splat(65), 1.0)?;
//! let corners = [vec3(-1.0, -1.0, -2.0), vec3(1.0, -1.0, -2.0), vec3(0.0, 1.0, -2.0)];
//! let mut visibility = Visibility::new(&view, Writes::Ids);
//! visibility.draw_triangle(corners.map(|corner| screen_vertex(&view, corner)), 0.0, 7);
//! let middle = visibility.pixels[32 * 65 + 32];
//! assert_eq!((middle.id, middle.depth), (7, 0.05));
//! # Ok::<(), driftengine_cull::ViewError>(())
//! ```

#[cfg(feature = "wgpu")]
mod attachment;
#[cfg(feature = "wgpu")]
mod budget;
pub mod capacity;
mod clusters;
#[doc(hidden)]
pub mod cutout;
#[cfg(feature = "wgpu")]
mod drawing;
#[cfg(feature = "wgpu")]
mod frame;
#[cfg(feature = "wgpu")]
mod hardware;
pub mod interpolate;
#[doc(hidden)]
pub mod large;
pub mod layout;
#[cfg(feature = "wgpu")]
mod pass;
mod small;
pub mod vertex;
mod visibility;

#[cfg(feature = "wgpu")]
pub use attachment::DEPTH_FORMAT;
#[cfg(feature = "wgpu")]
pub use drawing::{Drawing, DrawingOptions, FrameStats, Subject};
#[cfg(feature = "wgpu")]
pub use frame::{DrawingError, DrawingPass, Frame};
pub use layout::Pixel;
#[cfg(feature = "wgpu")]
pub use pass::LargeTriangles;
// For the parity tests. Users have `Drawing`.
#[cfg(feature = "wgpu")]
#[doc(hidden)]
pub use pass::{Raster, RasterInputs, RasterOptions, RasterPass, visibility_buffer};
pub use visibility::{Visibility, Writes};

//! Shadow maps for the sun and for point and spot lights, all drawn at once.
//!
//! A [`Plan`] chooses the lights that get shadows and lays their maps side by side in one buffer.
//! The camera's own cull and rasterisers fill it in one set of dispatches, with levels of detail
//! and occlusion culling for each map. Every offset in the lookup is measured in texels, so it
//! behaves alike at any scale.
//!
//! ```
//! use driftengine_depth::{Camera, Projection};
//! use driftengine_model::{Bounds, Light, LightKind};
//! use driftengine_scene::SceneLight;
//! use driftengine_shadow::{Extent, Plan, ShadowSettings};
//! use glam::{DVec3, UVec2, Vec3};
//!
//! let lens = Projection::perspective(0.8, 0.1);
//! let camera = Camera::looking_at(DVec3::new(0.0, 2.0, 5.0), DVec3::ZERO, lens);
//! let light = Light::new(LightKind::Directional, 3.0);
//! let sun = SceneLight { light, position: DVec3::ZERO, direction: Vec3::NEG_Y };
//! let bounds = Bounds { min: DVec3::splat(-200.0), max: DVec3::splat(200.0) };
//! let extent = Extent { bounds, instance_radius: 1.0 };
//! let settings = ShadowSettings::default();
//! let plan = Plan::new(&settings, &camera, UVec2::new(1920, 1080), &[sun], &extent, 128 << 20)?;
//! assert_eq!(plan.views.len(), 4);
//! # Ok::<(), driftengine_shadow::ShadowError>(())
//! ```

mod cascades;
pub mod layout;
mod local;
pub mod lookup;
#[cfg(feature = "wgpu")]
mod pass;
mod plan;
mod settings;

pub use cascades::Extent;
#[cfg(feature = "wgpu")]
pub use pass::Shadows;
pub use plan::Plan;
pub use settings::{ShadowError, ShadowSettings};

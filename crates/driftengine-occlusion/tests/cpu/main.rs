//! The occlusion buffer against ray casts, a full-resolution depth buffer and a scalar version.

mod behaviour;
mod conservative;
mod effective;
mod rays;
mod scalar;
mod scenes;
mod town;

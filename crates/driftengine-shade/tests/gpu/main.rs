//! The shading kernels against their twins, and against closed forms.

mod layout;
mod parity;
mod pictures;
mod properties;
mod rig;
mod scene;

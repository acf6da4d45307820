//! wgpu plumbing for DriftEngine passes: tiers, kernels, buffers, readback, timing.

// Radiance needs the range of full precision.

@group(0) @binding(8) var next_history: texture_storage_2d<rgba32float, write>;
@group(0) @binding(31) var next_means: texture_storage_2d<rgba32float, write>;

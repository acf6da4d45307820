// The picture holds exposed, tone-mapped sRGB.

const FOR_DISPLAY: bool = true;

@group(0) @binding(13) var picture: texture_storage_2d<rgba8unorm, write>;

// The picture holds exposed, tone-mapped sRGB with straight alpha.

const FOR_DISPLAY: bool = true;
const PICTURE_MAX: f32 = 1.0;

@group(0) @binding(13) var picture: texture_storage_2d<rgba8unorm, write>;

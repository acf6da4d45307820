// The picture holds premultiplied radiance.

const FOR_DISPLAY: bool = false;
const PICTURE_MAX: f32 = 1e18;

@group(0) @binding(13) var picture: texture_storage_2d<rgba32float, write>;

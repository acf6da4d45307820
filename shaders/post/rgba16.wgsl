// The picture holds premultiplied radiance, as far as half precision reaches.

const FOR_DISPLAY: bool = false;
const PICTURE_MAX: f32 = 65504.0;

@group(0) @binding(13) var picture: texture_storage_2d<rgba16float, write>;

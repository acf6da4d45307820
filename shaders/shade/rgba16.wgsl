// The picture holds linear values.

const FOR_DISPLAY: bool = false;

@group(0) @binding(13) var picture: texture_storage_2d<rgba16float, write>;

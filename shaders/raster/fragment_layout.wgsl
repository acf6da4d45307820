// The lists of blended fragments. Twin: driftengine-raster, layout.rs.

const FRAGMENT_HEADS: u32 = 4u;
const FRAGMENT_WORDS: u32 = 3u;
